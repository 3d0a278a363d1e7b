package switchboard_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/switchboard/switchboard"
	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

// An office is a running bot, its scripted model and the platform that it is on.
type office struct {
	*testing.T
	dir   string
	model *modelsim.Server
	stop  func()

	mu    sync.Mutex
	inbox adapters.Inbox
	posts []adapters.Post // the finished ones, as last edited
	log   strings.Builder
	sent  int
}

// A script gives the tool calls that the model makes, one after another, for
// a question that holds the key. The answer then quotes the last result.
type script map[string][]model.ToolCall

func (s script) respond(r modelsim.Request) modelsim.Response {
	switch {
	case r.Routes != nil:
		return modelsim.Response{Text: `{"route": "general"}`}
	case strings.Contains(string(r.Schema), "new_question"):
		return modelsim.Response{Text: `{"new_question": false}`}
	}
	results := r.ToolResults()
	question := r.LastUser()[strings.LastIndex(r.LastUser(), "\n")+1:] // without the hints above it
	for key, calls := range s {
		if strings.Contains(question, key) && len(results) < len(calls) {
			return modelsim.Response{Calls: calls[len(results):][:1]}
		}
	}
	if len(results) > 0 {
		return modelsim.Response{Text: "Found: " + results[len(results)-1]}
	}
	return modelsim.Response{Text: "Here you are."}
}

func calls(pairs ...string) (list []model.ToolCall) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, modelsim.Call(pair[0], pair[1]))
	}
	return list
}

func newOffice(t *testing.T, s script) *office {
	t.Parallel()
	o := &office{T: t, dir: t.TempDir(), model: modelsim.New(s.respond)}
	t.Cleanup(o.model.Close)
	o.write("shop.csv", "customer,total\nHarrow,120\nQuill,622\n")
	return o
}

func (o *office) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *office) write(name, text string) string {
	path := filepath.Join(o.dir, name)
	o.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// build completes cfg with the office's model, log and platform, and with the given sections.
func (o *office) build(cfg switchboard.Config, sections string) (*switchboard.Bot, error) {
	cfg.File = o.write("config.toml", fmt.Sprintf("[model]\nbase_url = %q\nname = 'sim'\n%s", o.model.URL, sections))
	cfg.Logger = slog.New(slog.NewTextHandler(logWriter{o}, nil))
	cfg.Adapters = append(cfg.Adapters, platform{o})
	return switchboard.New(cfg)
}

func (o *office) start(cfg switchboard.Config, sections string) {
	o.Helper()
	bot, err := o.build(cfg, sections)
	o.must(err)
	o.inbox = nil
	ctx, cancel := context.WithCancel(o.Context())
	done := make(chan error, 1)
	go func() { done <- bot.Run(ctx) }()
	o.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			o.Errorf("Run = %v, want nil", err)
		}
	})
	o.Cleanup(o.stop)
	o.until("the bot connects", func() bool { return o.inbox != nil })
}

// until calls done with the office locked.
func (o *office) until(what string, done func() bool) {
	o.Helper()
	for end := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		o.mu.Lock()
		ok, log := done(), o.log.String()
		o.mu.Unlock()
		if ok {
			return
		}
		if time.Now().After(end) {
			o.Fatalf("gave up waiting until %s\n%s", what, log)
		}
	}
}

// after waits until the bot has finished the message that act causes, and returns the newest post.
func (o *office) after(act func()) (last adapters.Post) {
	o.Helper()
	finished := func() int { return strings.Count(o.log.String(), "msg=finished") }
	o.mu.Lock()
	before := finished()
	o.mu.Unlock()
	act()
	o.until("a message is finished", func() bool {
		if len(o.posts) > 0 {
			last = o.posts[len(o.posts)-1]
		}
		return finished() > before
	})
	return last
}

// message is Ada's, in a place written as "channel" or "channel/thread".
func message(place, text string, files ...adapters.Attachment) adapters.Message {
	channel, thread, _ := strings.Cut(place, "/")
	return adapters.Message{
		Conversation: adapters.Conversation{Platform: "office", Channel: channel, Thread: thread},
		From:         adapters.User{ID: "ada"}, Text: text, Attachments: files,
	}
}

func (o *office) send(m adapters.Message) adapters.Post {
	o.Helper()
	o.sent++
	m.ID = fmt.Sprint("m", o.sent)
	return o.after(func() { o.must(o.inbox.Receive(o.Context(), m)) })
}

func (o *office) say(place, text string, files ...adapters.Attachment) adapters.Post {
	o.Helper()
	return o.send(message(place, text, files...))
}

func (o *office) click(p adapters.Post, user, label string) adapters.Post {
	o.Helper()
	i := slices.IndexFunc(p.Buttons, func(b adapters.Button) bool { return b.Label == label })
	if i < 0 {
		o.Fatalf("no button says %s: %+v", label, p.Reply)
	}
	return o.send(adapters.Message{
		Kind: adapters.Click, Conversation: p.To.Conversation, From: adapters.User{ID: user}, Text: p.Buttons[i].Value,
	})
}

func (o *office) shows(p adapters.Post, words ...string) {
	o.Helper()
	for _, word := range words {
		if all := p.Text + "\n" + p.Footer; !strings.Contains(all, word) {
			o.Errorf("the reply lacks %q:\n%s", word, all)
		}
	}
}

// lastRequest is the newest call of an expert's.
func (o *office) lastRequest() modelsim.Request {
	requests := slices.DeleteFunc(o.model.Requests(), func(r modelsim.Request) bool { return r.Tools == nil })
	return requests[len(requests)-1]
}

type logWriter struct{ *office }

func (w logWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

// platform is the office as an adapter. An attachment's URL is its content.
type platform struct{ o *office }

func (platform) Name() string                                        { return "office" }
func (platform) Split(r adapters.Reply) []adapters.Reply             { return []adapters.Reply{r} }
func (platform) Find(context.Context, adapters.Post) (string, error) { return "", nil }
func (platform) Delete(context.Context, adapters.Post) error         { return nil }

func (platform) Download(_ context.Context, _ adapters.Message, a adapters.Attachment, _ int64) ([]byte, error) {
	return []byte(a.URL), nil
}

func (p platform) Run(ctx context.Context, inbox adapters.Inbox) error {
	p.o.mu.Lock()
	p.o.inbox = inbox
	p.o.mu.Unlock()
	<-ctx.Done()
	return nil
}

func (p platform) Put(_ context.Context, post adapters.Post) (string, error) {
	p.o.mu.Lock()
	defer p.o.mu.Unlock()
	switch i := slices.IndexFunc(p.o.posts, func(old adapters.Post) bool { return old.Key == post.Key }); {
	case i >= 0:
		p.o.posts[i] = post
	case !post.Draft:
		p.o.posts = append(p.o.posts, post)
	}
	return post.Key, nil
}
