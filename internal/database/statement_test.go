package database_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/switchboard/switchboard/internal/database"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

func TestInnerLimits(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		for query, want := range map[string]bool{
			"SELECT * FROM (SELECT id FROM orders LIMIT 2) t":                  true,
			"SELECT * FROM (SELECT id FROM orders LIMIT 2 OFFSET 1) t LIMIT 9": true,
			"SELECT * FROM (SELECT id FROM orders LIMIT 9) t":                  false,
			"SELECT * FROM (SELECT id FROM orders LIMIT 1) t":                  false,
			"SELECT count(*) FROM (SELECT id FROM orders LIMIT 2) t":           false,
		} {
			if f.engine == "trino" {
				query = strings.Replace(query, "LIMIT 2 OFFSET 1", "OFFSET 1 LIMIT 2", 1)
			}
			if got, err := db.Query(t.Context(), query); err != nil || got.Truncated != want || got.Limited != want {
				t.Errorf("%s: got %+v, %v; want Truncated and Limited %v", query, got, err, want)
			}
		}
	})
}

func TestQuotedTextIsNeverSyntax(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"'", `"`, "`", `\`, ";", "--", "/*", "*/", "#", "$$", "(", ")", "[", " LIMIT 1", " INTO ", "\n", "한", "?"})
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		left := 20 // a warehouse takes long over each
		rapid.Check(t, func(r *rapid.T) {
			text := strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(r, "text"), "")
			if left--; f.Warehouse != nil && left < 0 {
				return
			}
			literal := strings.ReplaceAll(text, "'", "''")
			if f.engine == "mysql" || f.engine == "clickhouse" {
				literal = strings.ReplaceAll(literal, `\`, `\\`)
			}
			if f.Warehouse != nil {
				literal = db.Literal(text)
				literal = literal[1 : len(literal)-1]
			}
			limit := rapid.IntRange(1, 6).Draw(r, "limit")
			got, err := db.Query(t.Context(), fmt.Sprintf("SELECT '%s' AS v FROM orders LIMIT %d; -- %s", literal, limit, strings.ReplaceAll(text, "\n", "")))
			if err != nil || len(got.Rows) != min(limit, 4) || got.Rows[0][0] != text || got.Limited != (limit < 4) {
				left = math.MaxInt // so that it can be shrunk
				r.Fatalf("got %+v, %v", got, err)
			}
		})
	})
}

func TestStoredFloatsRoundTrip(t *testing.T) {
	t.Parallel()
	f := newSQLite(t)
	f.exec(t, "CREATE TABLE reals (r REAL)", "INSERT INTO reals VALUES (0)")
	db := f.open(t, database.Config{})
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(r, "float")
		_, err := f.admin.Exec("UPDATE reals SET r = ?", want)
		must(t, err)
		result, err := db.Query(t.Context(), "SELECT r FROM reals")
		must(t, err)
		text := result.Rows[0][0].(json.Number).String()
		if got, _ := strconv.ParseFloat(text, 64); got != want || !json.Valid([]byte(text)) {
			r.Fatalf("%v came back as %s", want, text)
		}
	})
}

// FuzzQuery sends text through each dialect's parser, and on to SQLite. The
// server databases are closed, so the text goes no further than their parsers.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		"SELECT 1 LIMIT 5, 2;", "((VALUES (1)))", `select "a""b", [c], $t$ x $t$, E'\'' /* /* */ -- `, "SELECT * FROM a.b c, (d) FETCH FIRST ROW ONLY",
		"WITH a AS (SELECT 1) DELETE FROM t", "select 1 limit", ")(", "SELECT x'00', 1e999, -0.0 # c", "PRAGMA table_info(t)",
	} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "empty.db")
	must(f, os.WriteFile(path, nil, 0o600))
	var dbs []*database.DB
	for _, address := range []string{path, "postgres://db.invalid/a", "mysql://db.invalid/a", "clickhouse://db.invalid/a"} {
		db, err := database.Open(database.Config{URL: address, Timeout: time.Second, Hide: []string{"a.b"}})
		must(f, err)
		if address != path {
			must(f, db.Close())
		}
		f.Cleanup(func() { db.Close() })
		dbs = append(dbs, db)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, db := range dbs {
			result, err := db.Query(t.Context(), sql)
			if err != nil && strings.Contains(err.Error(), "runtime error") {
				t.Fatal(err)
			}
			if _, err := json.Marshal(result); err != nil {
				t.Fatal(err)
			}
		}
		if info, err := os.Stat(path); err != nil || info.Size() != 0 {
			t.Fatalf("the database was written to: %v", err)
		}
	})
}
