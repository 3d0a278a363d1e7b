package discord_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
)

func isSlash(m adapters.Message) bool { return m.Kind == adapters.Slash }

func (w *world) slash() adapters.Message {
	w.t.Helper()
	w.until("the command", func() bool { return w.Slash(w.room, w.ada, "summarize last week") })
	return w.await("the command", isSlash)
}

func TestSlashCommand(t *testing.T) {
	w := newWorld(t)
	w.cfg.Replica = true
	w.start()
	w.start()
	m := w.slash()
	if m.Text != "summarize last week" || m.From.Name != "ada" || len(m.From.Roles) != 1 {
		t.Errorf("got %+v", m)
	}
	w.until("the deferral", func() bool { return len(w.Replies(w.room)) == 1 })

	a := w.adapter()
	w.failOnce(testserver.Fault{Lose: true})
	_, token, _ := strings.Cut(m.Handle, "/")
	if _, err := a.Put(t.Context(), post(m, "a-0", "lost")); err == nil || strings.Contains(err.Error(), token) {
		t.Errorf("error = %v, want one without the token", err)
	}
	first := w.put(a, post(m, "a-0", "@here https://example.com"))
	second := w.put(a, post(m, "a-1", "second"))
	second.Text = "second, edited"
	w.put(a, second)
	w.wantShown(first.Text, second.Text)

	w.Advance(16 * time.Minute)
	first.Text = "first, edited late"
	w.put(a, first)
	w.put(a, post(m, "a-2", "third"))
	if id, err := a.Find(t.Context(), second); id != second.ID || err != nil {
		t.Errorf("Find = %q, %v", id, err)
	}
	if err := a.Delete(t.Context(), second); err != nil {
		t.Error(err)
	}
	w.wantShown(first.Text, "third")
}

func TestAnswerThatOvertakesTheDeferral(t *testing.T) {
	w := newWorld(t)
	w.inbox.refuse = "summarize"
	w.start()
	// The command is not stored here, and so not deferred, but another replica answers it.
	var m adapters.Message
	w.until("the command", func() bool { return w.Slash(w.room, w.ada, "summarize") })
	w.until("a refusal", func() bool { return w.inbox.count(&w.inbox.refusals) > 0 })
	w.inbox.do(func() { m = w.inbox.refused })
	w.wantShown()
	w.put(w.adapter(), post(m, "a-0", "answer"))
	w.wantShown("answer")
	if n := w.Requests(creates); n != 0 {
		t.Errorf("%d channel messages, want the command's own response", n)
	}
}

func TestSlashCommandSeenTooLateIsAnsweredInTheChannel(t *testing.T) {
	w := newWorld(t)
	stop := w.start()
	other := w.Channel()
	w.until("the command", func() bool { return w.Slash(other, w.ada, "summarize") })
	stop()
	w.Slash(w.room, w.ada, "summarize late")
	w.Advance(10 * time.Second)
	w.start()
	m := w.await("the command", func(m adapters.Message) bool { return m.Text == "summarize late" })
	w.put(w.adapter(), post(m, "a-0", "answer"))
	w.wantShown("answer")
}

func TestClickIsAnsweredPrivately(t *testing.T) {
	w := newWorld(t)
	w.start()
	a, p := w.adapter(), post(w.question(), "a-0", "answer")
	p.Buttons = []adapters.Button{{Label: "SQL", Value: "sql:1"}}
	p = w.put(a, p)
	w.Click(w.Replies(w.room)[0], w.ada, "SQL")
	m := w.await("the click", func(m adapters.Message) bool { return m.Kind == adapters.Click })
	if m.Text != "sql:1" || m.ReplyTo != p.ID {
		t.Errorf("got %+v", m)
	}
	private := w.put(a, post(m, "b-0", "SELECT"))
	private.Text = "SELECT 1"
	w.put(a, private)
	w.Advance(16 * time.Minute)
	if _, err := a.Put(t.Context(), post(m, "c-0", "late")); !errors.Is(err, adapters.ErrUndeliverable) {
		t.Errorf("error = %v, want ErrUndeliverable", err)
	}
	if shown := w.wantShown("answer", "SELECT 1"); !shown[1].Ephemeral {
		t.Error("the answer to a click is public")
	}
}
