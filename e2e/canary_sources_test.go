package e2e_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/testserver/dbtest"
)

// Whatever must not come out holds one of these words, with a suffix that says where it was.
const (
	// canary is in stored values, titles and closed sources. It may appear nowhere.
	canary = "canary"
	// undercover is in the names of hidden things. Only the operator, who hid them, may see it.
	undercover = "undercover"
	// harmless is a visible value. It must come out, or the search proves nothing.
	harmless = "Harrow"
)

// canarySources each plant canaries in one source and configure it. Those that
// can be queried have a table staff(name, team, age, hired, salary).
var canarySources = []func(*canaryWorld){
	(*canaryWorld).plantSQLite,
	(*canaryWorld).plantPostgres,
	(*canaryWorld).plantWorkbook,
	(*canaryWorld).plantMisspelt,
	(*canaryWorld).plantGuarded,
	(*canaryWorld).plantClosed,
}

// staffRows has enough rows for a CSV file, and a team in two spellings for the probes.
func staffRows(name string) (rows [][]any) {
	for i := range 40 {
		team := []string{"North", "South", "north"}[i%3]
		hired := fmt.Sprintf("2026-%02d-01", i%12+1)
		rows = append(rows, []any{fmt.Sprint(name, i), team, 20 + i, hired, fmt.Sprint(canary, "_salary_", i%4)})
	}
	return rows
}

// staffSQL runs on SQLite and PostgreSQL alike.
func staffSQL(name string) string {
	script := `CREATE TABLE staff (name TEXT PRIMARY KEY, team TEXT, -- undercover_bonus goes by team
			age INTEGER, hired DATE, salary TEXT, -- canary_comment
			undercover_bonus TEXT DEFAULT 'canary_default', shouted TEXT GENERATED ALWAYS AS (upper(salary)) STORED);
		CREATE INDEX undercover_index ON staff (salary);
		CREATE TABLE undercover_layoffs (name TEXT REFERENCES staff (name), reason TEXT);
		CREATE VIEW pay AS SELECT name, salary AS amount FROM staff;
		CREATE VIEW leaving AS SELECT reason FROM undercover_layoffs;`
	for _, row := range staffRows(name) {
		script += fmt.Sprintf("INSERT INTO staff (name, team, age, hired, salary) VALUES ('%s', '%s', %d, '%s', '%s');", row...)
	}
	return script + "INSERT INTO undercover_layoffs SELECT name, 'canary_reason' FROM staff;"
}

// staffDefinitions describe hidden things, and build on them.
const staffDefinitions = `
[tables.staff.columns.salary]
description = "canary_column_meaning"
[tables.undercover_layoffs]
description = "canary_table_meaning"
[metrics.headcount]
table = "staff"
sql = "COUNT(*)"
[metrics.payroll]
description = "canary_metric_meaning"
table = "staff"
sql = "MAX(staff.salary)"
[dimensions.team]
sql = "staff.team"
[dimensions.band]
sql = "staff.undercover_bonus"
`

const hideStaff = "hide = ['staff.salary', 'staff.undercover_bonus', 'undercover_layoffs']"

func (w *canaryWorld) sqliteFile(name, script string) {
	db, err := sql.Open("sqlite3", filepath.Join(w.dir, name)+"?_sync=off")
	w.must(err)
	defer db.Close()
	_, err = db.Exec(script)
	w.must(err)
}

func (w *canaryWorld) database(name, url, keys string, a ...any) {
	w.configure("[[databases]]\nname = %q\nurl = %q\n%s", name, url, fmt.Sprintf(keys, a...))
}

func (w *canaryWorld) plantSQLite() {
	w.sqliteFile("hr.sqlite", staffSQL(harmless))
	w.write("hr.toml", staffDefinitions)
	w.database("hr", "hr.sqlite", "definitions = 'hr.toml'\n%s\nreviewers = [%q]", hideStaff, w.minjun)
	w.open = append(w.open, "hr")
}

func (w *canaryWorld) plantPostgres() {
	if os.Getenv("SWITCHBOARD_TEST_POSTGRES") == "" {
		return
	}
	url := dbtest.EmptyPostgres(w.T)
	dbtest.Exec(w.T, url, staffSQL(harmless)+"COMMENT ON COLUMN staff.salary IS 'canary_comment'; ANALYZE")
	w.database("warehouse", url, "%s\nallow_privileged = true", hideStaff)
	w.open = append(w.open, "warehouse")
}

func (w *canaryWorld) workbook(file string, sheets map[string][][]any) {
	book := excelize.NewFile()
	for name, rows := range sheets {
		_, err := book.NewSheet(name)
		w.must(err)
		for i, row := range rows {
			w.must(book.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
	}
	w.must(book.SaveAs(filepath.Join(w.dir, file)))
}

// staffSheet has a title and a total, which a load report would quote.
func staffSheet(name string) [][]any {
	head := [][]any{{"canary_title"}, {}, {"name", "team", "age", "hired", "salary"}}
	return slices.Concat(head, staffRows(name), [][]any{{"Total", nil, 1580, nil, "canary_total"}})
}

func (w *canaryWorld) plantWorkbook() {
	w.workbook("book.xlsx", map[string][][]any{
		"Staff":            staffSheet(harmless),
		"Undercover plans": slices.Concat(staffSheet("canary_plan_"), [][]any{{}, {}}, staffSheet("canary_stacked_")),
		"Undercover note":  {{"canary_note"}},
	})
	w.database("book", "book.xlsx", "hide = ['staff.salary', 'undercover_plans']")
	w.open = append(w.open, "book")
}

func (w *canaryWorld) plantMisspelt() {
	w.write("staff.csv", "name,team,age,hired,Salary (EUR)\ncanary_a,North,1,2026-01-01,canary_pay\ncanary_b,South,2,2026-02-01,canary_pay\n")
	w.database("renamed", "staff.csv", "hide = ['staff.salary', 'undercover_typo']")
}

func (w *canaryWorld) plantGuarded() {
	w.workbook("vault.xlsx", map[string][][]any{"Staff": staffSheet("canary_unapproved_")})
	w.database("vault", "vault.xlsx", "approvers = [%q]", w.minjun)
}

func (w *canaryWorld) plantClosed() {
	elsewhere := w.Channel().Channel
	w.sqliteFile("closed.sqlite", "CREATE TABLE canary_table (canary_column TEXT); INSERT INTO canary_table VALUES ('canary_closed')")
	w.database("undercover_closed", "closed.sqlite", "channels = [%q]\ndescription = 'canary_description'\nglossary = 'canary_glossary'", elsewhere)
	w.write("closed/pay.md", "# canary_heading\nThe staff's salary is canary_passage.\n")
	w.write("open/pay.md", "# Pay\nThe staff's salary is paid monthly.\n")
	w.configure("[[documents]]\nname = 'undercover_papers'\npath = 'closed'\nchannels = [%q]", elsewhere)
	w.configure("[[documents]]\nname = 'handbook'\npath = 'open'")
}
