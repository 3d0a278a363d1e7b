package sql_test

import (
	"context"
	stdsql "database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const shopScript = `
	CREATE TABLE orders (id INTEGER PRIMARY KEY, city TEXT, total INTEGER);
	INSERT INTO orders VALUES (1, 'Seoul', 120), (2, 'Seoul', 305), (3, 'Busan', 77), (4, 'Jeju', 240);`

const payrollScript = `CREATE TABLE salaries (name TEXT, bonus INTEGER); INSERT INTO salaries VALUES ('Marrowby', 91000);`

func open(t *testing.T, name, script string) sql.Database {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.sqlite")
	if script != "" {
		raw, err := stdsql.Open("sqlite3", path)
		must(t, err)
		defer raw.Close()
		_, err = raw.Exec("BEGIN;" + script + "COMMIT")
		must(t, err)
	}
	db, err := database.Open(database.Config{Name: name, URL: path})
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return sql.Database{DB: db}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*agents.Expert
	*modelsim.Server
}

// start runs the expert on a model with a small window, which gives the replies in turn and then repeats the last.
func start(t *testing.T, cfg sql.Config, replies ...modelsim.Response) rig {
	t.Helper()
	var n atomic.Int64
	server := modelsim.New(func(modelsim.Request) modelsim.Response { return replies[min(int(n.Add(1)), len(replies))-1] }, modelsim.Window(4096))
	t.Cleanup(server.Close)
	m, err := model.New(model.Config{BaseURL: server.URL, Name: modelsim.Name, ContextTokens: 4096})
	must(t, err)
	cfg.Model = m
	e, err := sql.New(cfg)
	must(t, err)
	return rig{e, server}
}

func shop(t *testing.T) sql.Config {
	return sql.Config{Databases: []sql.Database{open(t, "shop", shopScript)}}
}

func (r rig) ask(t *testing.T, scope agents.Scope, text string, uploads ...string) agents.Answer {
	t.Helper()
	a, err := r.Ask(agents.WithScope(t.Context(), scope), agents.Question{Text: text, Uploads: uploads})
	must(t, err)
	return a
}

// steps are the requests of the expert's loop.
func (r rig) steps() []modelsim.Request {
	return slices.DeleteFunc(r.Requests(), func(req modelsim.Request) bool { return req.System == "" })
}

// last is the body of the last step, which holds all that the model was told.
func (r rig) last() string { all := r.steps(); return all[len(all)-1].Body }

func call(tool string, pairs ...any) modelsim.Response {
	args := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return modelsim.Response{Calls: []model.ToolCall{modelsim.Call(tool, args)}}
}

func query(text string) modelsim.Response { return call("run_sql", "query", text) }
func say(text string) modelsim.Response   { return modelsim.Response{Text: text} }

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}

const sum = "SELECT sum(total) FROM orders"

func TestRepairsAQueryAndAnswersWithIt(t *testing.T) {
	r := start(t, shop(t), query("SELECT sum(amount) FROM orders"), query(sum), say("It is 742."))
	a := r.ask(t, agents.Scope{}, "Sales?")
	if a.Text != "It is 742." || a.Unchecked || !a.Private || len(a.Files) > 0 || len(a.Queries) != 1 || a.Queries[0].Rows[0][0] != json.Number("742") {
		t.Errorf("answer = %+v", a)
	}
	first := r.Requests()[0]
	if first.ToolChoice != "required" || slices.Contains(first.Tools, "list_tables") {
		t.Errorf("the first call has the choice %q and the tools %v", first.ToolChoice, first.Tools)
	}
	has(t, first.System, "SQLite", "CREATE TABLE orders")
	lacks(t, first.Body, `"database"`)
	has(t, r.Requests()[1].ToolResults()[0], "amount", "orders(id, city, total)")
}

func TestAWrongColumnIsTracedToTheRightOne(t *testing.T) {
	for wrong, want := range map[string]string{"bonus": "salaries.bonus", "salaries_name": "salaries.name", "tota": "orders.total"} {
		cfg := sql.Config{Databases: []sql.Database{open(t, "shop", shopScript+payrollScript)}}
		r := start(t, cfg, query("SELECT "+wrong+" FROM orders"), say("Done."))
		r.ask(t, agents.Scope{}, "Pay?")
		has(t, r.Requests()[1].ToolResults()[0], "These columns exist: "+want+"\n")
	}
}

func TestAnAnswerAfterFailedQueriesSaysSo(t *testing.T) {
	r := start(t, shop(t), query("SELECT town FROM orders"), say("Paris and Rome."))
	has(t, fmt.Sprint(r.ask(t, agents.Scope{}, "Where?").Notes), "No query ran")
}

func TestFigures(t *testing.T) {
	for _, c := range []struct {
		name, want, note string
		replies          []modelsim.Response
	}{
		{"corrected", "It is 742.", "", []modelsim.Response{query(sum), say("It is 724."), say("It is 742.")}},
		{"still wrong", "It is 724(?).", "unverified", []modelsim.Response{query(sum), say("It is 724.")}},
		{"nothing matched", "It is 724(?).", "Nothing matched", []modelsim.Response{query(sum + " WHERE city = 'seoul'"), say("It is 724.")}},
		{"a limit taken for a count", "There are 3(?).", "unverified", []modelsim.Response{query("SELECT city FROM orders LIMIT 3"), say("There are 3.")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := start(t, shop(t), c.replies...)
			a := r.ask(t, agents.Scope{}, "Sales?")
			if a.Text != c.want || a.Unchecked != (c.note != "") {
				t.Errorf("answer = %+v, want %q", a, c.want)
			}
			has(t, fmt.Sprint(a.Notes, a.Warnings), c.note)
			if n := strings.Count(r.last(), "An automatic check"); n != 1 {
				t.Errorf("the model was corrected %d times", n)
			}
		})
	}
}

func TestAnEmptyResultLeadsToTheStoredValue(t *testing.T) {
	r := start(t, shop(t), query(sum+" WHERE city = 'busan'"), call("find_values", "table", "orders", "column", "city", "text", "busan"), say("Done."))
	r.ask(t, agents.Scope{}, "Sales in busan?")
	results := r.Requests()[2].ToolResults()
	has(t, results[0], "also holds 'Busan'")
	has(t, results[1], "Busan")
}

func TestALongResultFitsTheWindowAndIsKeptWhole(t *testing.T) {
	r := start(t, shop(t), query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 509) SELECT i, hex(zeroblob(200)) FROM n"), say("509 rows."))
	if a := r.ask(t, agents.Scope{}, "List them."); len(a.Queries[0].Rows) != 509 || a.Unchecked {
		t.Errorf("got %d rows and %q", len(a.Queries[0].Rows), a.Text)
	}
	has(t, r.last(), "509 rows. You see the first")
}

func TestAClosedDatabaseIsUnknown(t *testing.T) {
	cfg := shop(t)
	cfg.Databases = append(cfg.Databases, open(t, "payroll", payrollScript))
	cfg.Databases[1].Glossary = "bonus is yearly"
	r := start(t, cfg, call("run_sql", "database", "payroll", "query", "SELECT * FROM salaries"), say("Done."))
	scope := agents.Scope{Closed: []string{"payroll"}}
	if a := r.ask(t, scope, "Pay?"); len(a.Queries) > 0 {
		t.Errorf("it ran %v", a.Queries)
	}
	offer, _ := r.Open(agents.WithScope(t.Context(), scope))
	lacks(t, r.Requests()[0].Body+fmt.Sprint(offer, r.Requests()[1].ToolResults()), "payroll", "salaries", "bonus", "Marrowby")
	has(t, offer.Detail, "shop", "orders")
	if _, open := r.Open(agents.WithScope(t.Context(), agents.Scope{Closed: []string{"payroll", "shop"}})); open {
		t.Error("the expert is open with no database")
	}
}

func TestOneDatabaseDownLeavesTheOthers(t *testing.T) {
	cfg := shop(t)
	cfg.Databases = append(cfg.Databases, open(t, "archive", ""))
	r := start(t, cfg, call("run_sql", "database", "archive", "query", sum), call("run_sql", "database", "shop", "query", sum), say("742."))
	a := r.ask(t, agents.Scope{}, "Sales?")
	if a.Text != "742." || len(a.Queries) != 1 {
		t.Errorf("answer = %+v", a)
	}
	has(t, r.Requests()[0].Body, "unavailable", `"enum":["shop","archive"]`)
	has(t, fmt.Sprint(a.Notes), "archive is unavailable")
	lacks(t, r.last()+fmt.Sprint(a.Notes), "data.sqlite")
}

func wideScript() string {
	script := shopScript
	for i := range 200 {
		script += fmt.Sprintf("CREATE TABLE filler%d (id INTEGER PRIMARY KEY, width%d TEXT);", i, i)
	}
	return script
}

func TestAWideSchemaIsPickedFrom(t *testing.T) {
	r := start(t, sql.Config{Databases: []sql.Database{open(t, "wide", wideScript())}},
		call("list_tables", "containing", "filler19"), call("describe_tables", "tables", []string{"filler199"}), say("Done."))
	r.ask(t, agents.Scope{History: []agents.Turn{{Question: "How many orders?", Answer: "Four."}}}, "And last year?")
	has(t, r.Requests()[0].LastUser(), "CREATE TABLE orders")
	lacks(t, r.Requests()[0].Body, "filler199")
	has(t, r.last(), "11 of 201 tables", "width199")
}

func TestGlossaryAndSimilarExamples(t *testing.T) {
	cfg := shop(t)
	cfg.Databases[0].Glossary = "A big order is one of 200 or more."
	r := start(t, cfg, say("Big means 200."))
	a := r.ask(t, agents.Scope{Verified: func(context.Context, string) ([]agents.Example, error) {
		return []agents.Example{{Question: "직원은 몇 명인가요?", SQL: "SELECT staff"}, {Question: "도시별 매출은?", SQL: "SELECT by_city"}}, nil
	}}, "도시별 매출을 보여 줘")
	has(t, r.last(), "A big order", "SELECT by_city")
	lacks(t, r.last()+a.Text, "SELECT staff", "(?)")
}

func TestVoteKeepsTheMajority(t *testing.T) {
	cfg := shop(t)
	cfg.Candidates = 4
	r := start(t, cfg, query("SELECT max(total) FROM orders"), query(sum), query("SELECT nonsense"), query("SELECT 1.0 * sum(total) AS s FROM orders"), say("742."))
	a := r.ask(t, agents.Scope{}, "Sales?")
	if len(a.Queries) != 1 || !strings.Contains(a.Queries[0].SQL, "sum(total)") || a.Unchecked {
		t.Errorf("answer = %+v", a)
	}
	has(t, r.last(), "ran in place of yours")
}

func sheet(id, name, content string, reads *atomic.Int64) agents.Upload {
	return agents.Upload{ID: id, Name: name, Kind: agents.Spreadsheet, Read: func(context.Context) ([]byte, error) {
		reads.Add(1)
		return []byte(content), nil
	}}
}

func TestUploads(t *testing.T) {
	var reads atomic.Int64
	r := start(t, sql.Config{}, query("SELECT sum(total) FROM sales"), say("It is 42."))
	scope := agents.Scope{Uploads: []agents.Upload{sheet("1", "sales.csv", "city,total\nSeoul,30\nBusan,12\n", &reads)}}
	if _, open := r.Open(agents.WithScope(t.Context(), scope)); !open {
		t.Error("the expert is closed to a conversation with a spreadsheet")
	}
	if a := r.ask(t, scope, "Total?", "1"); len(a.Queries) != 1 || a.Unchecked || len(a.Notes) != 1 || !strings.Contains(a.Notes[0], "2 rows") {
		t.Errorf("answer = %+v", a)
	}
	if a := r.ask(t, scope, "Is it 42?"); len(a.Notes) > 0 || reads.Load() != 1 {
		t.Errorf("a follow-up has the notes %q, after %d reads", a.Notes, reads.Load())
	}
	a := r.ask(t, agents.Scope{Uploads: []agents.Upload{sheet("2", "bad.xlsx", "PK\x03\x04 broken", &reads)}}, "Is it 42?", "2")
	has(t, fmt.Sprint(a.Notes), "could not be read", "bad.xlsx")
}

func TestMoreUploadsAtOnceThanAreKeptLoaded(t *testing.T) {
	r := start(t, sql.Config{})
	r.SetScript(func(req modelsim.Request) modelsim.Response {
		if len(req.ToolResults()) == 0 {
			return query("SELECT sum(total) FROM sales")
		}
		return say("Done.")
	})
	var wg sync.WaitGroup
	for i := range 24 {
		wg.Go(func() {
			id := fmt.Sprint(i + 1)
			scope := agents.Scope{Uploads: []agents.Upload{sheet(id, "sales.csv", "city,total\nSeoul,0\nJeju,"+id+"\n", new(atomic.Int64))}}
			a, err := r.Ask(agents.WithScope(t.Context(), scope), agents.Question{Text: "Total?"})
			if err != nil || len(a.Queries) != 1 || a.Queries[0].Rows[0][0] != json.Number(id) {
				t.Errorf("upload %s: %+v, %v", id, a, err)
			}
		})
	}
	wg.Wait()
}
