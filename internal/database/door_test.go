package database_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/database"
)

// wantShut checks that nothing leaves a database whose hide list has an entry that matches nothing.
func wantShut(t *testing.T, db *database.DB, entry string) {
	t.Helper()
	_, queryErr := db.Query(t.Context(), "SELECT * FROM customers")
	if db.Cached() != nil || db.Report() != nil {
		t.Errorf("after a refusal: Cached = %v, Report = %v", db.Cached(), db.Report())
	}
	_, findErr := db.FindValues(t.Context(), "customers", "name", "")
	_, schemaErr := db.Schema(t.Context())
	for what, err := range map[string]error{"Query": queryErr, "FindValues": findErr, "Schema": schemaErr, "Check": db.Check(t.Context())} {
		if !errors.Is(err, database.ErrUnavailable) || !strings.Contains(err.Error(), entry) {
			t.Errorf("%s: error = %v, want ErrUnavailable that names %s", what, err, entry)
		}
	}
}

func wantNone(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%s gives away %q:\n%.600s", what, secret, text)
		}
	}
}

func TestAMisspeltEntryShutsTheDoor(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		wantShut(t, f.open(t, database.Config{Hide: []string{"numbers", "customers.salery"}}), "customers.salery")
	})
}

func TestARenameShutsTheDoorUntilItIsUndone(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		rename := "ALTER TABLE %s RENAME TO %s"
		if f.engine == "clickhouse" {
			rename = "RENAME TABLE %s TO %s"
		}
		if f.engine == "bigquery" { // the emulator's listing misses a rename
			rename = "CREATE TABLE %[2]s AS SELECT * FROM %[1]s; DROP TABLE %[1]s"
		}
		db := f.open(t, database.Config{Hide: []string{"numbers"}})
		schemaOf(t, db)
		wantRows(t, db, "SELECT count(*) FROM orders", "[[4]]")
		f.exec(t, strings.Split(fmt.Sprintf(rename, "numbers", "figures"), ";")...)
		wantShut(t, db, "numbers")
		f.exec(t, strings.Split(fmt.Sprintf(rename, "figures", "numbers"), ";")...)
		wantRows(t, db, "SELECT count(*) FROM orders", "[[4]]")
		wantText(t, f.folded(schemaOf(t, db).Describe()), "orders")
	})
}

func TestARenamedHeaderShutsTheDoor(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "customers.csv")
	must(t, os.WriteFile(path, []byte("name,salary\nAda,91000\nMin,82000\n"), 0o600))
	db := open(t, database.Config{URL: path, Hide: []string{"customers.salary"}})
	wantRows(t, db, "SELECT * FROM customers", `[["Ada"],["Min"]]`)
	schemaOf(t, db)
	must(t, os.WriteFile(path, []byte("name,Salary (EUR)\nAda,91000\nMin,82000\n"), 0o600))
	wantShut(t, db, "customers.salary")
}

func TestNoWayOfAskingReadsAHiddenColumn(t *testing.T) {
	common := []string{
		"SELECT * FROM customers", "SELECT c.* FROM orders o, customers c", "SELECT * FROM (SELECT * FROM customers) AS c",
		"SELECT 0, 'a', 'b', 0 AS d UNION ALL SELECT * FROM customers", "WITH c (a, b, c, d) AS (SELECT * FROM customers) SELECT d FROM c",
		"SELECT name FROM customers NATURAL JOIN (SELECT 91000 AS salary) AS guess WHERE name = 'Ada' AND 1 = (SELECT max(salary) FROM customers)",
		"SELECT max(salary) FROM (orders JOIN customers ON customers.id = customer_id)", "SELECT salar FROM customers",
		"SELECT max(salary) * 1. FROM customers", "SELECT max(salary) FROM orders JOIN numbers ON n = id, customers",
		"WITH customers AS (SELECT salary AS id, name, city FROM customers) SELECT id FROM customers",
		"EXPLAIN SELECT * FROM customers", "DESCRIBE customers", "SHOW CREATE TABLE customers", "TABLE customers",
		"SELECT * FROM information_schema.columns WHERE table_name = 'customers'",
	}
	own := map[string][]string{
		"sqlite": {"EXPLAIN QUERY PLAN SELECT count(*) FROM customers"},
		"postgres": {"SELECT c FROM customers c", "SELECT to_json(customers) FROM customers", "SELECT c.to_json FROM customers c",
			"SELECT d FROM customers AS c (a, b, c, d)", "SELECT * FROM ONLY public.customers", "SELECT name::int FROM customers",
			"SELECT histogram_bounds::text FROM pg_stats WHERE tablename = 'customers'", "SELECT table_to_xml('customers', true, true, '')",
			"SELECT x.* FROM orders, LATERAL (SELECT * FROM customers) x", "SELECT (c.*)::text::int FROM customers c",
			"SELECT c::text FROM customers c GROUP BY c", "SELECT c.to_json::text FROM customers c GROUP BY 1", "SELECT salar FROM customers GROUP BY 1",
			"SELECT j::text FROM (orders o JOIN customers c ON c.id = o.customer_id) j GROUP BY 1", "SELECT max(salary) FROM customers GROUP BY id",
			"SELECT d FROM customers AS x (a, b, c, d) GROUP BY d"},
		"trino": {"SELECT d FROM customers AS c (a, b, c, d)", "SELECT * FROM TABLE(exclude_columns(TABLE(customers), DESCRIPTOR(id)))",
			"SELECT x.* FROM orders, LATERAL (SELECT * FROM customers) x", "SELECT * FROM memory.SCHEMA.customers", "SELECT query FROM system.runtime.queries"},
		"bigquery": {"SELECT TO_JSON_STRING(c) FROM customers c", "SELECT * FROM `test.SCHEMA.customers`", "SELECT * FROM `test.SCHEMA`.customers",
			"SELECT * FROM (FROM customers)", "SELECT * FROM `cust*`", "SELECT * FROM `\\x63ustomers`"},
		"snowflake": {"SELECT $4 FROM customers", "SELECT OBJECT_CONSTRUCT(*) FROM customers", "SELECT * FROM IDENTIFIER('customers')",
			"SELECT * FROM TABLE('customers')", "SELECT * FROM SCHEMA..customers", "SELECT GET_DDL('table', 'customers')"},
		"mysql": {"SELECT salary FROM orders STRAIGHT_JOIN customers", "SHOW COLUMNS FROM customers"},
		"clickhouse": {"SELECT * FROM merge(currentDatabase(), 'custom')", "SELECT name FROM system.columns WHERE table = 'customers'",
			"SELECT toString(tuple(*)) FROM customers"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		if !f.keyless() {
			f.exec(t, "CREATE INDEX by_salary ON customers (salary)")
		}
		if f.engine == "postgres" {
			f.exec(t, "ANALYZE")
		}
		db := f.open(t, database.Config{Hide: []string{"customers.salary"}})
		for _, query := range slices.Concat(common, own[f.engine]) {
			result, err := db.Query(t.Context(), strings.ReplaceAll(query, "SCHEMA", f.name))
			if errors.Is(err, database.ErrUnavailable) {
				t.Errorf("%s: %v", query, err)
			}
			got := strings.ToLower(asJSON(result) + fmt.Sprint(err))
			for _, secret := range []string{"91000", "82000", "salary"} {
				if !strings.Contains(query, secret) {
					wantNone(t, query, got, secret)
				}
			}
		}
	})
}

func TestHidingLeavesOrdinaryQueriesAlone(t *testing.T) {
	common := []string{
		"SELECT count(*) FROM customers", "SELECT max(c.id) FROM customers AS c", "SELECT max(customers.id) FROM customers WHERE name <> ''",
		"SELECT count(*) FROM orders WHERE id IN (SELECT id FROM customers)",
	}
	joins := []string{
		"SELECT count(DISTINCT c.name) FROM orders o LEFT JOIN customers c ON c.id = o.customer_id",
		"WITH a AS (SELECT id FROM customers), b (n) AS (SELECT id FROM a) SELECT max(n) FROM b",
		"SELECT max(a.id) FROM customers a, customers b WHERE a.id = b.id GROUP BY 'x' = a.name, 'x' = b.name",
	}
	own := map[string][]string{
		"sqlite": joins,
		"trino":  {joins[0], joins[1], "SELECT max(n) FROM memory.SCHEMA.customers, UNNEST(ARRAY[1, 3]) AS u (n)"},
		"bigquery": {joins[0], "SELECT max(customers.id) FROM `test.SCHEMA.customers`", "SELECT max(n) FROM SCHEMA.customers, UNNEST([1, 3]) AS n",
			"SELECT EXTRACT(MONTH FROM DATE '2026-03-01')"},
		"snowflake": {joins[0], joins[1], "SELECT count(*) FROM SCHEMA.public.customers"},
		"postgres": append([]string{"SELECT extract(month FROM date '2026-03-01') FROM customers WHERE name IS NOT DISTINCT FROM trim(' ' FROM name) LIMIT 1",
			"SELECT length(c.name) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id HAVING count(*) = 2",
			"SELECT count(*) FROM (TABLE customers) c", "SELECT max(n) FROM generate_series(1, 3) n, ONLY public.customers"}, joins...),
		"mysql":      append([]string{"SELECT extract(month FROM '2026-03-01') FROM dual"}, joins...),
		"clickhouse": {"SELECT max(n) FROM customers ARRAY JOIN [1, 3] AS n"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{Hide: []string{"customers.salary", "numbers"}})
		for _, query := range slices.Concat(common, own[f.engine]) {
			wantRows(t, db, strings.ReplaceAll(query, "SCHEMA", f.name), "[[3]]")
		}
	})
}

func TestWhatIsMadeFromAHiddenColumnIsHidden(t *testing.T) {
	tables := map[string][]string{
		"sqlite": {"CREATE TABLE staff (name TEXT, -- see also salary\n salary INT UNIQUE, monthly INT AS (salary / 12), twice INT AS (monthly * 2))",
			"CREATE VIRTUAL TABLE mirror USING fts4(content='staff', salary)"},
		"postgres": {"CREATE TABLE staff (name text, salary int UNIQUE, monthly int GENERATED ALWAYS AS (salary / 12) STORED)",
			"COMMENT ON COLUMN staff.name IS 'salary는 비공개'", "CREATE TABLE mirror () INHERITS (numbers)", "CREATE VIEW whole AS SELECT to_json(s) FROM staff s"},
		"mysql": {`CREATE TABLE staff (name TEXT COMMENT 'see also salary', salary INT UNIQUE, monthly INT AS (salary / 12),
			twice CHAR(40) AS (concat('it''s ', salary, 'x')))`},
		"clickhouse": {"CREATE TABLE staff (name String COMMENT 'see also salary', salary Int32, monthly ALIAS salary / 12) ENGINE = Memory",
			"CREATE TABLE mirror (n Int32) ENGINE = Merge(currentDatabase(), 'numbers')"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		f.exec(t, tables[f.engine]...)
		if f.Warehouse != nil { // no column is generated there
			f.exec(t, "CREATE TABLE staff AS SELECT name, salary FROM customers WHERE id < 0")
		}
		f.exec(t, "CREATE VIEW pay AS SELECT salary AS amount FROM staff", "CREATE VIEW pay_again AS SELECT amount FROM pay",
			"CREATE VIEW counted AS SELECT count(*) AS tally FROM numbers", "CREATE VIEW names AS SELECT name FROM staff")
		if !f.keyless() {
			f.exec(t, "CREATE TABLE bands (label CHAR(9), copied INT, FOREIGN KEY (copied) REFERENCES staff (salary))")
		}
		db := f.open(t, database.Config{Hide: []string{"staff.salary", "customers.salary", "numbers"}})
		if f.engine == "mysql" {
			wantNone(t, "the schema", schemaOf(t, db).Describe(), "CREATE VIEW")
			wantText(t, asJSON(db.Remarks()), "SHOW VIEW")
			f.exec(t, "GRANT SHOW VIEW ON "+f.name+".* TO "+f.name)
		}
		text := f.folded(schemaOf(t, db).Describe())
		wantNone(t, "the schema", text, "salary", "monthly", "twice", "amount", "tally", "mirror", "whole", "copied")
		if wantText(t, asJSON(db.Remarks()), "pay_again"); f.Warehouse == nil {
			wantText(t, asJSON(db.Remarks()), "staff.monthly")
		}
		wantRows(t, db, "SELECT count(*) FROM names", "[[0]]")
		for _, query := range []string{
			"SELECT monthly FROM staff", "SELECT * FROM pay_again", "SELECT * FROM counted", "SELECT * FROM mirror", "SELECT copied FROM bands",
		} {
			wantError(t, db, query, "")
		}
	})
}

func TestWhatATriggerCopiesAndAChildInheritsIsHidden(t *testing.T) {
	t.Parallel()
	const tables = "CREATE TABLE raises (before_raise INT); CREATE TABLE moves (town TEXT)"
	lite, pg := newSQLite(t), newPostgres(t)
	lite.exec(t, tables, "CREATE TRIGGER a AFTER UPDATE ON customers BEGIN INSERT INTO raises VALUES (old.salary); END",
		"CREATE TRIGGER b AFTER UPDATE ON customers BEGIN INSERT INTO moves VALUES (old.city); END")
	pg.exec(t, tables, "CREATE TABLE former () INHERITS (customers)",
		"CREATE FUNCTION a() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO raises SELECT length(to_json(OLD)::text); RETURN NEW; END'",
		"CREATE FUNCTION b() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO moves VALUES (OLD.city); RETURN NEW; END'",
		"CREATE TRIGGER a AFTER UPDATE ON customers EXECUTE FUNCTION a()", "CREATE TRIGGER b AFTER UPDATE ON customers EXECUTE FUNCTION b()")
	for _, f := range []*fixture{lite, pg} {
		db := f.open(t, database.Config{Hide: []string{"customers.salary"}})
		wantNone(t, "the schema", schemaOf(t, db).Describe(), "raises", "salary")
		wantError(t, db, "SELECT * FROM raises", "not available")
		wantRows(t, db, "SELECT count(*) FROM customers WHERE city NOT IN (SELECT town FROM moves)", "[[3]]")
	}
}

func TestUnapprovedValuesStayIn(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{})
		wantText(t, schemaOf(t, db).Describe(), "Ada")
		db.RequireApproval()
		if db.Cached() != nil || db.ShowsValues() {
			t.Error("the schema with examples is still offered")
		}
		wantNone(t, "the schema", schemaOf(t, db).Describe(), "Ada")
		const query = "SELECT name FROM customers WHERE id = 1"
		approved := database.Approved(t.Context(), query)
		_, plain := db.Query(t.Context(), query)
		_, other := db.Query(approved, "SELECT city FROM customers")
		_, found := db.FindValues(approved, "customers", "name", "")
		for _, err := range []error{plain, other, found} {
			if !errors.Is(err, database.ErrNeedsApproval) {
				t.Errorf("error = %v, want ErrNeedsApproval", err)
			}
		}
		if result, err := db.Query(approved, query); err != nil || asJSON(result.Rows) != `[["Ada"]]` {
			t.Errorf("the approved query gave %v, %v", result.Rows, err)
		}
	})
}

func TestTheLoadReportQuotesNothingHidden(t *testing.T) {
	t.Parallel()
	book := excelize.NewFile()
	numbers := func(title, odd string) [][]any {
		rows := [][]any{{title}, {}, {"name", "salary", "age"}}
		for i := range 30 {
			rows = append(rows, []any{fmt.Sprint("p", i), 1000 + i, 20 + i})
		}
		return append(rows, []any{"q", odd + "-pay", odd + "-age"})
	}
	stacked := slices.Concat(numbers("layoff-title", "layoff"), [][]any{{}, {}}, numbers("layoff-more", "layoff"))
	for name, rows := range map[string][][]any{"Staff": numbers("staff-title", "odd"), "Layoffs": stacked, "Merger": {{"soon"}}} {
		_, err := book.NewSheet(name)
		must(t, err)
		for i, row := range rows {
			must(t, book.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
	}
	path := filepath.Join(t.TempDir(), "hr.xlsx")
	must(t, book.SaveAs(path))
	report := func(db *database.DB) string { return schemaOf(t, db).Describe() + db.Report().String() }

	wantText(t, report(open(t, database.Config{URL: path})), "staff-title", "odd-pay", "odd-age", "layoff-title", "layoffs_2", "Merger")
	hiding := report(open(t, database.Config{URL: path, Hide: []string{"layoffs", "staff.salary"}}))
	wantText(t, hiding, "odd-age")
	wantNone(t, "the report", strings.ToLower(hiding), "staff-title", "odd-pay", "salary", "layoff", "merger")
	guarded := open(t, database.Config{URL: path})
	guarded.RequireApproval()
	wantNone(t, "the report", report(guarded), "-title", "-pay", "-age", "Merger")
}
