package database_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
)

func byteCount(text string) int { return len(text) }

func wideSchema(t testing.TB) *database.Schema {
	script := `
		CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT, password_hash TEXT);
		CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT);
		CREATE TABLE x1 (a INTEGER REFERENCES authors, b INTEGER REFERENCES books);
		CREATE TABLE HTTPRequestLog (statusCode INTEGER);
		CREATE TABLE sites (id INTEGER, label TEXT);
		CREATE TABLE readings (site_id INTEGER, celsius REAL);
		CREATE TABLE 주문내역 (금액 INTEGER);
		CREATE TABLE t_042 (
			-- cancelled subscriptions
			n INTEGER
		);
		INSERT INTO authors VALUES (1, 'Ursula', 'abc123');
		INSERT INTO sites VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Port Moresby'), (4, 'McMurdo');
		CREATE TABLE survey (id INTEGER PRIMARY KEY`
	for i := range 300 {
		script += fmt.Sprintf(", q%d INTEGER", i)
	}
	script += ", happiness INTEGER);"
	for i := range 60 {
		script += fmt.Sprintf("CREATE TABLE filler%d (id INTEGER PRIMARY KEY, name TEXT);", i)
	}
	path := filepath.Join(t.TempDir(), "wide.db")
	_, err := connect(t, "sqlite3", path+"?_sync=off").Exec(script)
	must(t, err)
	db, err := database.Open(database.Config{URL: path})
	must(t, err)
	defer db.Close()
	schema, err := db.Schema(t.Context())
	must(t, err)
	return schema
}

func TestPickFindsTheRelevantTables(t *testing.T) {
	t.Parallel()
	schema := wideSchema(t)
	for question, want := range map[string][]string{
		"Which author wrote each book?":       {"authors", "books", "x1"},
		"Anything from mcmurdo?":              {"sites"},
		"count the requests by status code":   {"HTTPRequestLog"},
		"How warm was it in port moresby?":    {"sites", "readings"},
		"지난달 주문은 몇 건이야?":                      {"주문내역"},
		"how many subscription cancellations": {"t_042"},
		"¿Cuántos hay?":                       {"x1"},
	} {
		text, picked, complete := schema.Pick(question, 500, byteCount)
		if complete || slices.ContainsFunc(want, func(name string) bool { return !slices.Contains(picked, name) }) || text != schema.Describe(picked...) {
			t.Errorf("%s: picked %v, complete %v; want %v\n%s", question, picked, complete, want, text)
		}
	}
}

func TestPickAbridgesAVeryWideTable(t *testing.T) {
	t.Parallel()
	text, _, _ := wideSchema(t).Pick("average happiness in the survey", 500, byteCount)
	wantText(t, text, "of its 302 columns", "id INTEGER PRIMARY KEY", "happiness")
}

func TestPickIsStableWhenAllFits(t *testing.T) {
	t.Parallel()
	whole := wideSchema(t).Describe()
	text, picked, complete := wideSchema(t).Pick("books", len(whole), byteCount)
	if !complete || text != whole || len(picked) != 69 {
		t.Errorf("complete = %v with %d tables, same text: %v", complete, len(picked), text == whole)
	}
	if !strings.Contains(whole, "Ursula") || strings.Contains(whole, "abc123") {
		t.Errorf("want an example name and no example password in\n%.300s", whole)
	}
}

func FuzzPick(f *testing.F) {
	for budget, question := range []string{"", "survey of HTTPServer2 names", "주문ABC 金額ー", "\xff'ŉİ", "books"} {
		f.Add(question, uint16(budget*budget*40))
	}
	schema := wideSchema(f)
	f.Fuzz(func(t *testing.T, question string, budget uint16) {
		text, picked, _ := schema.Pick(question, int(budget), byteCount)
		if len(text) > int(budget) || strings.Count(text, "CREATE ") != len(picked) {
			t.Errorf("budget %d: picked %v in %d bytes", budget, picked, len(text))
		}
	})
}
