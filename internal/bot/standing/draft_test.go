package standing

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/results"
)

type anyDatabase struct{}

func (anyDatabase) Query(context.Context, string, string, bool) (q agents.Query, _ []string, _ error) {
	return q, nil, nil
}

func (anyDatabase) Zone(string) *time.Location { return time.UTC }

func TestABreakdownIsRefusedInPlainWords(t *testing.T) {
	e := new(expert)
	e.Databases = anyDatabase{}
	for _, sql := range []string{"-- takings; 2026-01; 2026-02", "-- ↳ value | desk\n-- takings"} {
		kept := results.Result{Query: agents.Query{SQL: sql}, Read: func(context.Context) (agents.Rows, error) { return nil, nil }}
		s, err := e.draft(results.With(t.Context(), func() []results.Result { return []results.Result{kept} }), state{Wish: new(wish)})
		if err != nil || s.Draft != nil || !strings.Contains(s.Answer.Text, "several queries") {
			t.Errorf("%s: %+v, %v", sql, s.Answer, err)
		}
	}
}

func TestAFollowUpIsTitledByItsResult(t *testing.T) {
	const title = "takings by desk (2026-02)"
	moving := binding{periods: []string{"last month"}}
	for _, c := range []struct {
		question string
		binding
		want string
	}{
		{"Takings by desk in February", binding{}, "Takings by desk in February"},
		{"as a pivot table", binding{}, title},
		{"and what about by desk?", binding{}, title},
		{"as a pivot table", moving, "takings by desk, last month"},
		{"and last month?", moving, "takings by desk, last month"},
	} {
		r := results.Result{Query: agents.Query{Title: title, Columns: []string{"desk", "takings"}}, Question: c.question}
		if got := titleOf(r, c.binding); got != c.want {
			t.Errorf("%s: titled %q, want %q", c.question, got, c.want)
		}
	}
}
