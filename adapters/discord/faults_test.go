package discord_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
)

const history = "GET /channels/{channel}/messages"

// fallBehind restarts the bot with a question to catch up on, and a history that has a fault.
func (w *world) fallBehind(fault testserver.Fault) (missed string) {
	stop := w.start()
	w.ask(w.room, "known")
	w.until("the command is registered", func() bool { return w.Slash(w.Channel(), w.ada, "summarize") })
	w.await("that command", isSlash)
	stop()
	w.EndSessions()
	missed = w.Say(w.room, w.ada, "missed")
	w.Break(history, fault)
	w.start()
	return missed
}

// The simulator takes no acknowledgement after three seconds, and the catch-up hangs for thirty.
func TestACommandDoesNotWaitForACatchUp(t *testing.T) {
	w := newWorld(t)
	w.fallBehind(testserver.Fault{Hang: true})
	w.Slash(w.room, w.ada, "summarize now")
	w.until("the acknowledgement", func() bool { return len(w.Replies(w.room)) == 1 })
	w.wantReceived(w.room, "known", "summarize now")
}

func TestAnUnreadableHistoryHoldsNoChannelUp(t *testing.T) {
	w := newWorld(t)
	missed := w.fallBehind(testserver.Fault{Status: http.StatusInternalServerError})
	w.ask(w.room, "live")
	w.Break(history, testserver.Fault{})
	w.ask(w.room, "later")
	w.received(missed)
}

func TestResumesThatKeepFailingEndInALogin(t *testing.T) {
	for _, code := range []int{4003, 4000} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			w := newWorld(t)
			w.start()
			w.CloseResumes(code)
			w.connects(w.Drop)
			if n := w.Identifies(); n != 2 {
				t.Errorf("logged in %d times, want 2", n)
			}
		})
	}
}

func TestCode4003EndsTheSession(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.connects(func() { w.CloseWith(4003) })
	if n := w.Identifies(); n != 2 {
		t.Errorf("logged in %d times, want 2", n)
	}
}

func TestCommandsAreOfferedOnlyWhereTheBotIs(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.slash()
	if got, want := w.Reach("summarize"), []string{"the bot's DMs", "the bot's guilds"}; !slices.Equal(got, want) {
		t.Errorf("offered in %q, want %q", got, want)
	}
}

func TestACommandWhoseWebhookFailsIsAnsweredInTheChannel(t *testing.T) {
	w := newWorld(t)
	w.start()
	a, p := w.adapter(), post(w.slash(), "a-0", "answer")
	w.Break("PATCH /webhooks/{app}/{token}/messages/{message}", testserver.Fault{Status: http.StatusInternalServerError})
	for range 2 {
		_, err := a.Put(t.Context(), p)
		wantError(t, err, "500")
	}
	w.put(a, p)
	if shown := w.Replies(w.room); shown[len(shown)-1].Text != "answer" {
		t.Errorf("shown %+v", shown)
	}
}

func TestAFaultOfEveryCallIsAnOutage(t *testing.T) {
	w := newWorld(t)
	a, p := w.adapter(), post(w.question(), "a-0", "answer")
	for _, status := range []int{http.StatusUnauthorized, http.StatusInternalServerError} {
		w.Break(creates, testserver.Fault{Status: status})
		for probe, want := range map[int]bool{0: false, status: true} {
			w.Break("GET /users/@me", testserver.Fault{Status: probe})
			if _, err := a.Put(t.Context(), p); err == nil || errors.Is(err, adapters.ErrUnavailable) != want {
				t.Errorf("%d, and %d from other calls: error = %v", status, probe, err)
			}
		}
	}
}
