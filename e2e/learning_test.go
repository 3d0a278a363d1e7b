package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

const correction = "No, revenue excludes refunds; remember that"

// figure asks in a new channel, and returns the answer.
func (w *world) figure(question string) string {
	w.Helper()
	room := w.Channel()
	w.Say(room, w.ada, question)
	return w.sees(room, "SUM(").Text
}

func TestACorrectionHoldsOnceAReviewerAcceptsIt(t *testing.T) {
	onBoth(t, func(w *world) {
		w.company("reviewers = [%q]", w.minjun)
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Revenue last week")
		w.sees(room, "24,500")
		w.Say(room, w.ada, correction)
		proposal := w.sees(room, "proposed definition", "24,500 USD", "23,800 USD", "keep their figures")
		w.idle()
		w.crash()
		w.Click(proposal, w.ada, "Approve")
		w.sees(room, "Only those named")
		w.contains("the answer before", w.figure("Revenue yesterday"), "3,500")

		w.Click(proposal, w.minjun, "Approve")
		w.sees(room, "민준 accepted it")
		w.contains("the answer after", w.figure("Revenue yesterday"), "3,400", "revenue excludes refunds")
		w.slash(room, w.ada, "reset")
		w.idle()
		w.crash()
		w.contains("the answer in Korean", w.figure("어제 매출"), "3,400")
		w.contains("a metric that is built on it", w.figure("Net revenue yesterday"), "3,400")
		w.Say(room, w.ada, correction)
		w.sees(room, "already takes that into account")

		whole := &place{Channel: room.Channel}
		id := w.count(`SELECT CAST(id AS INTEGER) FROM items WHERE kind = 'definition' AND CAST(value AS TEXT) LIKE '%"asker":"` + w.ada + `"%'`)
		w.slash(whole, w.ada, "definitions")
		w.sees(whole, fmt.Sprint("Definition ", id, ", of revenue"), "Accepted on")
		w.slash(whole, w.ada, fmt.Sprint("undefine ", id))
		w.sees(whole, "Only one of the database's reviewers")
		w.slash(whole, w.minjun, fmt.Sprint("undefine ", id))
		w.sees(whole, "is withdrawn")
		w.idle()
		w.contains("the answer at last", w.figure("Revenue yesterday"), "3,500")
		w.noModelCalls()
	})
}

func TestCorrectionsInKorean(t *testing.T) {
	onBoth(t, func(w *world) {
		w.company("reviewers = [%q]", w.minjun)
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "앞으로 매출에서 app은 빼 줘")
		w.Click(w.sees(room, "정의 제안", "245,000", "175,000"), w.minjun, "거절")
		w.sees(room, "정의를 거절해서")
		w.Say(room, w.ada, "아니, 매출은 환불을 제외해야 해. 기억해 줘")
		w.Click(w.sees(room, "정의 제안", "238,000"), w.minjun, "승인")
		w.sees(room, "번 정의가")
		w.contains("the answer", w.figure("어제 매출"), "3,400")
		w.noModelCalls()
	})
}

func TestWithNoReviewersNothingIsRemembered(t *testing.T) {
	w := atTerminal(t)
	w.company("")
	out := w.ok("ask", correction)
	w.contains("the answer", out, "I have not remembered that", "238,000", "[metrics.revenue]", "definitions file")
	w.contains("the next answer", w.ok("ask", "Revenue yesterday"), "3,500")
}

func TestLearnedDefinitionsCanMoveToTheFile(t *testing.T) {
	w := atTerminal(t)
	w.company("reviewers = ['U1']")
	w.ok("ask", "--thread", "a", correction)
	w.contains("the answer", w.ok("ask", "--thread", "a", "1"), "accepted it")
	exported := w.ok("definitions", "export")

	w.write("company.toml", strings.NewReplacer("metrics.revenue", "metrics.old", "revenue - refunded", "old", "refunded", "returned").
		Replace(companyDefinitions))
	w.on("anything", calling("sql"))
	w.contains("an answer that it no longer fits", w.ok("ask", "sql: old yesterday"), "no longer fits")

	w.write("company.toml", strings.NewReplacer("metrics.revenue", "metrics.unused", `"매출"`, "", "metrics.net_revenue", "metrics.idle").
		Replace(companyDefinitions)+exported)
	w.contains("the answer from the file", w.ok("ask", "Revenue yesterday"), "3,400")
	if left := w.ok("definitions", "export"); left != "" {
		w.Errorf("the second export is:\n%s", left)
	}
}

func TestADatabaseWithNoDefinitionsLearnsFromTheModelsDraft(t *testing.T) {
	w, _ := onDiscord(t)
	w.companyData()
	open, closed := w.Channel(), w.Channel()
	w.configure("[[databases]]\nname = 'company'\nurl = 'company.sqlite'\nreviewers = [%q]\nchannels = [%q]", w.minjun, open.Channel)
	w.on("revenue", calling("sql", call("run_sql", "query", "SELECT sum(total) / 100.0 AS revenue FROM orders WHERE status <> 9")))
	w.on("again", calling("sql", call("query_metrics", "metrics", []string{"revenue"})))
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		const part = `{"name":%q,"table":%q,"sql":%q,"filter":%q,"time":"","formula":%q}`
		column := map[bool]string{false: "cents", true: "amount"}[strings.Contains(r.LastUser(), "does not run")]
		return modelsim.Response{Text: `{"metrics":[` + strings.Join([]string{
			fmt.Sprintf(part, "sold", "orders", "SUM(total) / 100.0", "status <> 9", ""),
			fmt.Sprintf(part, "returned", "refunds", "SUM("+column+") / 100.0", "", ""),
			fmt.Sprintf(part, "Revenue", "", "", "", "sold - returned"),
		}, ",") + "]}"}, strings.Contains(string(r.Schema), "formula")
	})
	w.start()
	w.ask(open, "revenue")
	w.Say(open, w.ada, "Tell me about names, and remember that mine is Ada")
	w.sees(open, "Re names", "general expert")
	w.ask(open, "revenue")
	w.idle()
	w.Say(open, w.ada, correction)
	w.Click(w.sees(open, "had no definition", "238,000", "245,000"), w.minjun, "Approve")
	w.sees(open, "accepted it")
	w.Say(open, w.ada, "Tell me about again: revenue")
	w.contains("the answer", w.answer(open, "again").Text, "238000", "revenue excludes refunds")

	w.slash(closed, w.minjun, "definitions")
	w.sees(closed, "learned no definitions")
	w.ask(closed, "elsewhere")
	w.lacks("what the model was sent elsewhere", w.sent("elsewhere"), "refunds")
}

func TestADraftIsHeldToWhatWasSaid(t *testing.T) {
	w := atTerminal(t)
	w.company("reviewers = ['U1']")
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		name := map[bool]string{false: "refunded", true: "revenue"}[strings.Contains(r.LastUser(), "is not about refunded")]
		const draft = `{"metrics":[{"name":%q,"table":"","sql":"","filter":"orders.total > 0","time":"","formula":""}]}`
		return modelsim.Response{Text: fmt.Sprintf(draft, name)}, true
	})
	w.contains("the proposal", w.ok("ask", "--thread", "a", "Remember that revenue counts only orders that cost something"),
		"definition of **revenue**", "does not change")
}

func TestTryingACorrectionNeedsApproval(t *testing.T) {
	w, _ := onSlack(t)
	w.company("approvers = [%q]\nreviewers = [%q]", w.minjun, w.ada)
	w.start()
	rejected, approved := w.Channel(), w.Channel()
	w.Say(rejected, w.ada, correction)
	w.Click(w.sees(rejected, "Approval needed", "SUM(refunds.amount)"), w.minjun, "Reject")
	w.sees(rejected, "could not be tried")
	w.times(0, rejected, "245,000")
	w.Say(approved, w.ada, correction)
	w.Click(w.sees(approved, "Approval needed"), w.minjun, "Approve")
	w.sees(approved, "proposed definition", "245,000")
}

func TestDefinitionsAreDraftedBeforeTheirFileExists(t *testing.T) {
	w := atTerminal(t)
	w.companyData()
	w.configure("[[databases]]\nname = 'company'\nurl = 'company.sqlite'\ndefinitions = 'unwritten.toml'")
	w.contains("the draft", w.ok("definitions", "draft"), "[tables.orders")
}
