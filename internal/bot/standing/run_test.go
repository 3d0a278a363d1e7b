package standing_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/bot/standing"
)

// stock is a database whose one query gives rows such as "tea=12 cups=NULL", or fails.
type stock string

func (stock) Zone(string) *time.Location { return time.UTC }

func (s stock) Query(context.Context, string, string, bool) (agents.Query, []string, error) {
	if s == "down" {
		return agents.Query{}, nil, errors.New("no such table")
	}
	q := agents.Query{Columns: []string{"product", "worth"}, Truncated: s == "cut"}
	for field := range strings.FieldsSeq(string(s)) {
		name, worth, _ := strings.Cut(field, "=")
		q.Rows = append(q.Rows, []any{name, map[bool]any{false: json.Number(worth)}[worth == "NULL" || worth == ""]})
	}
	return q, nil, nil
}

func TestAnAlertSpeaksOnlyOfChanges(t *testing.T) {
	due := standing.Due{ID: "7", Title: "worth < 10", Owner: "Ada", Pin: &schedule.Pin{
		Meanings:  []agents.Meaning{{}, {Unit: "USD", Scale: 0.01}},
		Condition: &schedule.Condition{Column: "worth", Op: "<", Level: 10.1},
	}}
	for i, step := range []struct{ rows, want string }{
		{"tea=1010 cups=5000", ""},
		{"tea=1009 cups=5000", "tea **10.09 USD**"},
		{"cups=4000 tea=3", ""},
		{"tea=3 cups=4", "tea **0.03 USD**, cups **0.04 USD**"},
		{"tea=9000 cups=9000", "has cleared"},
		{"tea=9000 cups=NULL", "cannot be tested"},
		{"tea=8000 cups=NULL", ""},
		{"", "gave no rows"},
		{"down", "Ada, alert 7 is not being tested"},
		{"down", ""},
		{"cut", ""},
		{"tea=9000", "can be tested again"},
		{"tea=9001", ""},
	} {
		due.Databases = stock(step.rows)
		report, said := due.Run(t.Context()), ""
		if report.Answer != nil {
			said = report.Answer.Text
		}
		if (said == "") != (step.want == "") || !strings.Contains(said, step.want) {
			t.Errorf("step %d, %q: said %q, want %q", i, step.rows, said, step.want)
		}
		due.State = report.State
	}
}

func TestAPinDoesNotRunWhereItMayNoLonger(t *testing.T) {
	due := standing.Due{Pin: &schedule.Pin{Database: "shop"}, Databases: stock("tea=1")}
	for _, scope := range []agents.Scope{{Closed: []string{"shop"}}, {Experts: []string{"general"}}, {Reviewers: []string{"U1"}}} {
		if report := due.Run(agents.WithScope(t.Context(), scope)); !report.Failed || len(report.Answer.Queries) > 0 {
			t.Errorf("under %+v the report is %+v", scope, report.Answer)
		}
	}
}
