package database_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
)

func TestSQLiteLeavesNoFiles(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"DELETE", "WAL"} {
		f := newSQLite(t)
		f.exec(t, "PRAGMA journal_mode = "+mode)
		must(t, f.admin.Close())
		dir := filepath.Dir(f.reader)
		db := f.open(t, database.Config{Hide: []string{"customers.salary"}})
		schemaOf(t, db)
		wantRows(t, db, "SELECT sum(total) FROM orders", "[[742]]")
		wantError(t, db, fmt.Sprintf("VACUUM INTO '%s/copy.sqlite'", dir), "read-only")
		wantError(t, db, fmt.Sprintf("ATTACH '%s/new.sqlite' AS extra", dir), "read-only")
		if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
			t.Errorf("journal mode %s: the folder holds %v, %v", mode, files, err)
		}

		f.admin = connect(t, "sqlite3", f.owner+"?_journal_mode="+mode)
		for i := range 2 {
			f.exec(t, "UPDATE orders SET total = total + 1 WHERE id = 1")
			wantRows(t, db, "SELECT sum(total) FROM orders", fmt.Sprintf("[[%d]]", 743+i))
		}
	}
}

func TestSQLiteFileComesGoesAndIsReplaced(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "shop.db")
	db := open(t, database.Config{URL: path})
	if err := db.Check(t.Context()); !errors.Is(err, database.ErrUnavailable) || !strings.Contains(err.Error(), "no file") {
		t.Errorf("without a file: %v", err)
	}
	must(t, os.WriteFile(path, []byte("name,total\n"), 0o600))
	wantError(t, db, "SELECT 1", "not a SQLite database")
	for _, name := range []string{"Grace", "Hedy"} {
		f := newSQLite(t)
		f.exec(t, "UPDATE customers SET name = '"+name+"'")
		must(t, f.admin.Close())
		must(t, os.Rename(f.reader, path))
		wantRows(t, db, "SELECT DISTINCT name FROM customers", `[["`+name+`"]]`)
		wantText(t, schemaOf(t, db).Describe(), name)
	}
}

func TestSQLiteExamplesFollowTheData(t *testing.T) {
	t.Parallel()
	f := newSQLite(t)
	db := f.open(t, database.Config{})
	before := schemaOf(t, db)
	f.exec(t, "UPDATE orders SET total = 1")
	if schemaOf(t, db) != before {
		t.Error("a write that changed no example replaced the schema")
	}
	f.exec(t, "UPDATE customers SET city = 'Lagos'")
	wantText(t, schemaOf(t, db).Describe(), "Lagos")
}

// Queries that were only abandoned would keep every connection for ever.
func TestSQLiteStopsEndlessQueries(t *testing.T) {
	t.Parallel()
	db := newSQLite(t).open(t, database.Config{Timeout: 30 * time.Millisecond})
	for range 12 {
		wantError(t, db, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n", "")
	}
	await(t, "a plain query runs", func() bool {
		_, err := db.Query(t.Context(), "SELECT 1")
		return err == nil
	})
}

func TestSQLiteEnforcesHide(t *testing.T) {
	t.Parallel()
	f := newSQLite(t)
	f.exec(t, "CREATE VIEW pay AS SELECT salary AS amount FROM customers", "CREATE VIEW names AS SELECT name FROM customers",
		"CREATE VIEW counted AS SELECT count(*) AS n FROM numbers", "CREATE VIRTUAL TABLE notes USING fts4(body)", "INSERT INTO notes VALUES ('secret')",
		"CREATE VIRTUAL TABLE pages USING fts4(body)", "INSERT INTO pages VALUES ('open text')", "ANALYZE")
	db := f.open(t, database.Config{Hide: []string{"numbers", "customers.salary", "notes"}})
	if got := asJSON(schemaOf(t, db).Names()); got != `["customers","names","orders","pages"]` {
		t.Errorf("names = %s", got)
	}
	for _, query := range []string{
		"SELECT * FROM pay", "SELECT * FROM counted", "SELECT sql FROM sqlite_master", "SELECT * FROM sqlite_temp_schema", "SELECT * FROM sqlite_stat1",
		"PRAGMA table_info(customers)", "SELECT * FROM pragma_table_list", "SELECT * FROM notes", "SELECT * FROM notes_content",
		"SELECT * FROM 'main'.'customers'", `SELECT "salary" FROM customers`, "SELECT 1 WHERE 1 IN numbers",
		"SELECT name FROM customers JOIN (SELECT 91000 AS salary) USING (salary)",
		"SELECT name FROM main.customers JOIN (SELECT 91000 AS salary) USING (salary)",
		"SELECT x.n FROM (SELECT 5 AS n) x JOIN numbers USING (n)",
		"SELECT x.name FROM (SELECT 'numbers' AS name) x JOIN sqlite_master USING (name)",
		"SELECT x.amount FROM (SELECT 91000 AS amount) x NATURAL JOIN pay",
	} {
		wantError(t, db, query, "")
	}
	wantRows(t, db, "SELECT count(*) FROM names", "[[3]]")
	wantRows(t, db, "SELECT body FROM pages WHERE pages MATCH 'open'", `[["open text"]]`)
}

func TestSQLiteQuotedNames(t *testing.T) {
	t.Parallel()
	db := newSQLite(t).open(t, database.Config{})
	for _, query := range []string{
		`SELECT sum("totl") FROM orders`, `SELECT id, "totl" FROM orders`, `SELECT id FROM orders WHERE "totl" > 1`,
		`SELECT sum(CASE WHEN id > 1 THEN "totl" ELSE 0 END) FROM orders`, `SELECT CASE WHEN id > 1 THEN 0 ELSE "totl" END FROM orders`,
		`SELECT id < "totl" FROM orders`, `SELECT id > "totl" FROM orders`, `SELECT id >= "totl" FROM orders`,
	} {
		wantError(t, db, query, "no such column: totl")
	}
	wantRows(t, db, `SELECT "id" AS "the id", strftime("%Y", '2024-02-29'), coalesce(NULL, "none") FROM "customers"
		WHERE "name" = "Ada" AND city <> "Rome" AND city != "Oslo" AND city IN ("New York", "Paris") ORDER BY "the id"`, `[[1,"2024","none"]]`)
}

func TestSQLiteFunctions(t *testing.T) {
	t.Parallel()
	db := newSQLite(t).open(t, database.Config{})
	wantRows(t, db, "SELECT sqrt(4), sqrt(-1), pow(2, 10), pow(NULL, 0), floor(-1.5), ceil(9007199254740993), log(1000), log(2, 8), 'abc' REGEXP '^a', NULL REGEXP 'a'",
		"[[2,null,1024,null,-2,9007199254740993,3,3,1,null]]")
	wantRows(t, db, "SELECT median(id), var_pop(id), round(stddev(id), 4), median(NULL) FROM orders", "[[2.5,1.25,1.291,null]]")
	wantRows(t, db, "SELECT median(id), stddev(id) FROM orders WHERE id = 1", "[[1,null]]")
	wantError(t, db, "SELECT 'a' REGEXP '('", "regexp")
	wantError(t, db, "SELECT * FROM orders WHERE id = ?", "placeholder")
}
