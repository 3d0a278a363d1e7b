// Package terminal is the adapter behind the chat and ask commands. On a
// terminal it edits lines, shows drafts and renders Markdown; anywhere else it
// reads a question from each line and writes plain text.
package terminal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"os/user"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Config sets up the adapter. The zero Config chats on the standard streams.
type Config struct {
	// Thread names the conversation. Empty means "default".
	Thread string
	// In, Out and Err default to the standard streams. Lines can be edited
	// only when In and Out are those, and are a terminal.
	In       io.Reader
	Out, Err io.Writer
	// FilesDir is where the bot's files are saved. Empty means the working directory.
	FilesDir string
	// Commands are offered for completion.
	Commands []adapters.Command

	// Question and the files at the paths in Attach, if there are any, are the
	// only message: In is not read, and Out gets nothing but the answer.
	Question string
	Attach   []string
	// Quiet shows no posts. Their files are still saved.
	Quiet bool
}

// An Adapter is one person's conversation with the bot. Run it once.
type Adapter struct {
	cfg      Config
	finished chan struct{}

	mu        sync.Mutex
	inbox     adapters.Inbox
	awaited   map[string]bool // the messages sent and not yet finished
	shown     map[string]bool // the posts that are past being drafts
	draft     draft
	choices   choices
	saved     []string
	prompting bool
}

var _ interface {
	adapters.Adapter
	adapters.Downloader
} = (*Adapter)(nil)

// New returns an adapter. It leaves the terminal alone until Run.
func New(cfg Config) *Adapter {
	cfg.Thread, cfg.FilesDir = cmp.Or(cfg.Thread, "default"), cmp.Or(cfg.FilesDir, ".")
	cfg.In = cmp.Or[io.Reader](cfg.In, os.Stdin)
	cfg.Out, cfg.Err = cmp.Or[io.Writer](cfg.Out, os.Stdout), cmp.Or[io.Writer](cfg.Err, os.Stderr)
	a := &Adapter{cfg: cfg, finished: make(chan struct{}, 1), awaited: map[string]bool{}, shown: map[string]bool{}}
	a.draft.to = cfg.Out
	if a.asksOnce() {
		a.draft.to = cfg.Err
	}
	return a
}

// Name returns "terminal".
func (*Adapter) Name() string { return "terminal" }

// Conversation is where all of the adapter's messages belong.
func (a *Adapter) Conversation() adapters.Conversation {
	return adapters.Conversation{Platform: a.Name(), Channel: a.cfg.Thread}
}

func (a *Adapter) asksOnce() bool { return a.cfg.Question != "" || len(a.cfg.Attach) > 0 }

// Run sends one message at a time, each once the last is [Adapter.Finished].
// With a Question, or where lines can be edited, it takes SIGINT to mean "stop
// this answer", so ctx should not then end on that signal.
func (a *Adapter) Run(ctx context.Context, inbox adapters.Inbox) error {
	inbox.Connected(true)
	defer inbox.Connected(false)
	defer a.locked(a.draft.erase)
	a.locked(func() { a.inbox = inbox })
	err := a.loadChoices(ctx)
	switch {
	case err != nil:
	case a.asksOnce():
		err = a.ask(ctx)
	default:
		err = a.chat(ctx)
	}
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}

func (a *Adapter) ask(ctx context.Context) error {
	m, err := a.parse(ctx, a.cfg.Question, a.cfg.Attach)
	if err != nil {
		return err
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	return a.exchange(ctx, m, interrupts)
}

// chat returns io.EOF when the person leaves.
func (a *Adapter) chat(ctx context.Context) error {
	read := lineReader(a.cfg.In)
	var interrupts chan os.Signal
	if a.canEdit() {
		editor := a.newEditor()
		defer editor.Close()
		read, interrupts = editor.read, make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		defer signal.Stop(interrupts)
		fmt.Fprintln(a.cfg.Out, faint(a.cfg.Out, notice.TerminalWelcome.Text(ctx)))
	}
	for {
		line, err := readUntilDone(ctx, read)
		if err != nil {
			return err
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		switch m, err := a.parse(ctx, line, nil); {
		case errors.Is(err, io.EOF):
			return err
		case err != nil:
			fmt.Fprintln(a.cfg.Err, oneLine(err.Error()))
		default:
			if err := a.exchange(ctx, m, interrupts); err != nil {
				return err
			}
		}
	}
}

// exchange sends m and waits until the bot has dealt with it. One interrupt
// stops the answer, and a second gives up on it and leaves.
func (a *Adapter) exchange(ctx context.Context, m adapters.Message, interrupts <-chan os.Signal) error {
	err := a.send(ctx, m)
	for stopping := false; err == nil; {
		select {
		case <-a.finished:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-interrupts:
			if stopping {
				return io.EOF
			}
			stopping, err = true, a.send(ctx, adapters.Message{Kind: adapters.Slash, Text: "stop"})
		}
	}
	return err
}

func (a *Adapter) send(ctx context.Context, m adapters.Message) error {
	m.ID, m.Conversation, m.Direct, m.Time = rand.Text(), a.Conversation(), true, time.Now()
	m.From = adapters.User{ID: "local", Name: userName()}
	a.locked(func() {
		select {
		case <-a.finished: // an answer that ended just as it was stopped
		default:
		}
		a.awaited[m.ID] = true
		if m.Kind != adapters.Slash { // from here on, a number is just a number
			a.offer(ctx, choices{Post: a.choices.Post})
		}
	})
	return a.inbox.Receive(ctx, m)
}

// Finished tells the adapter that the bot has completely dealt with m. It does
// not block, and ignores messages that this adapter did not send.
func (a *Adapter) Finished(m adapters.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.awaited[m.ID] {
		return
	}
	if delete(a.awaited, m.ID); len(a.awaited) == 0 {
		a.draft.erase()
		a.finished <- struct{}{} // send emptied it
	}
}

func (a *Adapter) locked(fn func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	fn()
}

var userName = sync.OnceValue(func() string {
	u, err := user.Current()
	if err != nil {
		return ""
	}
	return u.Username
})
