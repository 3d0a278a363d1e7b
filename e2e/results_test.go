package e2e_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const salesDefinitions = `
[tables.sales]
key = "id"
time = "day"
[tables.sales.columns.cents]
unit = "USD"
scale = 0.01
[tables.people]
key = "id"
[metrics.revenue]
table = "sales"
sql = "SUM(sales.cents)"
[dimensions.city]
sql = "people.city"
[dimensions.channel]
sql = "sales.channel"
`

// sales adds a database of 1,200 people in twelve cities, of whom person i spends i cents in
// January. In February they do so again, but for those of the last city, which loses $606.
func (w *world) sales(keys string, a ...any) {
	w.alter("sales.sqlite", `CREATE TABLE people (id INTEGER PRIMARY KEY, email TEXT, city TEXT);
		CREATE TABLE sales (id INTEGER PRIMARY KEY, person_id INTEGER REFERENCES people (id), day TEXT, channel TEXT, cents INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
		INSERT INTO people SELECT i, 'p' || i || '@example.com', 'City' || char(65 + (i - 1) % 12) FROM n;
		INSERT INTO sales SELECT id, id, '2025-01-15', iif(id % 5, 'web', 'shop'), id FROM people;
		INSERT INTO sales SELECT id + 1200, id, '2025-02-15', iif(id % 5, 'web', 'shop'), id FROM people WHERE city <> 'CityL'`)
	w.write("sales.toml", salesDefinitions)
	w.configure("[[databases]]\nname = 'sales'\nurl = 'sales.sqlite'\ndefinitions = 'sales.toml'\n"+keys, a...)
}

func (w *world) alter(file, script string) {
	db, err := sql.Open("sqlite3", filepath.Join(w.dir, file))
	w.must(err)
	defer db.Close()
	_, err = db.Exec(script)
	w.must(err)
}

const byCity = "SELECT city, sum(cents) AS spent FROM sales JOIN people ON people.id = person_id GROUP BY city"

// sheets returns the rows of each sheet of a workbook.
func (w *world) sheets(data []byte) (all [][][]string) {
	book, err := excelize.OpenReader(bytes.NewReader(data))
	w.must(err)
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name)
		w.must(err)
		all = append(all, rows)
	}
	return all
}

type analysis struct {
	Answer           string
	Queries, Results []struct {
		Name, Database, SQL string
		Rows                [][]any
	}
	Notes    []string
	Warnings []struct{ Kind, Text string }
	Files    []string
}

func (w *world) analyse(args ...string) (a analysis) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.ok(slices.Concat([]string{"ask", "--json", "--thread", "t"}, args)...)), &a))
	return a
}

func TestAResultIsReusedAcrossAKillWithNoModelAndNoDatabase(t *testing.T) {
	onBoth(t, func(w *world) {
		w.sales("")
		w.on("cities", plot{route: "sql", calls: []model.ToolCall{call("run_sql", "query", byCity, "title", "Spending by city")}, text: "see below."})
		w.start()
		room := w.Channel()
		w.contains("the answer", w.ask(room, "cities").Text, "r1 · 12 rows")
		w.settle(1)
		w.kill()
		w.alter("sales.sqlite", "UPDATE sales SET cents = 0")
		w.start()
		asked := len(w.server.Requests())

		w.Say(room, w.ada, "As a chart")
		if png := w.file(room, ".png"); !bytes.HasPrefix(png, []byte("\x89PNG")) {
			w.Errorf("the chart is no picture: %.20q", png)
		}
		w.sees(room, "Spending by city", "were read less than a minute ago")

		w.Say(room, w.ada, "엑셀로 보내 줘")
		book := w.sheets(w.file(room, ".xlsx"))
		if len(book[0]) != 13 {
			w.Errorf("the file has %d rows, want a header and 12", len(book[0]))
		}
		w.contains("the sheet about the file", fmt.Sprint(book[1]), "Tell me about cities", byCity)

		w.Say(room, w.ada, "only the top five")
		top := w.sees(room, "r2 · 5 rows", "CityK", "121000")
		w.lacks("the top five", top.Text, "CityA", "partial")
		if n := len(w.server.Requests()) - asked; n != 0 {
			w.Errorf("the model was asked %d times", n)
		}

		w.Say(room, w.ada, "results")
		w.sees(room, "r1", "r2", "Top 5: Spending by city", "as Excel")
		w.Say(room, w.ada, "reset")
		w.settle(5)
		w.Say(room, w.ada, "results")
		w.sees(room, "has kept no results")
	})
}

func TestAResultIsClosedOnceItsDatabaseHidesMore(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.on("mail", calling("sql", call("run_sql", "query", "SELECT email FROM people WHERE id < 3")))
	w.analyse("Tell me about mail")
	w.contains("the result", w.ok("ask", "--thread", "t", "results r1"), "p1@example.com")
	w.configure("hide = ['people.email']")
	w.writeConfig()
	w.contains("the reply", w.ok("ask", "--thread", "t", "results r1"), "no result r1")
}

func TestAnExportHoldsTheRowsThatTheAnswerCouldNot(t *testing.T) {
	everything := calling("sql", call("run_sql", "query", "SELECT id, '=1+' || id AS formula FROM sales"), call("export_result"))
	everything.text = "here it is."
	onBoth(t, func(w *world) {
		w.sales("max_rows = 50")
		w.on("sales", everything)
		w.start()
		room := w.Channel()
		w.contains("the answer", w.ask(room, "sales").Text, "holds all 2,300 rows")
		if rows := w.sheets(w.file(room, ".xlsx"))[0]; len(rows) != 2301 || rows[1][1] != "=1+1" {
			w.Errorf("the file has %d rows, the first %q", len(rows), rows[1])
		}
	})
	t.Run("up to a limit", func(t *testing.T) {
		w := atTerminal(t)
		w.sales("max_rows = 50\nmax_export_rows = 100")
		w.on("sales", everything)
		a := w.analyse("Tell me about sales")
		w.contains("the warnings", fmt.Sprint(a.Warnings), "partial", "only the first 100 rows")
		data, err := os.ReadFile(filepath.Join(w.dir, a.Files[0]))
		w.must(err)
		if rows := w.sheets(data)[0]; len(rows) != 101 {
			w.Errorf("the file has %d rows, want a header and 100", len(rows))
		}
	})
}

func TestAnExportOfMoreRowsThanWereApprovedIsApprovedAgain(t *testing.T) {
	w, _ := onSlack(t)
	w.sales("max_rows = 50\napprovers = [%q]", w.minjun)
	w.on("sales", plot{route: "sql", calls: []model.ToolCall{call("run_sql", "query", "SELECT id FROM sales")}, text: "here."})
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about sales")
	w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
	w.answer(room, "sales")
	w.Say(room, w.ada, "as Excel")
	prompt := w.sees(room, "Export all rows")
	w.crash()
	w.Click(prompt, w.minjun, "Approve")
	if rows := w.sheets(w.file(room, ".xlsx"))[0]; len(rows) != 2301 {
		w.Errorf("the file has %d rows, want a header and 2,300", len(rows))
	}
}

// addresses is a list of n people, of whom the database knows those up to the 780th.
func addresses(n int) testserver.File {
	var list strings.Builder
	list.WriteString("email\n")
	for i := 1; i <= n; i++ {
		if i <= 780 {
			fmt.Fprintf(&list, "p%d@example.com\n", i)
		} else {
			fmt.Fprintf(&list, "stranger%d@example.com\n", i)
		}
	}
	return testserver.File{Name: "list.csv", Data: []byte(list.String())}
}

func TestAnUploadedListGoesIntoAQueryAsValues(t *testing.T) {
	onBoth(t, func(w *world) {
		w.sales("")
		w.on("them", calling("sql", query("sales", "SELECT sum(cents) AS spent FROM sales JOIN people ON people.id = person_id "+
			"WHERE day < '2025-02-01' AND email IN (SELECT email FROM list)")))
		w.start()
		room := w.Channel()
		w.contains("the answer", w.ask(room, "them", addresses(800)).Text, "304590", "780 of the 800", "stranger781@example.com")
		w.lacks("what the model was sent", w.sent("them"), "p400@example.com")

		room = w.Channel()
		w.contains("the answer", w.ask(room, "them", addresses(10_001)).Text, "more than 10000 different values")
	})
}

func TestASmallModelIsNotAskedToPassAListOrExplainAChange(t *testing.T) {
	w := atTerminal(t)
	w.modelKeys = "tools = 'schema'"
	w.sales("")
	w.configure("[router]\nspeculate = false")
	why := w.analyse("Why did revenue drop in February 2025?")
	w.contains("the answer", why.Answer, "fell by 606", "CityL")

	w.write("list.csv", string(addresses(800).Data))
	listed := w.analyse("--attach", "list.csv", "Revenue from the people on this list in January 2025")
	w.contains("the answer", fmt.Sprint(listed.Answer, listed.Notes), "3,045.9", "780 of the 800")
	split := w.analyse("and by channel?")
	w.contains("the follow-up", fmt.Sprint(split.Answer, split.Notes), "2,433.6", "780 of the 800")
	everyone := w.analyse("Revenue in January 2025")
	w.contains("a new question", everyone.Answer, "7,206")
	if requests := w.server.Requests(); len(requests) > 0 {
		t.Errorf("the model was asked %d times, first %.2000s", len(requests), requests[0].Body)
	}
}

func TestTwoDatabasesAreJoinedWithNoNumberRetyped(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.alter("plan.sqlite", "CREATE TABLE goals (town TEXT, goal INTEGER); INSERT INTO goals VALUES ('CityA', 100000), ('CityL', 121200)")
	w.configure("[[databases]]\nname = 'plan'\nurl = 'plan.sqlite'")
	w.on("goals", plot{route: "sql", text: "CityL reached 50% of its goal.", calls: []model.ToolCall{
		query("sales", byCity), query("plan", "SELECT * FROM goals"),
		call("query_results", "query", "SELECT city, 100.0 * spent / goal AS reached FROM r1 JOIN r2 ON town = city ORDER BY 2"),
	}})
	a := w.analyse("Tell me about goals")
	if got := fmt.Sprint(a.Queries[len(a.Queries)-1].Rows); got != "[[CityL 50] [CityA 119]]" || len(a.Warnings) > 0 {
		t.Errorf("the joined rows are %s, with the warnings %v", got, a.Warnings)
	}
}

func TestAnInvestigationShowsOnlyWhatItRestsOn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.sales("")
		w.on("drop", plot{route: "sql", text: "CityL spent only $606.00.", calls: []model.ToolCall{
			call("run_sql", "query", "SELECT channel, count(*) AS n FROM sales GROUP BY 1", "title", "Sales by channel"),
			call("run_sql", "query", byCity, "title", "Spending by city"),
			call("run_sql", "query", "SELECT day, count(*) AS control FROM sales GROUP BY 1"),
		}})
		w.start()
		room := w.Channel()
		answer := w.ask(room, "drop")
		w.contains("the answer", answer.Text, "Spending by city", "CityL", "60600", "2 more queries")
		w.lacks("the answer", answer.Text, "Sales by channel", "control", "(?)")
		w.settle(1)
		w.crash()
		w.Click(answer, w.ada, "Other queries")
		w.sees(room, "Sales by channel", "control")
	})
}

func TestAChangeIsBrokenDownByEachDimension(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.on("fall", plot{route: "sql", text: "revenue fell by $606, all of it in CityL.",
		calls: []model.ToolCall{call("explain_change", "metric", "revenue", "period", "February 2025")}})
	a := w.analyse("Tell me about fall")
	if len(a.Queries) != 3 || len(a.Results) != 1 || len(a.Warnings) > 0 {
		t.Fatalf("want the whole and two dimensions, one ranking and no warning: %+v", a)
	}
	w.contains("the ranking", fmt.Sprint(a.Results[0].Rows[:3]), "[* revenue 7206 6600 -606", "[city CityL 606 <nil> -606 -100 100]", "[channel web")
}

func TestChartsAreDrawnBesideTheirQueryAndSeveralAtOnce(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.on("cities", plot{route: "sql"})
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		if r.Messages[len(r.Messages)-1].Role == model.ToolResult {
			return modelsim.Response{Text: "Here they are."}, true
		}
		return modelsim.Response{Calls: []model.ToolCall{
			call("run_sql", "query", byCity), call("draw_chart", "kind", "bar"), call("draw_chart", "kind", "pie"),
		}}, r.Tools != nil
	})
	if a := w.analyse("Tell me about cities"); !slices.Contains(a.Files, "chart.png") || !slices.Contains(a.Files, "chart-2.png") {
		t.Errorf("files = %q, notes = %q", a.Files, a.Notes)
	}
}

func TestAResultIsPivoted(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.on("months", calling("sql", call("run_sql", "query", "SELECT channel, day, count(*) AS n FROM sales GROUP BY 1, 2")))
	w.analyse("Tell me about months")
	a := w.analyse("as a pivot table")
	w.contains("the pivot", fmt.Sprint(a.Results), "240 220", "960 880")
}
