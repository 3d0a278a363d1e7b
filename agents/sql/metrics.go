package sql

import (
	"sync"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
)

// fitted is a source's definitions as they hold in its latest schema.
type fitted struct {
	mu     sync.Mutex
	schema *database.Schema
	set    *definitions.Set
}

// defined returns the source's definitions without what schema hides, and with
// its keys and foreign keys. It is never nil. Pass the database's own schema.
func (s *source) defined(schema *database.Schema) *definitions.Set {
	s.fitted.mu.Lock()
	defer s.fitted.mu.Unlock()
	if s.fitted.schema != schema {
		s.fitted.schema = schema
		s.fitted.set, _ = s.Definitions.For(schema) // `bot doctor` says what was left out
	}
	return s.fitted.set
}
