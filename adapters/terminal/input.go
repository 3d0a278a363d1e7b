package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/peterh/liner"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/typedpath"
)

// parse says what a line means. The error is io.EOF if that is to leave.
func (a *Adapter) parse(ctx context.Context, line string, paths []string) (m adapters.Message, err error) {
	m.Text = strings.TrimSpace(strings.ToValidUTF8(line, "\uFFFD"))
	word, rest := cutWord(m.Text)
	switch click, clicked := a.click(m.Text); {
	case clicked && len(paths) == 0:
		return click, nil
	case word == "/quit" || word == "/exit":
		return m, io.EOF
	case word == "/attach":
		var path string
		if path, m.Text = typedpath.Cut(rest); path == "" {
			return m, notice.AttachWhat.Err(ctx)
		}
		paths = append(slices.Clip(paths), path)
	case len(word) > 1 && strings.LastIndex(word, "/") == 0: // "/etc/hosts is what?" is a question
		m.Kind, m.Text = adapters.Slash, m.Text[1:]
	}
	for _, path := range paths {
		file, err := attachment(path)
		if err != nil {
			return m, fmt.Errorf("%s: %w", notice.CannotAttach.Text(ctx), err)
		}
		m.Attachments = append(m.Attachments, file)
	}
	return m, nil
}

func cutWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func lineReader(in io.Reader) func() (string, error) {
	r := bufio.NewReader(in)
	return func() (string, error) {
		line, err := r.ReadString('\n')
		if line != "" && errors.Is(err, io.EOF) {
			err = nil
		}
		return line, err
	}
}

// readUntilDone leaves the read behind when ctx ends, as one of standard input cannot be cancelled.
func readUntilDone(ctx context.Context, read func() (string, error)) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type editor struct {
	*liner.State
	adapter *Adapter
}

// canEdit allows for liner, which works on the standard streams only.
func (a *Adapter) canEdit() bool {
	_, _, screen := size(a.cfg.Out)
	_, err := liner.TerminalMode()
	return screen && err == nil && a.cfg.In == os.Stdin && a.cfg.Out == os.Stdout
}

// newEditor keeps its history in memory only, so that a reset leaves nothing on disk.
func (a *Adapter) newEditor() editor {
	e := editor{liner.NewLiner(), a}
	e.SetTabCompletionStyle(liner.TabPrints)
	e.SetCompleter(func(line string) (matches []string) {
		for _, c := range append([]adapters.Command{{Name: "attach"}, {Name: "quit"}}, a.cfg.Commands...) {
			if line != "" && strings.HasPrefix("/"+c.Name, line) {
				matches = append(matches, "/"+c.Name+" ")
			}
		}
		return slices.Sorted(slices.Values(matches))
	})
	return e
}

func (e editor) read() (string, error) {
	a := e.adapter
	a.locked(func() { a.prompting = true })
	defer a.locked(func() { a.prompting = false })
	line, err := e.Prompt("> ")
	if err != nil {
		fmt.Fprintln(a.cfg.Out) // the shell's prompt needs a line of its own
	} else if strings.TrimSpace(line) != "" {
		e.AppendHistory(line)
	}
	return line, err
}
