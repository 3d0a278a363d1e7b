package history

import (
	"testing"

	"github.com/switchboard/switchboard/agents"
)

func TestARepeatedQueryIsNotedOnce(t *testing.T) {
	query := agents.Query{Database: "shop", SQL: "SELECT 1"}
	turn := NewTurn(agents.Question{Text: "One?"}, "sql", agents.Answer{Evidence: agents.Evidence{Queries: []agents.Query{query, query}}})
	if want := "SQL on shop: SELECT 1"; turn.Note != want {
		t.Errorf("note = %q, want %q", turn.Note, want)
	}
}
