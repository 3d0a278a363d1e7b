package terminal_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/terminal"
)

// A bot is an inbox that answers each message with the next of its replies.
type bot struct {
	*terminal.Adapter
	replies   []adapters.Reply
	heard     []adapters.Message
	saved     map[string][]byte
	out, errs bytes.Buffer
}

func (b *bot) Receive(ctx context.Context, m adapters.Message) (err error) {
	b.heard = append(b.heard, m)
	p := adapters.Post{To: m, Key: fmt.Sprint("post-", len(b.heard)), Draft: true, Reply: adapters.Reply{Text: "draft", Status: "Working…"}}
	p.ID, _ = b.Put(ctx, p)
	if len(b.replies) > 0 {
		p.Draft, p.Reply, b.replies = false, b.replies[0], b.replies[1:]
		_, err = b.Put(ctx, p)
	}
	b.Finished(m)
	return err
}

func (*bot) Connected(bool) {}

func (b *bot) Save(_ context.Context, key string, value []byte) error {
	b.saved = map[string][]byte{key: value}
	return nil
}

func (b *bot) Load(context.Context, string) (map[string][]byte, error) { return b.saved, nil }

func (b *bot) run(t *testing.T, cfg terminal.Config, input string) *bot {
	t.Helper()
	cfg.In, cfg.Out, cfg.Err = strings.NewReader(input), &b.out, &b.errs
	b.Adapter = terminal.New(cfg)
	if err := b.Run(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *bot) wantHeard(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, m := range b.heard {
		got = append(got, string(m.Kind)+":"+m.Text)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the bot heard %q, want %q", got, want)
	}
}

func TestPipedChat(t *testing.T) {
	b := (&bot{replies: []adapters.Reply{{Text: "**네**", Footer: "general expert"}}}).
		run(t, terminal.Config{Thread: "work"}, "안녕\r\n\n/model fast\n/etc/hosts is what?\n/quit\nunread\n")
	b.wantHeard(t, ":안녕", "slash:model fast", ":/etc/hosts is what?")
	if m := b.heard[0]; m.Conversation.String() != "terminal//work/" || !m.Direct || m.From.ID != "local" || m.ID == b.heard[1].ID {
		t.Errorf("first message = %+v", m)
	}
	if want := "**네**\n\n— general expert\n\n"; b.out.String() != want {
		t.Errorf("output = %q, want %q", &b.out, want)
	}
}

var question = adapters.Reply{Text: "Which?", Buttons: []adapters.Button{{Label: "This", Value: "a"}, {Label: "That", Value: "b"}}}

func TestANumberClicksOnce(t *testing.T) {
	b := (&bot{replies: []adapters.Reply{question}}).run(t, terminal.Config{}, "go\n/help\n2\n2")
	b.wantHeard(t, ":go", "slash:help", "click:b", ":2")
	if b.heard[2].ReplyTo != "post-1" || !strings.Contains(b.out.String(), "[1] This   [2] That") {
		t.Errorf("clicked on %q after %q", b.heard[2].ReplyTo, &b.out)
	}
}

func TestChoicesOutliveTheProcess(t *testing.T) {
	first := (&bot{replies: []adapters.Reply{question}}).run(t, terminal.Config{Question: "go"}, "unread")
	b := (&bot{saved: first.saved}).run(t, terminal.Config{Question: "1"}, "")
	b.wantHeard(t, "click:a")
	if _, err := b.Put(t.Context(), adapters.Post{ID: "post-1", Reply: adapters.Reply{Text: "Which?", Footer: "Answered"}}); err != nil {
		t.Fatal(err)
	}
	if b.out.Len() > 0 || b.errs.String() != "— Answered\n" {
		t.Errorf("the edit printed %q, and %q as a remark", &b.out, &b.errs)
	}
}

func TestAttach(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my sales.csv")
	if err := os.WriteFile(path, []byte("a,b"), 0o600); err != nil {
		t.Fatal(err)
	}
	b := new(bot).run(t, terminal.Config{}, fmt.Sprintf("/attach\n/attach missing.csv\n/attach '%s' sum it\n/attach %s\n", path, strings.ReplaceAll(path, " ", `\ `)))
	b.wantHeard(t, ":sum it", ":")
	if got := b.errs.String(); !strings.Contains(got, "/attach PATH") || !strings.Contains(got, "missing.csv") {
		t.Errorf("errors = %q", got)
	}
	m := b.heard[1]
	if data, err := b.Download(t.Context(), m, m.Attachments[0], 3); string(data) != "a,b" || m.Attachments[0].Name != "my sales.csv" {
		t.Errorf("Download(%+v) = %q, %v", m.Attachments, data, err)
	}
	if _, err := b.Download(t.Context(), m, m.Attachments[0], 2); err == nil {
		t.Error("Download went over its limit")
	}
}

func TestQuietSavesFilesWithoutOverwriting(t *testing.T) {
	dir := t.TempDir()
	files := []adapters.File{{Name: "a.csv", Data: []byte("1")}, {Name: "../a.csv", Data: []byte("2")}, {Name: "..", Data: []byte("3")}}
	b := (&bot{replies: []adapters.Reply{{Text: "Here", Files: files}}}).run(t, terminal.Config{Question: "go", Quiet: true, FilesDir: dir}, "")
	for i, name := range []string{"a.csv", "a-2.csv", "file"} {
		path := filepath.Join(dir, name)
		if data, err := os.ReadFile(path); !bytes.Equal(data, files[i].Data) || !slices.Contains(b.Saved(), path) {
			t.Errorf("%s holds %q, %v; Saved = %q", name, data, err, b.Saved())
		}
	}
	if b.out.Len()+b.errs.Len() > 0 {
		t.Errorf("printed %q and %q", &b.out, &b.errs)
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	in, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := terminal.New(terminal.Config{In: in, Out: io.Discard}).Run(ctx, new(bot)); err != nil {
		t.Error(err)
	}
}

func FuzzChat(f *testing.F) {
	f.Add("hello\n1", "red\x1b[31m\r\a\u009b\u202e\xff")
	f.Add("/attach \"a b\n/attach a\\ \\\n/\n//", "```\n\tcode")
	f.Fuzz(func(t *testing.T, input, text string) {
		reply := adapters.Reply{Text: text, Footer: text, Buttons: []adapters.Button{{Label: text}}}
		b := (&bot{replies: []adapters.Reply{reply}}).run(t, terminal.Config{}, input)
		shown := b.out.String() + b.errs.String()
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\u202e' }) {
			t.Errorf("shown: %q", shown)
		}
	})
}
