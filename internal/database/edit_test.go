package database

import (
	"strings"
	"testing"
	"time"
)

// FuzzEdits checks that no statement upsets the code that reads and edits it,
// and that a table with a hidden column is read only through its subquery.
func FuzzEdits(f *testing.F) {
	f.Add("SELECT date(a, '-1 day', 'localtime'), strftime('%s', 'now'), date() FROM t AS x, (u JOIN t) WHERE a IN u")
	f.Add("WITH c (a) AS (TABLE t) SELECT CONVERT_TZ(a, 'UTC', 'Europe/Paris'), toDateTime(b), now() FROM s.t FINAL")
	f.Add("SELECT '''a''', $$b$$ FROM `p.s.t`, my-p.s.t, TABLE('t') WHERE a NOT BETWEEN '2026-01-01' AND '2026-01-02T03:04' // c")
	f.Add("SELECT date(a) AS d, 1 AS n FROM t WHERE '2026-01-01' <= CAST(a AS date) GROUP BY d, n")
	f.Add("WITH TABLE t now()")
	zone := time.FixedZone("Asia/Seoul", 9*3600)
	tables := []Table{
		{schema: "s", Name: "t", Columns: []Column{{Name: "a", Type: "timestamp", clock: zoneClock}, {Name: "secret"}}},
		{schema: "s", Name: "u", Columns: []Column{{Name: "b", Type: "DateTime", clock: zoneClock}}},
	}
	engines := map[*dialect]engine{
		sqliteDialect: &sqliteEngine{}, postgresDialect: &postgres{}, mysqlDialect: &mysqlEngine{}, clickhouseDialect: &clickhouseEngine{},
		trinoDialect: &trinoEngine{}, bigqueryDialect: &bigqueryEngine{}, snowflakeDialect: &snowflakeEngine{},
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for d, e := range engines {
			db := &DB{cfg: Config{Zone: zone}, dialect: d, engine: e, door: door{hide: hidden{"t.secret"}}}
			seen, err := db.door.see(d, catalog{tables: tables})
			if err != nil {
				t.Fatal(err)
			}
			stmt, err := parse(d, sql)
			if err != nil {
				continue
			}
			narrowed, _ := seen.narrow(stmt)
			out := db.rewrite(stmt, narrowed, db.timingOf(stmt, seen.tables), stmt.standardEdits(seen.tables)...)
			if n := strings.Count(out.sql, "(SELECT "+d.quote("a")+" FROM "); n < len(narrowed) {
				t.Errorf("%s: %d of %d uses are narrowed in %s", d.name, n, len(narrowed), out.sql)
			}
			out.columnName(out.sql[len(out.sql)/3:])
		}
	})
}
