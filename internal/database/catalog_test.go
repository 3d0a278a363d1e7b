package database_test

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
)

// pg_cron can be installed only in the database that the server's settings name.
func TestPgCronDoesNotMakeAnAccountPrivileged(t *testing.T) {
	t.Parallel()
	f := newOldPostgres(t)
	dbtest.Exec(t, dbtest.URL(t, "OLD_POSTGRES"), "CREATE EXTENSION IF NOT EXISTS pg_cron")
	u, err := url.Parse(f.reader)
	must(t, err)
	u.Path = "/postgres"
	wantRows(t, f.open(t, database.Config{URL: u.String()}), "SELECT extname FROM pg_extension WHERE extname = 'pg_cron'", `[["pg_cron"]]`)
}

func TestRowSecurityIsToldOf(t *testing.T) {
	t.Parallel()
	f := newPostgres(t)
	f.exec(t, "ALTER TABLE orders ENABLE ROW LEVEL SECURITY", "CREATE TABLE unused (id int)", "ALTER TABLE unused ENABLE ROW LEVEL SECURITY")
	db := f.open(t, database.Config{})
	wantText(t, fmt.Sprint(db.Check(t.Context())), "hides every row of orders from", "CREATE POLICY")
	wantText(t, schemaOf(t, db).Describe("orders"), "Row-level security")
	wantNone(t, "another table", schemaOf(t, db).Describe("customers"), "Row-level")
	result, err := db.Query(t.Context(), "SELECT count(*) FROM orders")
	must(t, err)
	wantText(t, asJSON(result), "[[0]]", "some or all rows of orders")
	f.exec(t, "CREATE POLICY few ON orders USING (id < 3)")
	must(t, db.Check(t.Context()))
}

func TestAnExtensionsViewsAreLeftOut(t *testing.T) {
	t.Parallel()
	f := newPostgres(t)
	f.exec(t, "CREATE EXTENSION pg_stat_statements")
	if got := asJSON(schemaOf(t, f.open(t, database.Config{})).Names()); got != `["customers","numbers","orders"]` {
		t.Errorf("names = %s", got)
	}
}

func TestQueriesRunThroughPgBouncer(t *testing.T) {
	t.Parallel()
	f := newPostgres(t)
	pooler, err := url.Parse(dbtest.URL(t, "PGBOUNCER"))
	must(t, err)
	pooler.Path = "/" + f.name
	db := f.open(t, database.Config{URL: pooler.String(), AllowPrivileged: true, Zone: zoneNamed(t, "Asia/Seoul")})
	wantRows(t, db, "SELECT sum(total), current_setting('TimeZone') FROM orders", `[[742,"Asia/Seoul"]]`)
}

func TestEveryKeywordCanNameAColumn(t *testing.T) {
	lists := map[string]string{"postgres": "SELECT word FROM pg_get_keywords()", "mysql": "SELECT lower(word) FROM information_schema.keywords"}
	plain := regexp.MustCompile(`^[a-z]\w*$`)
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		words := strings.Fields("generated qualify authorization autoincrement isnull nothing raise top inf")
		if list, ok := lists[f.engine]; ok {
			result, err := db.Query(t.Context(), list)
			must(t, err)
			words = nil
			for _, row := range result.Rows {
				if word := fmt.Sprint(row[0]); plain.MatchString(word) {
					words = append(words, word)
				}
			}
		}
		quote := map[bool]string{true: "`", false: `"`}[f.engine == "mysql" || f.engine == "bigquery"]
		if f.Warehouse != nil {
			words = strings.Fields("qualify unnest struct sample extract current at hash rollup 이름")
		}
		var named, stored []string
		for _, word := range words {
			named, stored = append(named, db.Ident(word)), append(stored, "7 AS "+quote+word+quote)
		}
		query := fmt.Sprintf("SELECT %s FROM (SELECT %s) AS words", strings.Join(named, ", "), strings.Join(stored, ", "))
		wantRows(t, db, query, "[[7"+strings.Repeat(",7", len(words)-1)+"]]")
	})
}

func TestAMergingEngineIsToldOf(t *testing.T) {
	t.Parallel()
	f := newClickHouse(t)
	f.exec(t, "CREATE TABLE stock (id Int32, units Int32, cost Int32) ENGINE = ReplacingMergeTree ORDER BY id",
		"INSERT INTO stock SELECT 1, 5, 0", "INSERT INTO stock SELECT 1, 7, 0")
	db := f.open(t, database.Config{Hide: []string{"stock.cost"}})
	wantText(t, schemaOf(t, db).Describe("stock"), "ReplacingMergeTree", "FINAL")
	for query, want := range map[string]string{"SELECT sum(units) FROM stock": "has no FINAL", "SELECT sum(units) FROM stock FINAL": `[[7]],`} {
		result, err := db.Query(t.Context(), query)
		must(t, err)
		wantText(t, asJSON(result), want)
	}
}

// The file is written as one with FTS5 would have it, since this build lacks the module.
func TestFTS5TablesAreReadOrNamed(t *testing.T) {
	t.Parallel()
	f := newSQLite(t)
	f.admin.SetMaxOpenConns(1)
	f.exec(t, "CREATE TABLE 'notes_content'(id INTEGER PRIMARY KEY, c0, c1)", "INSERT INTO notes_content VALUES (1, 'Plan', 'ship it')",
		"CREATE TABLE 'notes_config'(k PRIMARY KEY, v) WITHOUT ROWID", "CREATE TABLE 'notes_data'(id INTEGER PRIMARY KEY, block BLOB)",
		"CREATE TABLE 'notes_docsize'(id INTEGER PRIMARY KEY, sz BLOB)", "CREATE TABLE 'notes_idx'(segid, term, pgno)",
		"CREATE TABLE 'lookup_data'(id INTEGER PRIMARY KEY, block BLOB)", "CREATE TABLE notes_stat (own INT)", "PRAGMA writable_schema = ON",
		`INSERT INTO sqlite_schema VALUES
			('table', 'notes', 'notes', 0, 'CREATE VIRTUAL TABLE notes USING fts5(title UNINDEXED, "Body", tokenize = porter)'),
			('table', 'lookup', 'lookup', 0, 'CREATE VIRTUAL TABLE lookup USING fts5(name, content = customers)')`)
	db := f.open(t, database.Config{})
	if got := asJSON(schemaOf(t, db).Names()); got != `["customers","notes","notes_stat","numbers","orders"]` {
		t.Errorf("names = %s", got)
	}
	wantRows(t, db, "SELECT title FROM notes WHERE body LIKE '%ship%'", `[["Plan"]]`)
	wantText(t, asJSON(db.Remarks()), "cannot be read", "lookup")

	hiding := f.open(t, database.Config{Hide: []string{"notes.body"}})
	wantError(t, hiding, "SELECT * FROM notes", "")
	wantError(t, hiding, "SELECT * FROM notes_content", "not available")
}
