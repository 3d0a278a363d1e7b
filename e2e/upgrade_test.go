package e2e_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

var upgradeFrom = flag.String("upgrade.from", "", "the absolute path of an earlier release's binary")

func TestUpgrade(t *testing.T) {
	if *upgradeFrom == "" {
		t.Skip("-upgrade.from names no binary")
	}
	t.Run("sqlite", func(t *testing.T) { onBoth(t, upgrade) })
	t.Run("postgres", func(t *testing.T) {
		onBoth(t, func(w *world) {
			w.memory = dbtest.EmptyPostgres(w.T)
			upgrade(w)
		})
	})
}

// upgrade has the earlier release store one of everything, kills it, and goes on with the built binary and the same config.
func upgrade(w *world) {
	long, files, asked, guarded, timed := w.Channel(), w.Channel(), w.Channel(), w.Channel(), w.Channel()
	support, desk, verified, cut := w.Channel(), w.Channel(), w.Channel(), w.Channel()
	w.program, w.modelKeys = *upgradeFrom, "context_tokens = 6000"
	w.shop("reviewers = [%q]", w.minjun)
	w.configure("[[databases]]\nname = 'vault'\nurl = 'shop.sqlite'\napprovers = [%q]\nchannels = [%q]", w.minjun, guarded.Channel)
	w.configure("[[channels]]\nid = %q\nreviewers = [%q]\nreview_channel = %q", support.Channel, w.minjun, desk.Channel)
	w.configure("[limits]\nquestions_per_user_per_minute = 0")
	hold := make(chan struct{})
	w.on("shops", calling("sql", sumOrders, whichShop))
	w.on("secrets", calling("sql", query("vault", sumQuery)))
	w.on("revenue", calling("sql", sumOrders))
	w.on("costs", calling("sql", query("costs_file", "SELECT item FROM costs")))
	w.on("leap", calling("general", call("schedule", "action", "create", "question", "Tell me about news", "cron", "0 9 29 2 *")))
	w.on("slowness", plot{route: "sql", calls: calling("", sumOrders).calls, hold: hold})
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		return modelsim.Response{Text: `{"new_question":false}`}, strings.Contains(string(r.Schema), "new_question")
	})
	w.start()

	for i := range 9 {
		word := fmt.Sprint("topic", i)
		w.on(word, plot{text: strings.Repeat("many plain words ", 70)})
		w.ask(long, word)
	}
	w.ask(files, "this", testserver.File{Name: "costs.csv", Data: []byte("item,cost\nQuarzlampe,5\n")})
	w.ask(timed, "leap")
	w.Click(w.ask(verified, "revenue"), w.minjun, "👍")
	w.sees(verified, "verified example")
	w.Say(asked, w.ada, "Tell me about shops")
	w.Say(guarded, w.ada, "Tell me about secrets")
	w.Say(support, w.ada, "Tell me about refunds")
	question, approval, review := w.sees(asked, "Which shop?"), w.sees(guarded, "Approval needed"), w.sees(desk, "For review")
	w.settle(16)
	w.Say(cut, w.ada, "Tell me about slowness")
	w.until("the answer has begun", func() bool {
		return slices.ContainsFunc(w.requests("slowness"), func(r modelsim.Request) bool { return len(r.ToolResults()) > 0 })
	})
	w.kill()
	close(hold)
	w.program = ""
	w.start()

	w.contains("the run that was cut off", w.answer(cut, "slowness").Text, "742", sumQuery)
	w.times(1, cut, "Re slowness")
	w.Click(question, w.ada, "South")
	w.contains("the question back", w.answer(asked, "shops").Text, "answered: South", sumQuery)
	w.Click(approval, w.minjun, "Approve")
	w.contains("the approval", w.answer(guarded, "secrets").Text, "742")
	w.Click(review, w.minjun, "Send")
	w.answer(support, "refunds")
	w.ask(long, "before")
	w.contains("the summary and the turns", w.sent("before"), "In short, they talked.", "Re topic8")
	w.contains("the upload", w.ask(files, "costs").Text, "Quarzlampe")
	w.ask(w.Channel(), "revenue")
	w.contains("the verified example", w.sent("revenue"), "known to be right")
	w.slash(timed, w.ada, "schedules")
	w.sees(&place{Channel: timed.Channel}, "Tell me about news", "0 9 29 2")
	w.contains("the traces", w.ok("trace"), "Tell me about leap")
}
