package e2e_test

import "strings"

// reports gives a thumbs down to answers from every open database and to an approved one, and searches all that the operator can print.
func (w *canaryWorld) reports() {
	complain := func(room *place, answer message) {
		w.until("the answer is remembered", func() bool { return w.count(`SELECT count(*) FROM inbox WHERE outcome = ''`) == 0 })
		w.Click(answer, w.ada, "👎")
		w.Click(w.sees(room, "What was wrong?"), w.ada, "Hard to follow")
		w.sees(room, "Noted")
	}
	for _, db := range w.open {
		room, word := w.Channel(), w.script("sql", query(db, "SELECT salary FROM staff"), query(db, "SELECT * FROM staff"))
		complain(room, w.ask(room, word))
		w.sees(w.complaints, word, "Hard to follow")
	}
	room, word := w.Channel(), w.script("sql", query("vault", "SELECT count(*) AS n FROM staff"))
	w.Say(room, w.ada, "Tell me about "+word)
	w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
	complain(room, w.answer(room, word))
	w.times(len(w.open), w.complaints, "👎")

	for _, command := range []string{"report", "report --format json", "report --format html", "export --user " + w.ada} {
		out := w.ok(strings.Fields(command)...)
		w.contains(command, out, word)
		w.without(command, out, canary, undercover)
	}
}
