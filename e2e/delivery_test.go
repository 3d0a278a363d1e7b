package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func TestARefusedAnswerLeavesTheConversationUsable(t *testing.T) {
	onBoth(t, func(w *world) {
		code := map[string]string{"slack": "app_access_restricted", "discord": "200000"}[w.Name()]
		w.SetFault(func(request string) (f testserver.Fault) {
			if strings.Contains(request, "Re secrets") {
				f.Code = code
			}
			return f
		})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about secrets")
		w.ask(room, "weather")
		w.times(1, room, "refused my answer")
		w.times(2, room, "")
		w.contains("the log", w.bot.Log(), "outcome=undeliverable", code)
	})
}

// The simulator's minute is a real one, so one call too many would be seen as a 429.
func TestARestartUnderSlacksLimitsMeetsNone(t *testing.T) {
	w, slack := onSlack(t, slacksim.RateLimits())
	w.configure("[router]\nspeculate = false")
	hold := make(chan struct{})
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		text := "Re " + subject(r) + strings.Repeat(" and so on", 6)
		return modelsim.Response{Text: text, PerSecond: 10, Hold: hold}, r.Tools != nil
	})
	w.start()
	var rooms []*place
	for i := range 50 {
		user := w.User(fmt.Sprint("user", i))
		room := w.Channel()
		if i%2 == 0 {
			room = w.DM(user)
		}
		rooms = append(rooms, room)
		w.Say(room, user, fmt.Sprint("Tell me about item", i))
		if i == 20 {
			w.until("drafts have spent edits", func() bool { return slack.Calls("chat.update") >= 10 })
		}
	}
	w.until("every answer has begun", func() bool { return slack.Pending() == 0 && len(w.requests("item49")) > 0 })
	w.crash()
	close(hold)
	w.until("all are answered", func() bool {
		return strings.Count(w.bot.Log(), "outcome=answered") == len(rooms) || slack.Limited() > 0
	})
	if n := slack.Limited(); n > 0 {
		t.Fatalf("%d calls met a rate limit", n)
	}
	for i, room := range rooms {
		w.answer(room, fmt.Sprint("item", i))
		w.times(1, room, "")
	}
}

func TestADeletedMemoryIsNotReady(t *testing.T) {
	w, _ := onSlack(t)
	w.configure("[http]\nlisten = '127.0.0.1:0'")
	w.start()
	w.must(os.Remove(filepath.Join(w.dir, w.memory)))
	if status, _ := w.get(w.bot, "/readyz"); status != http.StatusServiceUnavailable {
		t.Errorf("/readyz = %d, want 503", status)
	}
	w.until("the cause is logged", func() bool { return strings.Contains(w.bot.Log(), "deleted or replaced") })
}
