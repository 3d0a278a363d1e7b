package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

// canaryFeatures each drive one feature against the sources of canarySources. A
// feature that reads a source or shows anything of one belongs in this list.
var canaryFeatures = []func(*canaryWorld){
	(*canaryWorld).questions,
	(*canaryWorld).repairs,
	(*canaryWorld).lookups,
	(*canaryWorld).definitions,
	(*canaryWorld).results,
	(*canaryWorld).shutAndClosed,
	(*canaryWorld).approvals,
	(*canaryWorld).reviews,
	(*canaryWorld).examples,
	(*canaryWorld).reports,
	(*canaryWorld).plans,
	(*canaryWorld).summaries,
	(*canaryWorld).schedules,
	(*canaryWorld).surroundings,
	(*canaryWorld).alertsAndPins,
	(*canaryWorld).corrections,
}

// A canaryWorld is a world with canaries in all that is hidden, unapproved or closed.
type canaryWorld struct {
	*world
	open          []string // the databases that answer without approval
	support, desk *place   // a reviewed channel, and where its drafts go
	complaints    *place   // the feedback channel
	asked         int

	postsMu sync.Mutex
	posts   []string // the body of every write to the platform, drafts and files included
}

func TestNoCanaryGetsOut(t *testing.T) {
	onBoth(t, func(base *world) {
		w := &canaryWorld{world: base, support: base.Channel(), desk: base.Channel(), complaints: base.Channel()}
		for _, plant := range canarySources {
			plant(w)
		}
		w.configure("[[channels]]\nid = %q\nreviewers = [%q]\nreview_channel = %q", w.support.Channel, w.minjun, w.desk.Channel)
		w.configure("[bot]\nfeedback_channel = %q", w.complaints.Channel)
		w.configure("[limits]\nquestions_per_user_per_minute = 0")
		w.SetFault(func(body string) testserver.Fault {
			w.record(body)
			return testserver.Fault{}
		})
		w.ok("index")
		w.start()
		for _, drive := range canaryFeatures {
			drive(w)
		}
		w.stop()
		w.search()
	})
}

func (w *canaryWorld) record(post string) {
	w.postsMu.Lock()
	defer w.postsMu.Unlock()
	w.posts = append(w.posts, post)
}

// search looks for canaries in everything that left the bot, or that it stored about conversations.
func (w *canaryWorld) search() {
	var requests strings.Builder
	for _, r := range w.server.Requests() {
		requests.WriteString(r.Body)
	}
	traces := w.ok("trace")
	for _, id := range regexp.MustCompile(`(?m)^\s*(\d+)\s`).FindAllStringSubmatch(traces, -1) {
		traces += w.ok("trace", id[1])
	}
	memory, err := os.ReadFile(filepath.Join(w.dir, w.memory))
	w.must(err)
	// Each text must hold something that may come out, or it is not the text it is taken for.
	for _, out := range []struct{ what, text, control string }{
		{"the posts", strings.Join(w.posts, "\n"), harmless},
		{"the model's requests", requests.String(), harmless},
		{"the export", w.ok("export"), "FROM staff"},
		{"the memory", string(memory), "FROM staff"},
		{"the traces", traces, "run_sql"},
		{"the approvals", w.ok("approvals"), "FROM staff"},
	} {
		if !strings.Contains(out.text, out.control) {
			w.Errorf("%s: %q is missing", out.what, out.control)
		}
		w.without(out.what, out.text, canary, undercover)
	}

	doctor, doctorLog, _ := w.cli("", "doctor")
	w.contains("doctor", doctor, "FAIL  database renamed", "undercover_typo")
	w.without("the operator's output", doctor+doctorLog+w.bot.Log(), canary)
}

func (w *canaryWorld) without(what, text string, words ...string) {
	text = strings.ToLower(text)
	for _, word := range words {
		if at := strings.Index(text, word); at >= 0 {
			w.Errorf("%s got out in %s: %q", word, what, text[max(at-200, 0):min(at+100, len(text))])
		}
	}
}

func query(database, sql string) model.ToolCall {
	return call("run_sql", "database", database, "query", sql)
}

// script has the model make these calls, and returns the word that sets it off.
func (w *canaryWorld) script(route string, calls ...model.ToolCall) string {
	w.asked++
	word := fmt.Sprintf("matter%dx", w.asked)
	w.on(word, plot{route: route, calls: calls, text: "that is all."})
	return word
}

// try asks in a new channel, and returns the answer with all that the model was sent for it.
func (w *canaryWorld) try(calls ...model.ToolCall) (answer message, sent string) {
	w.Helper()
	room, word := w.Channel(), w.script("sql", calls...)
	answer = w.ask(room, word)
	return answer, w.sent(word)
}

func (w *canaryWorld) questions() {
	for _, db := range w.open {
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about "+w.script("sql", query(db, "SELECT team, count(*) AS n FROM staff WHERE team <> 'North' GROUP BY team"),
			call("draw_chart", "kind", "bar", "x", "team", "y", []string{"n"}), query(db, "SELECT * FROM staff")))
		var files []testserver.File
		w.until("the chart and the CSV file of "+db+" are posted", func() bool {
			files = nil
			for _, m := range w.Replies(room) {
				files = append(files, m.Files...)
			}
			return slices.ContainsFunc(files, func(f testserver.File) bool { return strings.HasSuffix(f.Name, ".png") }) &&
				slices.ContainsFunc(files, func(f testserver.File) bool { return strings.Contains(string(f.Data), harmless+"39") })
		})
		for _, file := range files {
			w.record(string(file.Data))
		}
	}
}

func (w *canaryWorld) repairs() {
	for _, db := range w.open {
		for _, statements := range [][]string{
			{"SELECT name, salary FROM staff", "SELECT salar, bonus FROM staff", "SELECT * FROM layoffs", "SELECT shouted FROM staff"},
			{"SELECT * FROM pay", "SELECT * FROM leaving", "SELECT CAST(s AS text) FROM staff s", "SELECT name FROM staff WHERE salary = 'x'"},
			{"SELECT * FROM sqlite_master", "SELECT * FROM pg_stats", "EXPLAIN SELECT count(*) FROM staff", "SELECT * FROM plans_2"},
		} {
			var calls []model.ToolCall
			for _, statement := range statements {
				calls = append(calls, query(db, statement))
			}
			w.try(calls...)
		}
	}
}

func (w *canaryWorld) lookups() {
	for _, db := range w.open {
		find := func(table, column string) model.ToolCall {
			return call("find_values", "database", db, "table", table, "column", column, "text", "")
		}
		_, sent := w.try(find("staff", "salary"), find("staff", "none"), find("pay", "amount"), find("staff", "name"))
		w.contains("the lookups in "+db, sent, "Some stored values")
	}
	w.ask(w.Channel(), w.script("search", call("search_documents", "query", "staff salary")))
}

func (w *canaryWorld) definitions() {
	measure := func(metric, by string) model.ToolCall {
		return call("query_metrics", "database", "hr", "metrics", []string{metric}, "by", []string{by})
	}
	answer, _ := w.try(measure("payroll", "team"), measure("headcount", "band"), measure("headcount", "team"))
	w.contains("the answer from a metric", answer.Text, "headcount", "South")
}

func (w *canaryWorld) shutAndClosed() {
	answer, _ := w.try(call("find_values", "database", "renamed", "table", "staff", "column", "name", "text", ""),
		query("closed", "SELECT 1"), query("renamed", "SELECT * FROM staff"))
	w.contains("the answer", answer.Text, "renamed is unavailable")
}

func (w *canaryWorld) approvals() {
	w.try(call("find_values", "database", "vault", "table", "staff", "column", "name", "text", ""))
	for verdict, sql := range map[string]string{"Reject": "SELECT * FROM staff", "Approve": "SELECT max(age) * 1000 AS top FROM staff WHERE team = 'North'"} {
		room, word := w.Channel(), w.script("sql", query("vault", sql))
		w.Say(room, w.ada, "Tell me about "+word)
		w.Click(w.sees(room, "Approval needed"), w.minjun, verdict)
		if answer := w.answer(room, word); verdict == "Approve" {
			w.contains("the approved answer", answer.Text, "59")
		}
	}
}

func (w *canaryWorld) reviews() {
	word := w.script("sql", query("book", "SELECT * FROM staff WHERE age < 22"))
	w.Say(w.support, w.ada, "Tell me about "+word)
	w.Click(w.sees(w.desk, "For review", word), w.minjun, "Send")
	w.answer(w.support, word)
}

func (w *canaryWorld) examples() {
	ask := func(sql string) (*place, string) {
		room, word := w.Channel(), w.script("sql", query("hr", sql))
		w.Say(room, w.ada, "Tell me about "+word+" among all the staff")
		return room, word
	}
	room, word := ask("SELECT * FROM staff WHERE age = 33")
	w.Click(w.answer(room, word), w.minjun, "👍")
	w.sees(room, "verified example")
	room, word = ask("SELECT count(*) FROM staff")
	w.answer(room, word)
	w.contains("the next request", w.sent(word), "age = 33")
}

func (w *canaryWorld) plans() {
	step := `{"expert":"sql","question":"Tell me about %s","needs":[]}`
	plan := fmt.Sprintf(`{"steps":[`+step+","+step+`]}`,
		w.script("sql", query("hr", "SELECT * FROM staff WHERE age < 22")), w.script("sql", query("renamed", "SELECT * FROM staff")))
	word := w.script("plan")
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		if strings.Contains(r.System, "Experts have worked on parts") {
			return modelsim.Response{Text: "Re " + word + ": done."}, true
		}
		return modelsim.Response{Text: plan}, strings.Contains(string(r.Schema), "steps")
	})
	defer w.intercept(nil)
	w.contains("the report", w.ask(w.Channel(), word).Text, "plan expert", "age < 22")
}

func (w *canaryWorld) summaries() {
	room := w.Channel()
	w.Chat(room, w.ada, "What do the staff earn?")
	w.ask(room, w.script("sql", query("book", "SELECT * FROM staff WHERE age < 22")))
	whole := &place{Channel: room.Channel}
	w.slash(whole, w.ada, "summarize day")
	w.sees(whole, "summarize expert")
}

func (w *canaryWorld) schedules() {
	room, word := w.Channel(), w.script("sql", query("book", "SELECT * FROM staff WHERE age < 22"))
	create := w.script("general", call("schedule", "action", "create", "question", "Tell me about "+word, "cron", "0 9 * * 1"))
	w.ask(room, create)
	db := w.openMemory()
	defer db.Close()
	_, err := db.Exec(`UPDATE items SET due = ? WHERE kind = 'schedule'`, time.Now().UnixMicro())
	w.must(err)
	w.sees(&place{Channel: room.Channel}, "Re "+word, harmless+"1", "· schedule")
}
