package discord_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// An inbox keeps each message once, and can refuse those with a given text.
type inbox struct {
	mu       sync.Mutex
	messages []adapters.Message
	saved    map[string][]byte
	refuse   string
	refused  adapters.Message
	refusals int
	ups      int
	// overheard holds the text of each message that was not addressed, and whether it was for others.
	overheard map[string]bool
}

func (in *inbox) do(f func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	f()
}

func (in *inbox) Receive(_ context.Context, m adapters.Message) (err error) {
	in.do(func() {
		if in.refuse != "" && m.Text == in.refuse {
			in.refused = m
			in.refusals++
			err = errors.New("disk full")
		} else if !slices.ContainsFunc(in.messages, func(old adapters.Message) bool { return old.ID == m.ID }) {
			in.messages = append(in.messages, m)
		}
	})
	return err
}

func (in *inbox) Overhear(_ context.Context, m adapters.Message, toOthers bool) error {
	in.do(func() { in.overheard[m.From.Name+": "+m.Text] = toOthers })
	return nil
}

func (in *inbox) IsQuestion(m adapters.Message) bool { return m.Text != "help" }

func (in *inbox) Connected(up bool) {
	if up {
		in.do(func() { in.ups++ })
	}
}

func (in *inbox) Save(_ context.Context, key string, value []byte) error {
	in.do(func() { in.saved[key] = value })
	return nil
}

func (in *inbox) Load(_ context.Context, prefix string) (values map[string][]byte, _ error) {
	in.do(func() { values = maps.Clone(in.saved) })
	maps.DeleteFunc(values, func(key string, _ []byte) bool { return !strings.HasPrefix(key, prefix) })
	return values, nil
}

func (in *inbox) count(n *int) (value int) {
	in.do(func() { value = *n })
	return value
}

// A world is a simulated Discord with one channel and one person, and a bot's storage.
type world struct {
	*discordsim.Server
	t     *testing.T
	cfg   discord.Config
	inbox *inbox
	room  *testserver.Place
	ada   string
}

func newWorld(t *testing.T, options ...discordsim.Option) *world {
	t.Parallel()
	sim := discordsim.New(options...)
	t.Cleanup(func() {
		if v := sim.Violations(); len(v) > 0 {
			t.Errorf("violations: %q", v)
		}
		sim.Shutdown()
	})
	return &world{
		Server: sim, t: t, room: sim.Channel(), ada: sim.User("ada", "77"),
		inbox: &inbox{saved: map[string][]byte{}, overheard: map[string]bool{}},
		cfg: discord.Config{
			Token: discordsim.Token, APIURL: sim.APIURL(), Logger: slog.New(slog.DiscardHandler),
			MessageContent: strings.Contains(sim.Config(), "message_content = true"),
			Commands:       []adapters.Command{{Name: "summarize", Description: strings.Repeat("long ", 30), Argument: "period"}},
		},
	}
}

// adapter stands for a new process.
func (w *world) adapter() *discord.Adapter {
	w.t.Helper()
	a, err := discord.New(w.cfg)
	if err != nil {
		w.t.Fatal(err)
	}
	return a
}

// start runs a new adapter and waits for it to connect.
func (w *world) start() (stop func()) {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	a, done := w.adapter(), make(chan error)
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			w.t.Errorf("Run: %v", err)
		}
	})
	w.t.Cleanup(stop)
	w.connects(func() { go func() { done <- a.Run(ctx, w.inbox) }() })
	return stop
}

func (w *world) connects(cause func()) {
	w.t.Helper()
	before := w.inbox.count(&w.inbox.ups)
	cause()
	w.until("a connection", func() bool { return w.inbox.count(&w.inbox.ups) > before })
}

func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *world) await(what string, match func(adapters.Message) bool) (m adapters.Message) {
	w.t.Helper()
	w.until(what, func() bool {
		w.inbox.do(func() {
			if i := slices.IndexFunc(w.inbox.messages, match); i >= 0 {
				m = w.inbox.messages[i]
			}
		})
		return m.ID != ""
	})
	return m
}

func (w *world) received(id string) adapters.Message {
	w.t.Helper()
	return w.await("message "+id, func(m adapters.Message) bool { return m.ID == id })
}

func (w *world) ask(p *testserver.Place, text string) adapters.Message {
	w.t.Helper()
	return w.received(w.Say(p, w.ada, text))
}

// wantReceived checks all that the inbox has from p.
func (w *world) wantReceived(p *testserver.Place, want ...string) {
	w.t.Helper()
	var got []string
	w.inbox.do(func() {
		for _, m := range w.inbox.messages {
			if m.Conversation.Channel == p.Channel {
				got = append(got, m.Text)
			}
		}
	})
	if !slices.Equal(got, want) {
		w.t.Errorf("received %q, want %q", got, want)
	}
}

// wantShown checks all of the bot's messages in the room.
func (w *world) wantShown(want ...string) []testserver.Message {
	w.t.Helper()
	var got []string
	replies := w.Replies(w.room)
	for _, m := range replies {
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("shown %q, want %q", got, want)
	}
	return replies
}

// question asks in the room, with no gateway.
func (w *world) question() adapters.Message {
	return adapters.Message{
		ID: w.Say(w.room, w.ada, "question"), Time: time.Now(),
		Conversation: adapters.Conversation{Platform: "discord", Workspace: discordsim.GuildID, Channel: w.room.Channel},
	}
}

func post(to adapters.Message, key, text string) adapters.Post {
	return adapters.Post{To: to, Key: key, Reply: adapters.Reply{Text: text}}
}

// put returns p with its ID, waiting out rate limits.
func (w *world) put(a *discord.Adapter, p adapters.Post) adapters.Post {
	w.t.Helper()
	for {
		id, err := a.Put(w.t.Context(), p)
		if busy, ok := errors.AsType[*adapters.Busy](err); ok {
			time.Sleep(busy.RetryAfter)
			continue
		}
		if err != nil {
			w.t.Fatalf("Put %s: %v", p.Key, err)
		}
		p.ID = id
		return p
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one with %q", err, part)
	}
}
