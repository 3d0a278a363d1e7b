// Command adapter puts Switchboard on a platform of its own: each line of
// standard input is a question, and each answer goes to standard output.
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/switchboard/switchboard"
	"github.com/switchboard/switchboard/adapters"
)

// lines is the least that an [adapters.Adapter] can be.
type lines struct {
	in       io.Reader
	out      io.Writer
	answered chan struct{}
}

func (*lines) Name() string { return "lines" }

// Run waits for each answer, since the bot stops once it returns.
func (l *lines) Run(ctx context.Context, inbox adapters.Inbox) error {
	inbox.Connected(true)
	input := bufio.NewScanner(l.in)
	for input.Scan() {
		err := inbox.Receive(ctx, adapters.Message{
			ID:           rand.Text(),
			Conversation: adapters.Conversation{Platform: l.Name(), Channel: "input"},
			From:         adapters.User{ID: "reader"},
			Text:         input.Text(),
		})
		if err != nil {
			return err
		}
		select {
		case <-l.answered:
		case <-ctx.Done():
			return nil
		}
	}
	return input.Err()
}

// Split leaves a reply whole, since a stream has no limit on a message's size.
func (*lines) Split(r adapters.Reply) []adapters.Reply { return []adapters.Reply{r} }

// Put passes over drafts, since what is printed cannot be edited.
func (l *lines) Put(_ context.Context, p adapters.Post) (id string, err error) {
	if p.Draft {
		return p.Key, nil
	}
	_, err = fmt.Fprintln(l.out, p.Text)
	select {
	case l.answered <- struct{}{}:
	default:
	}
	return p.Key, err
}

// Find and Delete have no earlier posts to look at.
func (*lines) Find(context.Context, adapters.Post) (string, error) { return "", nil }
func (*lines) Delete(context.Context, adapters.Post) error         { return nil }

func run(ctx context.Context, file string, in io.Reader, out io.Writer) error {
	platform := &lines{in: in, out: out, answered: make(chan struct{}, 1)}
	bot, err := switchboard.New(switchboard.Config{File: file, Adapters: []adapters.Adapter{platform}})
	if err != nil {
		return err
	}
	return bot.Run(ctx)
}

func main() {
	if err := run(context.Background(), "", os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
