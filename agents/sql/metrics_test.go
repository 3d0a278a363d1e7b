package sql_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func kiosk(t *testing.T) sql.Config {
	db := open(t, "kiosk", `
		CREATE TABLE slips (id INTEGER PRIMARY KEY, desk TEXT, cashier TEXT, cents INTEGER, day DATE, void INTEGER);
		CREATE TABLE slips_old (id INTEGER);
		INSERT INTO slips VALUES (1, 'north', 'Ida', 1050, '2026-01-31', 0), (2, 'North', 'Ida', 200, '2026-02-28', 0),
			(3, 'north', 'Max', 25, '2026-02-01', 0), (4, 'south', 'Max', 700, '2026-02-02', 0), (5, 'north', 'Max', 9000, '2026-02-03', 1);`)
	var err error
	db.Definitions, err = definitions.Parse("kiosk.toml", `
		tables.slips = { time = "day", always = "void = 0", columns.cents = { unit = "EUR", scale = 0.01 } }
		tables.slips_old.instead = "slips"
		metrics.takings = { description = "Money in the desk", table = "slips", sql = "SUM(cents)" }
		dimensions.desk.sql = "slips.desk"`)
	must(t, err)
	return sql.Config{Databases: []sql.Database{db}}
}

func takings(more ...any) modelsim.Response {
	return call("query_metrics", append([]any{"metrics", []string{"takings"}}, more...)...)
}

func lastRows(a agents.Answer) string { return fmt.Sprint(a.Queries[len(a.Queries)-1].Rows) }

func TestAQuestionThatNamesAllNeedsNoSmallModel(t *testing.T) {
	r := start(t, kiosk(t))
	a := r.askHeld(t, "Takings at the north desk last month?")
	if lastRows(a) != "[[2.25]]" || len(a.Warnings) > 0 || len(r.Requests()) > 0 || !a.Private || a.Queries[0].Meanings[0].Unit != "EUR" {
		t.Errorf("after %d calls: %+v", len(r.Requests()), a)
	}
	has(t, strings.Join(a.Notes, "\n"), "takings (EUR): Money in the desk", "2026-02; desk = north")
}

func TestOnlyAQuestionWhollyAboutAMetricIsClaimed(t *testing.T) {
	r := start(t, kiosk(t))
	for text, want := range map[string]bool{"Takings by desk?": true, "Write a poem, takings": false, "Hello": false} {
		if got := r.Claims(t.Context(), agents.Question{Text: text}); got != want {
			t.Errorf("%s: claimed = %v", text, got)
		}
	}
}

func TestSmallModelOnlyPicksTheMetric(t *testing.T) {
	r := start(t, kiosk(t), say(`{"name": "query_metrics", "arguments": {"metrics": ["takings"], "by": ["day"], "period": "soon"}}`))
	a := r.askHeld(t, "Takings from walk-ins at the north desk last month?")
	if lastRows(a) != "[[2.25]]" || len(r.Requests()) != 1 {
		t.Errorf("after %d calls: %+v", len(r.Requests()), a)
	}
	has(t, strings.Join(a.Notes, "\n"), "2026-02; desk = north", "Added from the question: desk = north")
	lacks(t, r.last(), "Run one read-only", "slips_old")
}

func TestDefinitionsReachFreeSQL(t *testing.T) {
	r := start(t, kiosk(t), query("SELECT 1 FROM slips"), say("Done."))
	r.ask(t, agents.Scope{}, "Takings per cashier?")
	has(t, r.steps()[0].Body, "Always filter: void = 0", "multiply by 0.01 for EUR", "takings = SUM(slips.cents) / 100.0 FROM slips")
	if body := r.steps()[0].Body; strings.Index(body, `"name":"query_metrics"`) > strings.Index(body, `"name":"run_sql"`) {
		t.Error("run_sql is offered first")
	}
}

func TestWhatMetricsCannotExpressGoesBackOnce(t *testing.T) {
	const question = "Takings per cashier?"
	r := start(t, kiosk(t), takings(), takings(), say("Done."))
	a := r.ask(t, agents.Scope{}, question)
	if len(a.Warnings) != 1 || !strings.Contains(a.Warnings[0].Text, "“cashier”") || strings.Count(r.last(), "correct the request") != 1 {
		t.Errorf("warnings = %v after %s", a.Warnings, r.last())
	}

	mended := query("SELECT cashier, SUM(cents) / 100.0 FROM slips WHERE void = 0 GROUP BY 1")
	if a := start(t, kiosk(t), takings(), mended, say("Done.")).ask(t, agents.Scope{}, question); len(a.Warnings) > 0 {
		t.Errorf("a mended answer has the warnings %v", a.Warnings)
	}
}

func TestValuesThatMatchNothingOrTwiceAreWarnedOf(t *testing.T) {
	for want, reply := range map[string]modelsim.Response{
		"No row has the desk 'east'. There are: north": takings("where", []any{map[string]any{"dimension": "desk", "values": []string{"east"}}}),
		"desk has both 'north' and 'North'":            takings("by", []string{"desk"}),
	} {
		a := start(t, kiosk(t), reply, say("Done.")).ask(t, agents.Scope{}, "Takings?")
		has(t, fmt.Sprint(a.Warnings), "spelling", want)
	}
}

func TestALaterCallIsDeliberate(t *testing.T) {
	january := takings("from", "2026-01-01", "to", "2026-01-31")
	a := start(t, kiosk(t), january, january, say("Done.")).ask(t, agents.Scope{}, "Were takings good in February 2026?")
	if got := fmt.Sprint(a.Queries[0].Rows, a.Queries[1].Rows); got != "[[9.25]] [[10.5]]" {
		t.Errorf("rows = %s", got)
	}
}

func TestCompiledSQLIsApproved(t *testing.T) {
	cfg := kiosk(t)
	cfg.Databases[0].Approvers = []string{"U1"}
	r := start(t, cfg, takings("where", []any{map[string]any{"dimension": "desk", "values": []string{"NORTH"}}}), say("Done."))
	b := graph.New(func(s *agents.Answer, updates []agents.Answer) error { *s = updates[0]; return nil })
	b.Node("ask", func(ctx context.Context, _ agents.Answer) (agents.Answer, error) {
		return r.Ask(ctx, agents.Question{Text: "Takings?"})
	})
	b.Edge(graph.Start, "ask")
	b.Edge("ask", graph.End)
	g, err := b.Compile(graph.Config{Store: &graph.MemoryStore{}})
	must(t, err)
	paused, err := graph.Wait(g.Run(t.Context(), "t", agents.Answer{}))
	must(t, err)
	var pause agents.Pause
	must(t, json.Unmarshal(paused.Pauses[0].Question, &pause))
	done, err := graph.Wait(g.Resume(t.Context(), "t", map[string]any{paused.Pauses[0].ID: agents.Response{By: "Ada", Approved: true}}))
	must(t, err)
	has(t, pause.Text, done.State.Queries[0].SQL)
	has(t, lastRows(done.State), "12.75")
	lacks(t, r.last(), "south")
}

// defined opens a database with definitions.
func defined(t *testing.T, cfg database.Config, text string) sql.Config {
	db, err := database.Open(cfg)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	set, err := definitions.Parse("test.toml", text)
	must(t, err)
	return sql.Config{Databases: []sql.Database{{DB: db, Definitions: set}}}
}

func csvFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "slips.csv")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAMetricSaysHowItsSpreadsheetWasRead(t *testing.T) {
	path := csvFile(t, "desk,day,cents\nnorth,2026-01-05,10\nsouth,2026-02-05,20\nSubtotal,,30\nnorth,2026-02-06,7\n")
	r := start(t, defined(t, database.Config{Name: "kiosk", URL: path},
		`metrics.takings = { table = "slips", sql = "SUM(cents)", time = "day" }`))
	for _, text := range []string{"Takings?", "Why did takings rise in February?"} {
		has(t, fmt.Sprint(r.askHeld(t, text).Warnings), "spreadsheet", "Subtotal")
	}
}

func TestOnlyAMistakenDefinitionIsWarnedOf(t *testing.T) {
	cfg := database.Config{Name: "kiosk", URL: csvFile(t, "cents,tip_cents\n10,1\n"), Hide: []string{"slips.tip_cents"}}
	const sound = `
		metrics.takings = { table = "slips", sql = "SUM(cents)" }
		metrics.tips = { description = "Gratuities", table = "slips", sql = "SUM(tip_cents)" }
		`
	for more, want := range map[string]int{"": 0, "tables.slip.always = 'cents > 0'": 1, "tables.slips.columns.cent.scale = 0.01": 1} {
		for _, reply := range []modelsim.Response{takings(), query("SELECT SUM(cents) FROM slips")} {
			r := start(t, defined(t, cfg, sound+more), reply, say("Done."))
			a := r.ask(t, agents.Scope{}, "Takings?")
			if got := strings.Count(fmt.Sprint(a.Warnings), "do not fit"); got != want {
				t.Errorf("with %q: warnings = %v", more, a.Warnings)
			}
			lacks(t, r.last()+fmt.Sprint(a.Warnings, a.Notes), "Gratuities", "tips", "tip_cents")
		}
	}
}
