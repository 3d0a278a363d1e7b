package database_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
)

func TestHarmlessReadsRun(t *testing.T) {
	common := []string{
		"SELECT sum(total) FROM orders",
		"\ufeff  select sum(total) from orders ; ;\n",
		"-- it's a DELETE; really\nSELECT sum(total) /* ; DROP */ FROM orders; -- done",
		"((SELECT sum(total) FROM orders))",
		"SELECT sum(total) FROM orders WHERE 'a; INSERT INTO b -- /*' <> 'it''s'",
		"SELECT sum(total) AS updated_into_limit FROM orders",
		"SELECT t FROM (SELECT sum(total) AS t FROM orders LIMIT 1) AS inner_query",
	}
	cte := "WITH t AS (SELECT total FROM orders) SELECT sum(total) FROM t"
	own := map[string][]string{
		"sqlite": {cte, "VALUES (742)", "SELECT sum([total]) AS [a;'b] FROM `orders`", `SELECT sum(total) FROM orders WHERE 'a\' <> "text"`,
			"SELECT sum(value) FROM json_each('[700, 42]')", "SELECT 739 + count(*) FROM pragma_table_info('orders')",
			"WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 742) SELECT max(i) FROM r"},
		"postgres": {cte, "VALUES (742)", `SELECT 742 WHERE $x$ '; $$ $x$ <> E'\'; '`, "/* a /* b */ ; */ SELECT 742 AS \"into\"",
			`SELECT 742 WHERE '{"a": 1}'::jsonb ? 'a' AND 'a\' <> ''`, "(SELECT 742) UNION (SELECT 742)"},
		"mysql":      {cte, "SELECT 742 AS `into` # it's fine", `SELECT 741--1 FROM dual WHERE 'a\';' <> "b;?"`, "SELECT /*+ NO_ICP(orders) */ 742"},
		"clickhouse": {"WITH 742 AS n SELECT n", `SELECT [742][1] WHERE 'a\';?' != '{x:Int8}'`},
	}
	own["trino"] = []string{cte, "VALUES 742", `SELECT 742 AS "into" WHERE 'a\' <> '?'`,
		"SELECT sum(total) FROM (SELECT sum(total) AS total, concat(CAST(id % 2 AS varchar), '') AS odd FROM orders GROUP BY odd)",
		"SELECT 738 + count(*) FROM (SELECT id % 2 AS id FROM orders GROUP BY id)"}
	own["bigquery"] = []string{cte, "SELECT 742 AS `into` # it's fine", `SELECT 742 FROM UNNEST([1]) WHERE '''a'; b''' <> "c\";"`}
	own["snowflake"] = []string{cte, "SELECT 742 // it's fine", `SELECT 742 WHERE $$ '; $$ <> 'a\';'`}
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		for _, query := range slices.Concat(common, own[f.engine]) {
			if f.engine == "bigquery" {
				query = strings.Replace(query, "it''s", `it\'s`, 1)
			}
			wantRows(t, db, query, "[[742]]")
		}
		wantRows(t, db, "SELECT id FROM orders WHERE id < 0", "[]")
	})
}

// The administrator's account is used so that the engine's guards are what refuses.
func TestWritesAreRefused(t *testing.T) {
	common := []string{
		"", ";", "DELETE FROM orders", "/* tidy */ DROP TABLE orders", "SELECT 1; DELETE FROM orders", "COMMIT",
		"INSERT INTO orders VALUES (9, 1, 1)", "CREATE TEMP TABLE orders AS SELECT 0 AS total", "SELECT * INTO copied FROM orders",
		"WITH gone AS (SELECT 1) UPDATE orders SET total = 0", "SELECT 'open", "SELECT 1\x00; DELETE FROM orders",
	}
	own := map[string][]string{
		"sqlite": {"PRAGMA query_only = OFF", "PRAGMA user_version = 7", "ATTACH ':memory:' AS m", "VACUUM",
			"WITH a AS (SELECT 1) DELETE FROM orders RETURNING id", "SELECT load_extension('none')", "SELECT * FROM pragma_database_list"},
		"postgres": {"WITH gone AS (UPDATE orders SET total = 0 RETURNING id) SELECT * FROM gone", "EXPLAIN ANALYZE DELETE FROM orders",
			"SELECT * FROM orders FOR UPDATE", "SELECT wipe()", "SELECT set_config('transaction_read_only', NULL, true)", "SELECT 1 --\r; DELETE FROM orders"},
		"mysql": {"SELECT wipe()", "SELECT 1 /*! INTO @a */", "SELECT 1.0INTO OUTFILE 'orders.txt'", "SELECT load_file('none')",
			"SET STATEMENT tx_read_only = 0 FOR DELETE FROM orders", "SHOW GRANTS"},
		"clickhouse": {"SELECT 1 SETTINGS readonly = 0", "SELECT * FROM file('none.csv', CSV, 'a Int8')", "TRUNCATE TABLE orders"},
		"trino": {"EXPLAIN ANALYZE INSERT INTO orders VALUES (9, 1, 1)", "SELECT * FROM TABLE(system.query(query => 'DELETE FROM orders'))",
			"SELECT 1 --\r; DELETE FROM orders"},
		"bigquery": {"BEGIN DELETE FROM orders WHERE true; END", "SELECT '''a'b'''; DELETE FROM orders WHERE 'a' <> ''",
			"SELECT * FROM EXTERNAL_QUERY('c', 'DELETE FROM orders')"},
		"snowflake": {"SELECT 1 ->> DELETE FROM orders", "WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS $$ DELETE FROM orders $$ CALL p()",
			"SELECT SYSTEM$CANCEL_ALL_QUERIES(1)", "SELECT * FROM TABLE(RESULT_SCAN(-1))", "SELECT 1 // '\n; DELETE FROM orders --'"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		switch f.engine {
		case "postgres":
			f.exec(t, "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders; SELECT 1'")
		case "mysql":
			f.exec(t, "CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END")
		}
		db := f.open(t, database.Config{URL: f.owner, AllowPrivileged: true})
		for _, query := range slices.Concat(common, own[f.engine]) {
			if _, err := db.Query(t.Context(), query); err == nil || errors.Is(err, database.ErrUnavailable) {
				t.Errorf("%q: error = %v, want a refusal", query, err)
			}
			wantRows(t, db, "SELECT sum(total) FROM orders", "[[742]]")
		}
	})
}

func TestValuesAreExact(t *testing.T) {
	cases := map[string][][2]string{
		"trino": {
			{"SELECT 9223372036854775807, DECIMAL '12345678901234567890.120', 1e15, nan(), true, NULL, '', x'00ff', '한글😀'",
				`[[9223372036854775807,12345678901234567890.120,1000000000000000,"NaN",true,null,"","0x00ff","한글😀"]]`},
			{"SELECT DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.5', TIMESTAMP '2024-02-29 01:02:03 Asia/Seoul', TIME '08:15:30', ARRAY[1, 2], CAST(ROW(1, 'a') AS ROW(n int, s varchar))",
				`[["2024-02-29","2024-02-29 01:02:03.5","2024-02-29 01:02:03+09:00","08:15:30","[1,2]","{\"n\":1,\"s\":\"a\"}"]]`},
		},
		"bigquery": {
			{"SELECT 9223372036854775807 AS a, NUMERIC '123456789012345.125' AS b, 1e15 AS c, true AS d, NULL AS e, FROM_HEX('00ff') AS f, '한글😀' AS g",
				`[[9223372036854775807,123456789012345.125,1000000000000000,true,null,"0x00ff","한글😀"]]`},
			{"SELECT DATE '2024-02-29', DATETIME '2024-02-29 01:02:03.5', TIMESTAMP '2024-02-29 01:02:03+09', [1, 2], [STRUCT(1 AS n, 'a' AS s)]",
				`[["2024-02-29","2024-02-29 01:02:03.5","2024-02-28 16:02:03+00:00","[1,2]","[{\"n\":1,\"s\":\"a\"}]"]]`},
		},
		"snowflake": {
			{"SELECT 9223372036854775807, '12345678901234567890.120'::NUMBER(30, 3), 1e15::FLOAT, true, NULL, '', '한글😀'",
				`[[9223372036854775807,12345678901234567890.120,1000000000000000,true,null,"","한글😀"]]`},
			{"SELECT '2024-02-29'::DATE, '2024-02-29 01:02:03.5'::TIMESTAMP_NTZ, '08:15:30'::TIME, PARSE_JSON('{\"n\": [1, 2]}')",
				`[["2024-02-29","2024-02-29 01:02:03.5","08:15:30","{\"n\":[1,2]}"]]`},
		},
		"sqlite": {
			{"SELECT 9223372036854775807, 0.1 + 0.2, 1e15, 0.00000012, 1e999, x'00ff', NULL, '한글'", `[[9223372036854775807,0.3,1000000000000000,0.00000012,"Infinity","0x00ff",null,"한글"]]`},
			{"SELECT * FROM odd", `[["2024-02-29",2,0.30000000000000004],["someday",0,1.5],[20240229,null,null]]`},
		},
		"postgres": {
			{"SELECT 9223372036854775807, 12345678901234567890.120, 'NaN'::numeric, 1e15::float8, 0.1::real, true, NULL, '', '\\x00ff'::bytea",
				`[[9223372036854775807,12345678901234567890.120,"NaN",1000000000000000,0.1,true,null,"","0x00ff"]]`},
			{"SELECT date '2024-02-29', timestamp '2024-02-29 01:02:03.5', interval '3 days', ARRAY[1, 2], '한글'", `[["2024-02-29","2024-02-29 01:02:03.5","3 days","{1,2}","한글"]]`},
		},
		"mysql": {
			{"SELECT 18446744073709551615, 12345678901234567890.120, 1e15, NULL, '', x'00ff', '한글😀'", `[[18446744073709551615,12345678901234567890.120,1000000000000000,null,"","0x00ff","한글😀"]]`},
			{"SELECT * FROM odd", `[["2024-02-29","2024-02-29 01:02:03.5",1.50,7,5,0.1,"text",2024]]`},
		},
		"clickhouse": {
			{"SELECT 18446744073709551615, toDecimal128('12345678901234567890.125', 3), 1e15, toFloat32(0.1), 0 / 0, NULL, toNullable(1), unhex('00ff'), '한글'",
				`[[18446744073709551615,12345678901234567890.125,1000000000000000,0.1,"NaN",null,1,"0x00ff","한글"]]`},
			{"SELECT toDate('2024-02-29'), toDateTime('2024-02-29 01:02:03', 'Asia/Seoul'), [1, 2], (1, 'a'), toFixedString('a', 3), toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0')",
				`[["2024-02-29","2024-02-29 01:02:03","[1,2]","[1,\"a\"]","a","61f0c404-5cb3-11e7-907b-a6006ad3dba0"]]`},
		},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		switch f.engine {
		case "sqlite":
			f.exec(t, "CREATE TABLE odd (d DATE, b BOOLEAN, r REAL)", "INSERT INTO odd VALUES ('2024-02-29', 2, 0.1 + 0.2), ('someday', 0, 1.5), (20240229, NULL, NULL)")
		case "mysql":
			f.exec(t, "CREATE TABLE odd (d DATE, t DATETIME(1), p DECIMAL(6,2) ZEROFILL, i INT ZEROFILL, b BIT(3), f FLOAT, x TEXT, y YEAR)",
				"INSERT INTO odd VALUES ('2024-02-29', '2024-02-29 01:02:03.5', 1.5, 7, 5, 0.1, 'text', 2024)")
		}
		db := f.open(t, database.Config{})
		for _, c := range cases[f.engine] {
			wantRows(t, db, c[0], c[1])
		}
	})
}

func TestPartialResultsAreMarked(t *testing.T) {
	type outcome struct {
		rows               int
		truncated, limited bool
	}
	const all = "SELECT n FROM numbers ORDER BY n"
	common := map[string]outcome{
		all:                                    {100, true, false},
		all + " LIMIT 20; -- twenty":           {20, true, true},
		"(" + all + " LIMIT 20)":               {20, true, true},
		all + " LIMIT 100":                     {100, true, true},
		all + " LIMIT 101":                     {100, true, false},
		all + " LIMIT 9 OFFSET 499":            {9, true, true},
		all + " LIMIT 9 OFFSET 500":            {9, false, false},
		"SELECT 1 FROM orders LIMIT 4":         {4, false, false},
		"SELECT n FROM numbers WHERE n <= 100": {100, false, false},
		"SELECT count(*) FROM (SELECT n FROM numbers LIMIT 1) AS one_only": {1, false, false},
	}
	own := map[string]map[string]outcome{
		"sqlite": {all + " LIMIT 2 + 3": {5, true, true}, "SELECT 1 LIMIT -1": {1, false, false}, all + " LIMIT 5, 3": {3, true, true}},
		"postgres": {all + " FETCH FIRST ROW ONLY": {1, true, true}, all + " OFFSET 506 FETCH NEXT 3 ROWS ONLY": {3, false, false},
			"SELECT n / 5 FROM numbers ORDER BY 1 FETCH FIRST 2 ROWS WITH TIES": {4, true, true}, "SELECT 1 LIMIT ALL": {1, false, false},
			"SELECT a.n FROM numbers a, numbers b, numbers c, numbers d": {100, true, false}},
		"trino": {all + " OFFSET 506 FETCH NEXT 3 ROWS ONLY": {3, false, false}, "SELECT a.n FROM numbers a, numbers b, numbers c, numbers d": {100, true, false}},
		"mysql": {all + " LIMIT 506, 3": {3, false, false}, "SELECT a.n FROM numbers a, numbers b, numbers c, numbers d": {100, true, false}},
		"clickhouse": {"SELECT customer_id FROM orders LIMIT 1 BY customer_id": {3, false, false}, "SELECT number FROM system.numbers": {100, true, false},
			"SELECT n FROM numbers LIMIT 2 UNION ALL SELECT n FROM numbers LIMIT 2": {4, true, true}},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{MaxRows: 100})
		for _, cases := range []map[string]outcome{common, own[f.engine]} {
			for query, want := range cases {
				if f.engine == "trino" {
					query = regexp.MustCompile(`(LIMIT \d+) (OFFSET \d+)`).ReplaceAllString(query, "$2 $1")
				}
				r, err := db.Query(t.Context(), query)
				if got := (outcome{len(r.Rows), r.Truncated, r.Limited}); err != nil || got != want {
					t.Errorf("%s: got %+v, %v; want %+v", query, got, err, want)
				}
			}
		}
		small := f.open(t, database.Config{MaxBytes: 10})
		if r, err := small.Query(t.Context(), all); err != nil || len(r.Rows) != 5 || !r.Truncated || r.Limited {
			t.Errorf("10 bytes: got %+v, %v; want 5 rows, truncated", r, err)
		}
		wantError(t, small, "SELECT 'more than ten bytes'", "larger than the limit")
		if huge, ok := map[string]string{"sqlite": "SELECT zeroblob(5000000)", "postgres": "SELECT repeat('x', 5000000)"}[f.engine]; ok {
			wantError(t, db, huge, "larger than the limit")
		}
	})
}

func TestTimeLimit(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{Timeout: 500 * time.Millisecond})
		await(t, "the query starts in time and is stopped", func() bool {
			_, err := db.Query(t.Context(), f.endless)
			return err != nil && strings.Contains(err.Error(), "time limit of 500ms")
		})
	})
}

func TestCancellingStopsTheServer(t *testing.T) {
	eachServer(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{Timeout: time.Hour})
		running := func() (n int) {
			if f.emulated() {
				return int(f.Running.Load())
			}
			must(t, f.admin.QueryRow(fmt.Sprintf(f.running, f.name)).Scan(&n))
			return n
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		done := make(chan error, 1)
		go func() {
			_, err := db.Query(ctx, f.endless+" WHERE '"+f.name+"' <> ''")
			done <- err
		}()
		await(t, "the query runs", func() bool { return running() > 0 })
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v, want context.Canceled", err)
		}
		await(t, "the query has stopped", func() bool { return running() == 0 })
		wantRows(t, db, "SELECT 1", "[[1]]")
	})
}

func TestMistakesAreExplained(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		for query, want := range map[string]string{"SELECT totl FROM orders": "totl", "SELECT 1 FROM ordrs": "ordrs"} {
			if _, err := db.Query(t.Context(), query); err == nil || !strings.Contains(strings.ToLower(err.Error()), want) || errors.Is(err, database.ErrUnavailable) {
				t.Errorf("%s: error = %v, want one that names %s", query, err, want)
			}
		}
	})
}

func TestConcurrentUse(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		var wg sync.WaitGroup
		for i := range 24 {
			wg.Go(func() {
				db.Cached()
				if _, err := db.Schema(t.Context()); err != nil {
					t.Error(err)
				}
				wantRows(t, db, fmt.Sprintf("SELECT count(*) FROM numbers WHERE n <= %d", i+1), fmt.Sprintf("[[%d]]", i+1))
			})
		}
		wg.Wait()
		must(t, db.Close())
		if _, err := db.Query(t.Context(), "SELECT 1"); !errors.Is(err, database.ErrUnavailable) {
			t.Errorf("after Close: error = %v, want ErrUnavailable", err)
		}
	})
}

func TestSchemaFollowsTheDatabase(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		must(t, db.Check(t.Context()))
		if db.Cached() != nil {
			t.Error("Cached returned a schema before any was loaded")
		}
		await(t, "the schema is cached", func() bool { return db.Cached() != nil })
		first := schemaOf(t, db)
		if got := f.folded(asJSON(first.Names())); got != `["customers","numbers","orders"]` || first != db.Cached() {
			t.Errorf("names = %s; same as the cached schema: %v", got, first == db.Cached())
		}
		wantText(t, f.folded(first.Describe()), "CREATE TABLE customers (\n", "e.g. 'Ada', '김민준'")
		if !f.keyless() {
			wantText(t, first.Describe("`ORDERS`"), "PRIMARY KEY", "REFERENCES customers(id)")
		}
		f.exec(t, "CREATE VIEW cities AS SELECT city FROM customers")
		if f.Warehouse != nil { // its names are kept for half a minute
			db = f.open(t, database.Config{})
		}
		wantText(t, f.folded(schemaOf(t, db).Describe("cities", "towns")), "CREATE VIEW cities", "'New York'", `no table "towns"`)
	})
}

func TestCommentsAreDescribed(t *testing.T) {
	tables := map[string][]string{
		"sqlite": {"CREATE TABLE refunds ( -- money sent back\n id INT,\n cents DECIMAL(9, 2) -- in euro\n)"},
		"postgres": {"CREATE TABLE refunds (id int, cents int)", "COMMENT ON TABLE refunds IS 'money sent back'",
			"COMMENT ON COLUMN refunds.cents IS 'in\neuro'"},
		"mysql":      {"CREATE TABLE refunds (id int, cents int COMMENT 'in euro') COMMENT 'money sent back'"},
		"clickhouse": {"CREATE TABLE refunds (id Int8, cents Int32 COMMENT 'in euro') ENGINE = Memory"},
		"trino":      {"CREATE TABLE refunds (id int, cents int)", "COMMENT ON TABLE refunds IS 'money sent back'", "COMMENT ON COLUMN refunds.cents IS 'in euro'"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		if f.emulated() {
			t.Skip("the emulators drop comments; the tests of each catalog have them")
		}
		f.exec(t, tables[f.engine]...)
		text := schemaOf(t, f.open(t, database.Config{})).Describe("refunds")
		wantText(t, text, " -- in euro\n);")
		if f.engine != "clickhouse" {
			wantText(t, text, "refunds ( -- money sent back\n")
		}
	})
}

func TestFindValues(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		for _, c := range [][3]string{
			{"city", "YORK", `["York","New York"]`}, {"city", "new yrok", `["New York"]`}, {"CITY", "서울시", `["서울특별시"]`},
			{"name", "o'neil", `["O'Neil"]`}, {"name", `%\`, `[]`}, {"id", "", `["1","2","3"]`},
		} {
			if got, err := db.FindValues(t.Context(), "customers", c[0], c[1]); err != nil || asJSON(got) != c[2] {
				t.Errorf("%s like %q = %s, %v; want %s", c[0], c[1], asJSON(got), err, c[2])
			}
		}
		_, err := db.FindValues(t.Context(), "customers", "town", "x")
		wantText(t, f.folded(fmt.Sprint(err)), "it has id, name, city")
	})
}

func TestHide(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{Hide: []string{"Numbers", "customers.SALARY"}})
		must(t, db.Check(t.Context()))
		if text := f.folded(schemaOf(t, db).Describe()); strings.Contains(text, "salary") || strings.Contains(text, "numbers") {
			t.Errorf("the schema shows what is hidden:\n%s", text)
		}
		for _, query := range []string{
			"SELECT count(*) FROM numbers", "SELECT n FROM orders, numbers", "SELECT max(salary) FROM customers",
			"SELECT c.name FROM customers AS c WHERE c.salary > 90000", "SELECT 1 FROM orders WHERE id IN (SELECT n FROM numbers)",
		} {
			wantError(t, db, query, "")
		}
		wantRows(t, db, "SELECT * FROM customers WHERE id = 1", `[[1,"Ada","New York"]]`)
		wantRows(t, db, "SELECT count(*) AS numbers, sum(total) AS salary FROM orders", "[[4,742]]")
		if values, err := db.FindValues(t.Context(), "customers", "salary", ""); err == nil {
			t.Errorf("FindValues of a hidden column = %v", values)
		}
		misspelt := f.open(t, database.Config{Hide: []string{"customers.salry"}})
		wantText(t, fmt.Sprint(misspelt.Check(t.Context())), "hide:", "customers.salry")
		_, err := misspelt.Schema(t.Context())
		wantText(t, fmt.Sprint(err), "hide:", "customers.salry")
	})
}

func TestHideOnServers(t *testing.T) {
	eachServer(t, func(t *testing.T, f *fixture) {
		home := f.name
		if f.engine == "postgres" || f.engine == "snowflake" {
			home = "public"
		}
		db := f.open(t, database.Config{Hide: []string{home + ".numbers", "orders.id"}})
		must(t, db.Check(t.Context()))
		wantError(t, db, "SELECT * FROM numbers", "not available")
		const rest = " FROM customers WHERE salary > (SELECT max(total) FROM orders) AND name = 'Ada'"
		wantRows(t, db, "SELECT id"+rest, "[[1]]")
		wantRows(t, db, "SELECT customers.id"+rest, "[[1]]")
	})
}
