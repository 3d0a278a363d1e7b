package terminal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Split returns r whole.
func (*Adapter) Split(r adapters.Reply) []adapters.Reply { return []adapters.Reply{r} }

// Put shows a post. A draft is redrawn in place, and only on a terminal.
// Printed text cannot be taken back, so an edit shows just its footer.
func (a *Adapter) Put(ctx context.Context, p adapters.Post) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := cmp.Or(p.ID, p.Key)
	// The answer to a choice is addressed to the question that led to it. A schedule's is addressed to none.
	awaited := len(a.awaited) > 0 && p.To.ID != ""
	if p.Draft {
		if a.cfg.Quiet || !awaited || !a.draft.show(id, p.Reply) {
			return "", &adapters.Busy{RetryAfter: time.Second}
		}
		return id, nil
	}
	a.draft.erase()
	edit := a.shown[id] || id == a.choices.Post && len(p.Buttons) == 0
	if edit {
		p.Text, p.Files = "", nil
	}
	out := a.cfg.Out
	if a.asksOnce() && (edit || !awaited) {
		out = a.cfg.Err
	}
	if len(p.Buttons) > 0 || id == a.choices.Post {
		c := choices{Post: id}
		for _, b := range p.Buttons {
			c.Values = append(c.Values, b.Value)
		}
		a.offer(ctx, c)
	}
	a.shown[id] = true
	if err := a.print(out, layout(ctx, out, p.Reply, a.saveAll(ctx, p.Files))); err != nil {
		return "", fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	return id, nil
}

func (a *Adapter) saveAll(ctx context.Context, files []adapters.File) (paths []string) {
	for _, file := range files {
		path, err := save(a.cfg.FilesDir, file)
		if err != nil {
			fmt.Fprintln(a.cfg.Err, oneLine(notice.FileNotSaved.Text(ctx, file.Name, err)))
			continue
		}
		paths = append(paths, path)
	}
	a.saved = append(a.saved, paths...)
	return paths
}

func (a *Adapter) print(out io.Writer, text string) error {
	if a.cfg.Quiet || text == "" {
		return nil
	}
	if !a.asksOnce() {
		text += "\n"
	}
	if a.prompting {
		text = "\r" + ansi.EraseEntireLine + text
		defer redrawPrompt()
	}
	_, err := io.WriteString(out, text+"\n")
	return err
}

func layout(ctx context.Context, out io.Writer, r adapters.Reply, paths []string) string {
	var buttons, notes []string
	for i, b := range r.Buttons {
		buttons = append(buttons, fmt.Sprintf("[%d] %s", i+1, oneLine(b.Label)))
	}
	if buttons != nil {
		notes = append(notes, strings.Join(buttons, "   ")+faint(out, "   "+notice.ReplyWithANumber.Text(ctx)))
	}
	for _, path := range paths {
		notes = append(notes, notice.FileSaved.Text(ctx, oneLine(path)))
	}
	if r.Footer != "" {
		notes = append(notes, faint(out, "— "+oneLine(r.Footer)))
	}
	return strings.Trim(render(out, r.Text)+"\n\n"+strings.Join(notes, "\n"), "\n")
}

// Find knows only this process's posts: what an earlier one printed is not on this screen.
func (a *Adapter) Find(_ context.Context, p adapters.Post) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.shown[p.Key] || a.draft.id == p.Key {
		return p.Key, nil
	}
	return "", nil
}

// Delete erases a draft. Anything else stays on the screen.
func (a *Adapter) Delete(_ context.Context, p adapters.Post) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.draft.id == p.ID {
		a.draft.erase()
	}
	return nil
}
