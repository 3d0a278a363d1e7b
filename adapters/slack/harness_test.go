package slack_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = time.Minute

// An inbox passes on what it is given, unless gate refuses it.
type inbox struct {
	messages chan adapters.Message
	links    chan bool
	saved    atomic.Pointer[[]byte]
	gate     func(context.Context, adapters.Message) error
	// overheard has each such message's text, after "aside: " if it is to others.
	overheard chan string
	welcome   func(adapters.Message) chat.Welcome
}

func (in *inbox) Overhear(_ context.Context, m adapters.Message, toOthers bool) error {
	if toOthers {
		m.Text = "aside: " + m.Text
	}
	in.overheard <- m.Text
	return nil
}

func (in *inbox) Welcome(_ context.Context, m adapters.Message) (chat.Welcome, error) {
	return in.welcome(m), nil
}

func (in *inbox) Receive(ctx context.Context, m adapters.Message) error {
	if in.gate != nil {
		if err := in.gate(ctx, m); err != nil {
			return err
		}
	}
	in.messages <- m
	return nil
}

func (in *inbox) IsCommand(m adapters.Message) bool {
	word, _, _ := strings.Cut(strings.ToLower(m.Text), " ")
	return word == "help" || word == "summarize"
}

func (in *inbox) Connected(up bool) { in.links <- up }

func (in *inbox) Save(_ context.Context, _ string, value []byte) error {
	in.saved.Store(&value)
	return nil
}

// Load knows that the adapter has one key.
func (in *inbox) Load(_ context.Context, key string) (map[string][]byte, error) {
	if value := in.saved.Load(); value != nil {
		return map[string][]byte{key: *value}, nil
	}
	return nil, nil
}

// A world is a workspace with one person and an adapter.
type world struct {
	*slacksim.Server
	t     testing.TB
	bot   *slack.Adapter
	inbox *inbox
	ada   string
}

func newWorld(t testing.TB, options ...slacksim.Option) *world {
	w := &world{Server: slacksim.New(options...), t: t,
		inbox: &inbox{messages: make(chan adapters.Message, 4096), links: make(chan bool, 4096), overheard: make(chan string, 4096)}}
	t.Cleanup(func() {
		w.Shutdown()
		if v := w.Violations(); len(v) > 0 {
			t.Errorf("violations: %q", v)
		}
	})
	w.ada = w.User("Ada")
	w.restart()
	return w
}

func started(t *testing.T, options ...slacksim.Option) *world {
	t.Parallel()
	w := newWorld(t, options...)
	w.run()
	w.wantLink(true)
	return w
}

func (w *world) adapter(cfg slack.Config) *slack.Adapter {
	if cfg.APIURL == "" {
		cfg.APIURL = strings.TrimSuffix(w.APIURL(), "/")
	}
	cfg.Logger = slog.New(slog.DiscardHandler)
	a, err := slack.New(cfg)
	must(w.t, err)
	return a
}

var plainConfig = slack.Config{BotToken: slacksim.BotToken, AppToken: slacksim.AppToken}

// restart replaces the adapter with one that remembers nothing.
func (w *world) restart() {
	cfg := plainConfig
	cfg.AgentView = strings.Contains(w.Config(), "agent_view")
	w.bot = w.adapter(cfg)
}

// run starts the adapter, and returns a function that stops it.
func (w *world) run() (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	done, bot := make(chan struct{}), w.bot
	go func() {
		defer close(done)
		if err := bot.Run(ctx, w.inbox); err != nil {
			w.t.Errorf("Run: %v", err)
		}
	}()
	stop = func() { cancel(); <-done }
	w.t.Cleanup(stop)
	return stop
}

func next[T any](t testing.TB, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return v
}

func (w *world) next() adapters.Message { w.t.Helper(); return next(w.t, w.inbox.messages) }

func (w *world) wantLink(up bool) {
	w.t.Helper()
	equal(w.t, "Connected", next(w.t, w.inbox.links), up)
}

func (w *world) until(what string, ok func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("never happened: %s", what)
		}
	}
}

func (w *world) allAcknowledged() {
	w.t.Helper()
	w.until("every payload is acknowledged", func() bool { return w.Pending() == 0 })
}

// ask puts a question, and returns the first part of its answer.
func (w *world) ask(in *testserver.Place) *adapters.Post {
	id := w.Say(in, w.ada, "question")
	for {
		if m := w.next(); m.ID == id {
			return answerTo(m)
		}
	}
}

func answerTo(m adapters.Message) *adapters.Post {
	return &adapters.Post{To: m, Key: "k" + strings.ReplaceAll(m.ID, ".", "")}
}

func (w *world) put(p *adapters.Post, r adapters.Reply, draft bool) error {
	p.Reply, p.Draft = r, draft
	id, err := w.bot.Put(w.t.Context(), *p)
	if err == nil {
		p.ID = id
	}
	return err
}

func (w *world) draft(p *adapters.Post, text string) {
	w.t.Helper()
	must(w.t, w.put(p, adapters.Reply{Text: text}, true))
}

func (w *world) finish(p *adapters.Post, text string) {
	w.t.Helper()
	must(w.t, w.put(p, adapters.Reply{Text: text}, false))
}

func (w *world) find(p *adapters.Post) string {
	w.t.Helper()
	id, err := w.bot.Find(w.t.Context(), adapters.Post{To: p.To, Key: p.Key, Reply: p.Reply})
	must(w.t, err)
	return id
}

// shows checks the bot's messages in a place. An open stream ends in "▌".
func (w *world) shows(in *testserver.Place, want ...string) {
	w.t.Helper()
	var got []string
	for _, m := range w.Replies(in) {
		if m.Streaming {
			m.Text += "▌"
		}
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("shown: %q, want %q", got, want)
	}
}

// failing runs do while every write whose body has this text meets a fault.
func (w *world) failing(text string, fault testserver.Fault, do func() error) error {
	w.t.Helper()
	w.SetFault(func(body string) testserver.Fault {
		if strings.Contains(body, text) {
			return fault
		}
		return testserver.Fault{}
	})
	defer w.SetFault(nil)
	err := do()
	if err == nil {
		w.t.Fatalf("no error from a write with %+v", fault)
	}
	return err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %+v, want %+v", what, got, want)
	}
}

func says(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("error = %v, want one that says %q", err, words)
	}
}

func holds(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q lacks %q", text, word)
		}
	}
}

func isBusy(err error) bool {
	_, ok := errors.AsType[*adapters.Busy](err)
	return ok
}
