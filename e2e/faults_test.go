package e2e_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func TestAKillRepeatsNoFinishedCall(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		w.configure("[router]\nspeculate = false")
		hold := make(chan struct{})
		w.on("revenue", plot{route: "sql", calls: calling("", sumOrders).calls, text: "it was 742.", hold: hold})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about revenue")
		w.until("a draft shows", func() bool { return len(w.showing(room, "Re revenue")) > 0 })
		w.kill()
		before := len(w.server.Requests())
		w.must(os.Remove(w.dir + "/shop.sqlite")) // so that the query could not run again
		close(hold)
		w.start()
		w.contains("the answer", w.answer(room, "revenue").Text, "it was 742.", "1 row from shop")
		w.times(1, room, "")
		if n := len(w.server.Requests()) - before; n != 1 {
			w.Errorf("%d model calls after the restart, want only the one that was in flight", n)
		}
	})
}

// killOnPosting restarts the bot once the platform has taken a post that holds
// word, before the bot has heard so.
func (w *world) killOnPosting(word string, provoke func()) {
	bot := w.bot
	w.SetFault(func(text string) (f testserver.Fault) {
		if strings.Contains(text, word) {
			f.After = func() { bot.Stop(os.Kill) }
		}
		return f
	})
	provoke()
	<-bot.Exited
	w.SetFault(nil)
	w.crash()
}

func TestAKillBetweenPostingAndRecording(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		room := w.Channel()
		w.killOnPosting("general expert", func() { w.Say(room, w.ada, "Tell me about luck") })
		w.settle(1)
		w.answer(room, "luck")
		w.times(1, room, "")
	})
}

func TestPlatformFaultsNeitherLoseNorDouble(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		for i, fault := range []testserver.Fault{{RetryAfter: time.Second}, {Status: 502}, {Lose: true}} {
			var left atomic.Int32
			left.Store(2)
			w.SetFault(func(string) testserver.Fault {
				if left.Add(-1) < 0 {
					return testserver.Fault{}
				}
				return fault
			})
			room := w.Channel()
			w.Drop()
			w.ask(room, "faults")
			w.settle(i + 1)
			w.times(1, room, "")
		}
	})
}

func TestADeletedQuestionAndAClosedChannelBlockNothing(t *testing.T) {
	onBoth(t, func(w *world) {
		hold := make(chan struct{})
		w.on("slow", plot{hold: hold})
		w.start()
		deleted, closed := w.Channel(), w.Channel()
		id := w.Say(deleted, w.ada, "Tell me about slow")
		w.Say(closed, w.ada, "Tell me about slow")
		w.until("both are in flight", func() bool { return len(w.requests("slow")) == 2 })
		w.Remove(deleted, id)
		w.Close(closed)
		close(hold)
		w.settle(2)
		w.contains("the log", w.bot.Log(), "outcome=undeliverable")
		w.ask(w.Channel(), "next")
	})
}

func TestAModelOutageLeavesTheThreadUsable(t *testing.T) {
	w, _ := onDiscord(t)
	w.intercept(func(modelsim.Request) (modelsim.Response, bool) { return modelsim.Response{Status: 500}, true })
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about outages")
	w.sees(room, "Sorry, the language model is unavailable")
	var cut atomic.Bool
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		return modelsim.Response{Text: "Stale words that are withdrawn again", Cut: true, PerSecond: 20}, r.Tools != nil && !cut.Swap(true)
	})
	w.lacks("the answer", w.ask(room, "recovery").Text, "Stale")
	w.times(2, room, "")
}

func TestAMessageThatKillsTheProcessIsSetAside(t *testing.T) {
	w, _ := onSlack(t)
	w.configure("[router]\nspeculate = false")
	var victim atomic.Pointer[botproc.Process]
	var kills atomic.Int32
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		switch subject(r) {
		case "poison":
			kills.Add(1)
			victim.Load().Stop(os.Kill)
		case "bystander": // in flight during more kills than make a suspect
			return modelsim.Response{Hang: true}, kills.Load() < 6
		}
		return modelsim.Response{}, false
	})
	w.start()
	victim.Store(w.bot)
	room, beside := w.Channel(), w.Channel()
	w.Say(beside, w.minjun, "Tell me about bystander")
	w.until("the bystander is in flight", func() bool { return len(w.requests("bystander")) > 0 })
	w.Say(room, w.ada, "Tell me about poison")
	w.Say(room, w.ada, "Tell me about later")
	stalled := time.Now()
	w.until("the conversation goes on", func() bool {
		select {
		case <-w.bot.Exited:
			stalled, w.bot = time.Now(), w.spawn()
			victim.Store(w.bot)
		default:
			if time.Since(stalled) > 3*time.Second && kills.Load() < 6 { // the bystander is running alone
				kills.Add(1)
				w.bot.Stop(os.Kill)
			}
		}
		return len(w.showing(room, "Re later")) > 0
	})
	w.sees(room, "set it aside")
	w.answer(beside, "bystander")
}

func TestSIGTERMDrains(t *testing.T) {
	onBoth(t, func(w *world) {
		hold := make(chan struct{})
		w.on("slow", plot{hold: hold})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about slow")
		w.until("the run is in flight", func() bool { return len(w.requests("slow")) > 0 })
		w.bot.Signal(syscall.SIGTERM)
		w.until("intake has stopped", func() bool { return w.Connections() == 0 })
		close(hold)
		<-w.bot.Exited
		w.stop()
		w.times(1, room, "general expert")
	})
}

func TestASecondProcessStandsByAndAskWorksBeside(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	second := w.spawn()
	w.until("the second stands by", func() bool { return strings.Contains(second.Log(), "standing by") })
	room := w.Channel()
	w.ask(room, "first")
	w.contains("bot ask", w.ok("ask", "Tell me about beside"), "Re beside")
	w.stop()
	w.ask(room, "second")
	w.times(2, room, "")
}

func TestAFullDiskAcknowledgesNothing(t *testing.T) {
	w, slack := onSlack(t)
	w.start()
	w.stop()
	// No file may pass 40 kB, which leaves the write-ahead log room for no message this long.
	full, err := botproc.Start(botproc.Command(w.dir, "sh", "-c", `trap '' XFSZ; ulimit -f 80; exec "$0" run`, binary))
	w.must(err)
	defer full.Stop(os.Kill)
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about space "+strings.Repeat("공", 11000))
	w.until("the write fails", func() bool { return strings.Contains(full.Log(), "could not store a message") })
	if slack.Pending() == 0 {
		t.Error("the message was acknowledged")
	}
	full.Stop(os.Kill)
	w.crash()
	w.answer(room, "space")
	w.times(1, room, "")
}

func TestQuestionsAreAnsweredInOrder(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		room := w.Channel()
		for i := range 5 {
			w.Say(room, w.ada, fmt.Sprint("Tell me about item", i))
		}
		w.answer(room, "item4")
		if replies := w.Replies(room); len(replies) != 5 || !slices.IsSortedFunc(replies, func(a, b message) int { return strings.Compare(a.Text, b.Text) }) {
			w.Errorf("replies = %+v, want five in order", replies)
		}
		w.contains("the last request", w.sent("item4"), "Re item0", "Re item3")
	})
}

func TestAModelThatRunsOutOfRoomIsNotCalledUnavailable(t *testing.T) {
	w, _ := onDiscord(t)
	w.intercept(func(modelsim.Request) (modelsim.Response, bool) { return modelsim.Response{CutOff: true}, true })
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about everything")
	w.sees(room, "Sorry, the language model reached its length limit")
}
