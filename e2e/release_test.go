package e2e_test

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/switchboard/switchboard/internal/testserver/dbtest"
)

var record = flag.String("record", "", "write a new release's memory to this folder under testdata")

// Each folder under testdata holds a memory that a release made. They are never changed.
func TestWhatAReleaseStoredStillWorks(t *testing.T) {
	if *record != "" {
		recordRelease(releaseWorld(t))
		return
	}
	memories, _ := filepath.Glob("testdata/*/memory.db")
	if len(memories) == 0 {
		t.Fatal("there is no recorded memory")
	}
	for _, file := range memories {
		onEachMemory(t, file, releaseWorld, func(w *world) {
			w.contains("the paused run", w.ok("ask", "--thread", "paused", "South"), "Re shops", "answered: South", sumQuery)
			w.ok("ask", "--thread", "long", "Tell me about before")
			w.contains("the summary and the turns", w.sent("before"), "In short, they talked.", "Re topic5")
			w.ok("ask", "sql: Tell me about revenue again")
			w.contains("the verified example", w.sent("revenue"), "known to be right", sumQuery)
			w.contains("the schedule", w.ok("ask", "--thread", "timed", "/schedules"), "Tell me about news", "0 9 29 2", "Asia/Seoul")
			w.contains("the upload", w.ok("ask", "--thread", "file", "Tell me about costs"), "Quarzlampe")
			w.contains("the export", w.ok("export", "terminal//long"), "Re topic0")
		})
	}
}

// Since the second release, a memory also holds an analyst's work.
func TestAnAnalysisThatAReleaseStoredStillWorks(t *testing.T) {
	begin := func(t *testing.T) *world {
		w := atTerminal(t)
		w.company("reviewers = ['U1']")
		return w
	}
	if *record != "" {
		w := begin(t)
		w.setAlertAndPin()
		w.ok("ask", "--thread", "kept", "Revenue by channel last week")
		w.ok("ask", "--thread", "kept", "/feedback too few Quarzlampen")
		w.ok("ask", "--thread", "taught", correction)
		w.contains("the review", w.ok("ask", "--thread", "taught", "1"), "accepted it")
		w.makeDue()
		w.saveAs("analysis.db")
		return
	}
	memories, _ := filepath.Glob("testdata/*/analysis.db")
	if len(memories) == 0 {
		t.Fatal("there is no recorded memory")
	}
	for _, file := range memories {
		onEachMemory(t, file, begin, func(w *world) {
			w.seeAlertAndPin()
			w.contains("the result", w.ok("ask", "--thread", "kept", "only the top 1"), "web", "17500")
			w.contains("the feedback", w.ok("export", "--user", "local"), "too few Quarzlampen")
			w.contains("the learned definition", w.ok("ask", "Revenue yesterday"), "2,400")
		})
	}
}

// onEachMemory runs a test on a recorded memory, and on the same rows in PostgreSQL, as that release would have stored them.
func onEachMemory(t *testing.T, file string, begin func(*testing.T) *world, test func(*world)) {
	name := filepath.Base(filepath.Dir(file))
	t.Run(name+"/sqlite", func(t *testing.T) {
		w := begin(t)
		w.adopt(file)
		test(w)
	})
	t.Run(name+"/postgres", func(t *testing.T) {
		w := begin(t)
		w.adopt(file)
		w.memory = w.unmigratedPostgres()
		test(w)
	})
}

// unmigratedPostgres returns a database with the rows of the world's memory, and the format that they are in.
func (w *world) unmigratedPostgres() string {
	url, from := dbtest.EmptyPostgres(w.T), w.openMemory()
	defer from.Close()
	to, err := sql.Open("pgx", url)
	w.must(err)
	defer to.Close()
	migrations, err := goose.NewProvider(goose.DialectPostgres, to, os.DirFS("../memory/migrations/postgres"))
	w.must(err)
	_, err = migrations.UpTo(w.Context(), int64(w.count(`SELECT max(version_id) FROM goose_db_version`)))
	w.must(err)
	for _, table := range []string{"inbox", "steps", "turns", "items"} {
		w.copyRows(from, to, table)
	}
	_, err = to.Exec(`SELECT setval('inbox_id_seq', (SELECT max(id) FROM inbox)), setval('turns_id_seq', (SELECT max(id) FROM turns))`)
	w.must(err)
	return url
}

func (w *world) copyRows(from, to *sql.DB, table string) {
	rows, err := from.Query(`SELECT * FROM ` + table)
	w.must(err)
	defer rows.Close()
	names, err := rows.Columns()
	w.must(err)
	values, into, marks := make([]any, len(names)), make([]any, len(names)), make([]string, len(names))
	for i := range names {
		into[i], marks[i] = &values[i], fmt.Sprint("$", i+1)
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(names, ", "), strings.Join(marks, ", "))
	for rows.Next() {
		w.must(rows.Scan(into...))
		_, err = to.Exec(insert, values...)
		w.must(err)
	}
	w.must(rows.Err())
}

func releaseWorld(t *testing.T) *world {
	w := atTerminal(t)
	w.shop("reviewers = ['local']")
	w.configure("[limits]\npause_timeout = '36500d'")
	w.on("shops", calling("sql", sumOrders, whichShop))
	w.on("revenue", calling("sql", sumOrders))
	w.on("costs", calling("sql", call("run_sql", "database", "costs_file", "query", "SELECT item FROM costs")))
	return w
}

func recordRelease(w *world) {
	w.modelKeys = "context_tokens = 4096"
	w.ok("ask", "--thread", "paused", "Tell me about shops")
	for i := range 6 {
		w.on(fmt.Sprint("topic", i), plot{text: strings.Repeat("many plain words ", 70)})
		w.ok("ask", "--thread", "long", fmt.Sprint("Tell me about topic", i))
	}
	w.ok("ask", "--thread", "verified", "Tell me about revenue")
	w.contains("the vote", w.ok("ask", "--thread", "verified", "1"), "verified example")
	w.on("leap", calling("general", call("schedule", "action", "create", "question", "Tell me about news", "cron", "0 9 29 2 *", "zone", "Asia/Seoul")))
	w.ok("ask", "--thread", "timed", "Tell me about leap")
	w.write("costs.csv", "item,cost\nQuarzlampe,5\n")
	w.ok("ask", "--thread", "file", "--attach", "costs.csv", "Tell me about this")
	w.saveAs("memory.db")
}

func (w *world) adopt(file string) {
	data, err := os.ReadFile(file)
	w.must(err)
	w.write("memory.db", string(data))
}

func (w *world) saveAs(name string) {
	path, err := filepath.Abs(filepath.Join("testdata", *record, name))
	w.must(err)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.ok("backup", path)
}
