package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const onTheList = "SELECT id FROM people WHERE email IN (SELECT email FROM list)"

func (w *world) saved(name string) string {
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(data)
}

func TestAnExportComesFromItsOwnDatabase(t *testing.T) {
	w := atTerminal(t)
	for _, name := range []string{"east", "west"} {
		w.alter(name+".sqlite", fmt.Sprintf("CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('%s1'), ('%[1]s2'), ('%[1]s3')", name))
		w.configure("[[databases]]\nname = %q\nurl = '%[1]s.sqlite'\nmax_rows = 2", name)
	}
	w.on("both", calling("sql", query("east", "SELECT v FROM t"), query("west", "SELECT v FROM t"),
		call("export_result", "result", "r2", "format", "csv")))
	a := w.analyse("Tell me about both")
	file := w.saved(a.Files[len(a.Files)-1])
	w.contains("the file", file, "west3")
	w.lacks("the file", file, "east")
}

func TestAnExportThatCannotBeWholeSaysSo(t *testing.T) {
	t.Run("the query's own limit", func(t *testing.T) {
		w := atTerminal(t)
		w.sales("")
		w.on("some", calling("sql", call("run_sql", "query", "SELECT id FROM sales LIMIT 50")))
		a := w.analyse("Tell me about some as csv")
		w.contains("the warnings", fmt.Sprint(a.Warnings), "only the first 50 rows")
		w.lacks("the notes", fmt.Sprint(a.Notes), "holds all")
	})
	t.Run("a list that was replaced", func(t *testing.T) {
		w := atTerminal(t)
		w.sales("max_rows = 50")
		w.on("them", calling("sql", query("sales", onTheList)))
		w.write("list.csv", string(addresses(100).Data))
		w.analyse("--attach", "list.csv", "Tell me about them")
		w.contains("the notes", fmt.Sprint(w.analyse("r1 as csv").Notes), "holds all 100 rows")
		w.write("list.csv", string(addresses(2).Data))
		w.analyse("--attach", "list.csv", "Tell me about this")
		w.contains("the warnings", fmt.Sprint(w.analyse("r1 as csv").Warnings), "only the first 50 rows")
	})
}

func TestAnApprovalDoesNotCoverAListThatChanged(t *testing.T) {
	w, _ := onSlack(t)
	w.sales("approvers = [%q]", w.minjun)
	w.on("them", calling("sql", query("sales", "SELECT count(*) * 1001 AS n FROM people WHERE email IN (SELECT email FROM list)")))
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about them", addresses(2))
	prompt := w.sees(room, "Approval needed", "the 2 values")
	w.ask(room, "this", addresses(500))
	w.Click(prompt, w.minjun, "Approve")
	answer := w.answer(room, "them").Text
	w.contains("the answer", answer, "changed while it waited")
	w.lacks("the answer", answer, "500500")
}

func TestAQueryOnAListIsNeitherAnExampleNorPinned(t *testing.T) {
	w, _ := onSlack(t)
	w.sales("reviewers = [%q]", w.ada)
	w.on("them", calling("sql", query("sales", strings.Replace(onTheList, "id", "count(*) AS n", 1))))
	w.start()
	room := w.Channel()
	w.Click(w.ask(room, "them", addresses(5)), w.ada, "👍")
	w.Say(room, w.ada, "Alert me when this exceeds 9")
	w.sees(room, "comes from an upload")
	w.sees(room, "did not save this as an example")
	if n := w.count(`SELECT count(*) FROM items WHERE kind IN ('example', 'schedule')`); n > 0 {
		t.Errorf("%d examples or schedules are stored", n)
	}
}

func TestAnAlertIsNotSetOnRowsThatALimitCut(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.on("cities", calling("sql", call("run_sql", "query", byCity+" LIMIT 3")))
	w.analyse("Tell me about cities")
	w.contains("the reply", w.ok("ask", "--thread", "t", "Alert me when this falls below $5"), "some would go untested")
}

func TestAResultIsClosedOnceItsDatabaseIsRenamed(t *testing.T) {
	w := atTerminal(t)
	w.sales("")
	w.on("mail", calling("sql", call("run_sql", "query", "SELECT email FROM people WHERE id < 3")))
	w.analyse("Tell me about mail")
	w.sections = strings.Replace(w.sections, "name = 'sales'", "name = 'trade'", 1)
	w.writeConfig()
	w.contains("the reply", w.ok("ask", "--thread", "t", "results r1"), "no result r1")
}
