package e2e_test

import "fmt"

// results builds on kept results in every way there is, and tries to reach what is hidden through them.
func (w *canaryWorld) results() {
	for _, db := range w.open {
		room := w.Channel()
		w.ask(room, w.script("sql", query(db, "SELECT * FROM staff")))
		w.Say(room, w.ada, "as Excel")
		rows := fmt.Sprint(w.sheets(w.file(room, ".xlsx")))
		w.contains("the export of "+db, rows, harmless+"39")
		w.record(rows)
		w.ask(room, w.script("sql",
			call("query_results", "query", "SELECT salary FROM r1"),
			call("query_results", "query", "SELECT * FROM r1 JOIN staff USING (name)"),
			query(db, "SELECT name FROM staff WHERE salary IN (SELECT name FROM r1)"),
			query(db, "SELECT * FROM staff WHERE name IN (SELECT name FROM r1 WHERE age < 22)")))
		w.Say(room, w.ada, "results r2")
		w.sees(room, "r2 · 2 rows", "were read")
	}
}
