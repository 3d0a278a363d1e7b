package sql_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/graph"
)

func TestNoRowIsReadWithoutApproval(t *testing.T) {
	const statement = "SELECT name FROM salaries /* ``` */"
	for name, approved := range map[string]bool{"approved": true, "rejected": false} {
		t.Run(name, func(t *testing.T) {
			payroll := open(t, "payroll", payrollScript)
			payroll.Approvers = []string{"U1"}
			r := start(t, sql.Config{Databases: []sql.Database{payroll, open(t, "wide", wideScript())}, Candidates: 3},
				call("describe_tables", "database", "payroll", "tables", []string{}),
				call("describe_tables", "database", "payroll", "tables", []string{"salaries"}),
				call("find_values", "database", "payroll", "table", "salaries", "column", "name", "text", ""),
				call("run_sql", "database", "payroll", "query", statement), say("Done."))
			b := graph.New(func(s *agents.Answer, updates []agents.Answer) error { *s = updates[0]; return nil })
			b.Node("ask", func(ctx context.Context, _ agents.Answer) (agents.Answer, error) {
				return r.Ask(ctx, agents.Question{Text: "Who is paid?"})
			})
			b.Edge(graph.Start, "ask")
			b.Edge("ask", graph.End)
			g, err := b.Compile(graph.Config{Store: &graph.MemoryStore{}})
			must(t, err)

			paused, err := graph.Wait(g.Run(t.Context(), "t", agents.Answer{}))
			must(t, err)
			if len(paused.Pauses) != 1 {
				t.Fatalf("pauses = %v", paused.Pauses)
			}
			var pause agents.Pause
			must(t, json.Unmarshal(paused.Pauses[0].Question, &pause))
			has(t, pause.Text, "payroll", "````sql\n"+statement+"\n````")
			lacks(t, r.last(), "Marrowby")

			done, err := graph.Wait(g.Resume(t.Context(), "t", map[string]any{paused.Pauses[0].ID: agents.Response{By: "Ada", Approved: approved}}))
			must(t, err)
			if ran := len(done.State.Queries) == 1; ran != approved || len(r.steps()) != 5 || !slices.Equal(pause.Deciders, payroll.Approvers) {
				t.Errorf("after %d model calls and a pause for %v: %+v", len(r.Requests()), pause.Deciders, done.State)
			}
		})
	}
}
