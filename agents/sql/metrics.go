package sql

import (
	"context"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// fitted is a source's definitions as they hold in its latest schema.
type fitted struct {
	mu      sync.Mutex
	schema  *database.Schema
	catalog *metrics.Catalog
	// mistaken says that the catalog lacks a definition through a fault of its own.
	mistaken bool

	describedFrom, described *database.Schema
}

// catalog returns the source's definitions without what schema hides, and with
// its keys and foreign keys. Pass the database's own schema.
func (s *source) catalog(schema *database.Schema) *metrics.Catalog {
	s.fitted.mu.Lock()
	defer s.fitted.mu.Unlock()
	if s.fitted.schema != schema {
		catalog, misfits := metrics.New(s.DB, schema, s.Definitions)
		s.fitted.schema, s.fitted.catalog, s.fitted.mistaken = schema, catalog, metrics.Mistaken(s.DB, s.Definitions, misfits)
	}
	return s.fitted.catalog
}

// misfitWarnings says that definitions were left out. Only `bot doctor` says which, since they may name what is hidden.
func (s *source) misfitWarnings(ctx context.Context) []agents.Warning {
	schema := s.cached()
	if schema == nil || s.Definitions == nil {
		return nil
	}
	s.catalog(schema)
	s.fitted.mu.Lock()
	defer s.fitted.mu.Unlock()
	if !s.fitted.mistaken {
		return nil
	}
	return []agents.Warning{{Kind: "definition", Text: notice.MetricMisfits.Text(ctx)}}
}

// defined is the catalog's definitions. It is never nil.
func (s *source) defined(schema *database.Schema) *definitions.Set { return s.catalog(schema).Set }

// measured returns the catalog if it has metrics, and can be had without waiting.
func (s *source) measured() *metrics.Catalog {
	if s.Definitions == nil {
		return nil
	}
	schema := s.DB.Cached()
	if schema == nil || len(s.catalog(schema).Metrics) == 0 {
		return nil
	}
	return s.catalog(schema)
}

// metricWords lists the names and synonyms of the metrics, which show that a question is about the data.
func (s *source) metricWords() (words []string) {
	if c := s.measured(); c != nil {
		for _, m := range c.Metrics {
			words = append(append(words, m.Name), m.Synonyms...)
		}
	}
	return words
}
