package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

// desk is a platform on which the channel "closed" refuses every post.
type desk struct {
	adapters.Adapter // the rest is never called
	inboxes          chan adapters.Inbox
	posted           []string
}

func (*desk) Name() string                            { return "desk" }
func (*desk) Split(r adapters.Reply) []adapters.Reply { return []adapters.Reply{r} }

func (d *desk) Run(ctx context.Context, inbox adapters.Inbox) error {
	d.inboxes <- inbox
	<-ctx.Done()
	return nil
}

func (d *desk) Put(_ context.Context, p adapters.Post) (string, error) {
	if p.To.Conversation.Channel == "closed" {
		return "", adapters.ErrUndeliverable
	}
	if !p.Draft {
		d.posted = append(d.posted, p.To.Conversation.Channel+": "+p.Text)
	}
	return p.Key, nil
}

func in(channel string) adapters.Message {
	return adapters.Message{ID: "1", Conversation: adapters.Conversation{Platform: "desk", Channel: channel}, Text: "Hello"}
}

// A rig is a running dispatcher that gives every message to one handler.
type rig struct {
	*Dispatcher
	desk    *desk
	inbox   adapters.Inbox
	reports chan Report
}

func start(t *testing.T, cfg *config.Config, handle handler.Func) *rig {
	t.Parallel()
	store, err := memory.Open(t.Context(), memory.Config{URL: filepath.Join(t.TempDir(), "memory.db")})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{desk: &desk{inboxes: make(chan adapters.Inbox)}, reports: make(chan Report, 1)}
	r.Dispatcher = New(Config{
		Snapshot: &handler.Snapshot{Config: cfg}, Store: store, Adapters: []adapters.Adapter{r.desk}, Pace: time.Second,
		Finished: func(_ adapters.Message, report Report) { r.reports <- report }, Logger: slog.New(slog.DiscardHandler),
	})
	r.pick = func(context.Context, *handler.Request) handler.Func { return handle }
	done := make(chan error)
	go func() { done <- r.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := errors.Join(<-done, store.Close()); err != nil {
			t.Error(err)
		}
	})
	r.inbox = <-r.desk.inboxes
	return r
}

func (r *rig) send(t *testing.T, m adapters.Message) Report {
	t.Helper()
	if err := r.inbox.Receive(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	return <-r.reports
}

func items(ids ...string) (list []memory.Item) {
	for _, id := range ids {
		list = append(list, memory.Item{Kind: "test", ID: id})
	}
	return list
}

func TestWhatAHandlerReturnsIsCommitted(t *testing.T) {
	type result = handler.Result
	then := func(r result, err error) handler.Step {
		return func(context.Context, func(any)) (*result, error) { return &r, err }
	}
	answer := func() result { // each case has its own, since delivery writes to the turn
		return result{Put: items("put"), Turn: &handler.Turn{}}.Saying(record.Answered, "Yes")
	}
	aside := func(channel string, optional bool) result {
		records := func([]adapters.Post) ([]memory.Item, error) { return items("posted"), nil }
		post := handler.Post{Reply: adapters.Reply{Text: "Draft"}, Name: "aside", To: in(channel), Optional: optional, Records: records}
		return result{Save: items("saved"), Remove: items("saved"), Posts: []handler.Post{post}}.Saying(record.Paused, "Wait")
	}
	const apology = "a: Sorry, something went wrong while I was answering. Please try again. (Question 1)"
	for name, tc := range map[string]struct {
		result result
		// The store starts with the item "old".
		outcome       record.Outcome
		posted, items string
		turns         int
	}{
		"an answer": {answer(), record.Answered, "a: Yes", "old put", 1},
		"silence":   {result{Outcome: record.Handled, Remove: items("old")}, record.Handled, "", "", 0},
		"parts add up": {
			result{Remove: items("old"), Next: then(result{Save: items("saved"), Next: then(answer(), nil)}, nil)},
			record.Answered, "a: Yes", "put saved", 1},
		"a failure keeps what was saved or removed, and nothing else": {
			result{Save: items("saved"), Remove: items("old"), Put: items("put"), Next: then(answer(), errors.New("broken"))},
			record.Failed, apology, "saved", 0},
		"a panic": {
			result{Next: func(context.Context, func(any)) (*result, error) { panic("broken") }},
			record.Failed, apology, "old", 0},
		"a stop":               {result{Next: then(answer(), memory.Cancelled)}, record.Stopped, "a: Stopped.", "old", 0},
		"a reply elsewhere":    {result{ReplyTo: new(in("b")), Next: then(answer(), nil)}, record.Answered, "b: Yes", "old put", 1},
		"a reply nobody sees":  {result{ReplyTo: new(in("closed")), Next: then(answer(), nil)}, record.Undeliverable, "", "old put", 0},
		"a side post":          {aside("b", false), record.Paused, "b: Draft | a: Wait", "old posted", 0},
		"a refused side post":  {aside("closed", false), record.Failed, apology, "old", 0},
		"an optional side one": {aside("closed", true), record.Paused, "a: Wait", "old", 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, config.Default(), func(context.Context, *handler.Request) (result, error) { return tc.result, nil })
			store := r.cfg.Store
			err := store.Put(t.Context(), items("old")...)
			report := r.send(t, in("a"))
			stored, listErr := store.List(t.Context(), "test", "")
			_, turns, recallErr := store.Recall(t.Context(), record.KeyOf(in("a").Conversation))
			if err := errors.Join(err, listErr, recallErr); err != nil {
				t.Fatal(err)
			}
			var ids []string
			for _, it := range stored {
				ids = append(ids, it.ID)
			}
			slices.Sort(ids)
			const format = "%s, posted %q, items %q, %d turns"
			got := fmt.Sprintf(format, report.Outcome, strings.Join(r.desk.posted, " | "), strings.Join(ids, " "), len(turns))
			if want := fmt.Sprintf(format, tc.outcome, tc.posted, tc.items, tc.turns); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestAMessageKeepsTheSnapshotThatItBeganOn(t *testing.T) {
	reloaded := config.Default()
	reloaded.Bot.Tone, reloaded.Limits.RunTimeout.Duration = "new", time.Nanosecond
	var r *rig
	r = start(t, config.Default(), func(_ context.Context, request *handler.Request) (handler.Result, error) {
		r.Use(&handler.Snapshot{Config: reloaded})
		return handler.Result{Next: func(ctx context.Context, _ func(any)) (*handler.Result, error) {
			if request.Config.Bot.Tone == "new" {
				<-ctx.Done()
			}
			return new(handler.Say(record.Answered, "Yes")), ctx.Err()
		}}, nil
	})
	if got := r.send(t, in("a")); got.Outcome != record.Answered {
		t.Errorf("the message under way ended as %+v, want it answered", got)
	}
	if got := r.send(t, in("b")); !errors.Is(got.Err, errTimeout) {
		t.Errorf("the next message ended as %+v, want the new run_timeout", got)
	}
}

func TestAMessageThatCouldBeLostIsRefused(t *testing.T) {
	r := start(t, config.Default(), nil)
	nameless, foreign := in("a"), in("a")
	nameless.ID, foreign.Conversation.Platform = "", "slack"
	for want, m := range map[string]adapters.Message{"no ID": nameless, `adapter's name is "desk"`: foreign} {
		if err := r.inbox.Receive(t.Context(), m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Receive(%+v) = %v, want %q", m, err, want)
		}
	}
}

func TestPick(t *testing.T) {
	cfg := config.Default()
	cfg.Access.DenyUsers = []string{"eve"}
	from := func(user, text string) adapters.Message {
		return adapters.Message{From: adapters.User{ID: user}, Text: text}
	}
	for _, tc := range []struct {
		envelope record.Envelope
		stalls   int
		want     string // the handler's name, or the outcome of a fixed reply
	}{
		{record.Envelope{Message: from("ada", "Why?")}, giveUpAt - 1, "question.Ask"},
		{record.Envelope{Message: from("ada", "Why?")}, giveUpAt, "set_aside"},
		{record.Envelope{Message: from("ada", "reset")}, 0, "command.Call.Handle-fm"},
		{record.Envelope{Message: from("eve", "reset")}, 0, "refused"},
		{record.Envelope{Message: from("ada", "stop"), Notice: "Stopping.", Outcome: record.Handled}, 0, "command"},
		{record.Envelope{Message: from("ada", "pause:1:yes"), Pause: "1"}, 0, "question.Resume"},
		{record.Envelope{Message: from("ada", "reset"), Schedule: "1"}, 0, "question.AskScheduled"},
	} {
		r := &handler.Request{
			Snapshot: &handler.Snapshot{Config: cfg}, Envelope: tc.envelope, Policy: access.Policy{Config: cfg},
			Job: &memory.Job{Stalls: tc.stalls},
		}
		picked := pick(t.Context(), r)
		got := path.Base(runtime.FuncForPC(reflect.ValueOf(picked).Pointer()).Name())
		if strings.HasPrefix(got, "dispatch.") {
			result, _ := picked(t.Context(), r)
			got = string(result.Outcome)
		}
		if got != tc.want {
			t.Errorf("%+v after %d stalls goes to %s, want %s", tc.envelope, tc.stalls, got, tc.want)
		}
	}
}
