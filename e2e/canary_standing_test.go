package e2e_test

import (
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func (w *canaryWorld) alertsAndPins() {
	room := w.Channel()
	whole := &place{Channel: room.Channel}
	w.ask(room, w.script("sql", query("hr", "SELECT * FROM staff WHERE age < 22")))
	w.Say(room, w.ada, "Send this every Monday")
	w.Click(w.sees(room, "Shall I pin"), w.ada, "Pin it")
	w.sees(room, "a pinned report:")

	watch := func(database, sql string) {
		w.Say(room, w.ada, "Alert me when the talk to me about "+w.script("sql", query(database, sql))+" goes above 1")
	}
	watch("hr", "SELECT name, age FROM staff WHERE age < 22")
	w.Click(w.sees(room, "Shall I set this alert"), w.ada, "Set the alert")
	w.sees(room, "an alert:")
	watch("hr", "SELECT max(salary) FROM staff")
	w.sees(room, "no query ran")
	watch("vault", "SELECT name, age FROM staff")
	w.Click(w.sees(room, "Approval needed"), w.minjun, "Reject")
	w.until("the rejected alert has ended", func() bool { return len(w.showing(room, "no query ran")) == 2 })

	w.runSchedules()
	w.sees(whole, "🔔", harmless+"1")
	w.until("the report is posted", func() bool { return len(w.showing(whole, "· schedule", "SELECT * FROM staff")) > 0 })
}

func (w *canaryWorld) corrections() {
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		filter := "staff.salary = ''"
		if strings.Contains(r.Body, "the young") {
			filter = "staff.age > 29"
		}
		const draft = `{"metrics":[{"name":"headcount","table":"","sql":"","filter":%q,"time":"","formula":""}]}`
		return modelsim.Response{Text: fmt.Sprintf(draft, filter)}, strings.Contains(string(r.Schema), "formula")
	})
	defer w.intercept(nil)
	room := w.Channel()
	w.Say(room, w.ada, "Remember that headcount excludes the unpaid")
	w.sees(room, "could not write a definition")
	w.Say(room, w.ada, "Remember that headcount excludes the young")
	w.Click(w.sees(room, "proposed definition", "40", "30"), w.minjun, "Approve")
	w.sees(room, "accepted it")
	w.slash(room, w.ada, "definitions")
	w.sees(&place{Channel: room.Channel}, "of headcount in hr")
}
