// Package present turns an answer into one reply: it renders the evidence,
// paces the drafts, and delivers the result exactly once.
//
// [Render] lays an answer out, [Live] shows it while it is being written, and a
// [Courier] makes the posts. The courier waits at length only to create an
// answer's text or to say what is missing, and only for a fault that is known to
// pass. Everything else gets a few seconds: a draft that cannot be edited is
// replaced, a file is named as missing, and tidying up goes on in the background.
package present

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A Ledger remembers what was posted for a message, across crashes.
type Ledger interface {
	Record(ctx context.Context, receipt []byte) error
	// Held reports whether posting is still this process's business.
	Held() bool
	// Acquit says that the message is not to blame for the process's deaths so far.
	Acquit(ctx context.Context) error
}

// ErrNotHeld is the error of a post that another process may now be making.
var ErrNotHeld = errors.New("the message is no longer this process's to answer")

// A Courier makes the posts for one message. It is not safe for concurrent use.
type Courier struct {
	adapter adapters.Adapter
	ledger  Ledger
	log     *slog.Logger
	book    *book
}

// NewCourier returns a courier that knows what receipt, which may be nil,
// recorded. resumed means that an earlier attempt may have posted more.
func NewCourier(a adapters.Adapter, ledger Ledger, receipt []byte, resumed bool, log *slog.Logger) *Courier {
	return &Courier{adapter: a, ledger: ledger, log: log, book: openBook(receipt, resumed)}
}

// A Target is the place of one reply.
type Target struct {
	To adapters.Message `json:"to"`
	// Name tells the reply apart from every other that the bot posts.
	Name string `json:"name"`
}

// split returns a reply's posts. Files have keys of their own, since a part
// that held a draft's text cannot be edited into a file.
func (c *Courier) split(t Target, r adapters.Reply) (texts, files []adapters.Post) {
	for _, part := range c.adapter.Split(r) {
		if isFile(part) {
			files = append(files, adapters.Post{Reply: part, To: t.To, Key: t.key(filePart, len(files))})
		} else {
			texts = append(texts, adapters.Post{Reply: part, To: t.To, Key: t.key(textPart, len(texts))})
		}
	}
	return texts, files
}

func isFile(part adapters.Reply) bool { return part.Text == "" && len(part.Files) > 0 }

// Draft shows a reply in progress, as far as the platform can afford it. It tries once.
func (c *Courier) Draft(ctx context.Context, t Target, r adapters.Reply) error {
	if c.abandoned(t) {
		return adapters.ErrGone
	}
	texts, _ := c.split(t, r)
	for _, p := range texts {
		p.Draft = true
		err := c.put(ctx, p)
		if err != nil && ctx.Err() != nil && c.book.part(p.Key).mayExist() {
			c.abandon(t) // the request may yet arrive, and overwrite the answer
		}
		if err != nil {
			return err
		}
	}
	surplus := c.existing(ctx, t, textPart, len(texts)) // of a longer draft that was withdrawn
	for _, p := range slices.Backward(surplus) {
		if err := c.delete(ctx, p); err != nil {
			return err
		}
		c.book.part(p.Key).forget()
	}
	return c.save(ctx)
}

// abandon gives up t's drafts, so that the answer is posted afresh.
func (c *Courier) abandon(t Target) { c.book.begin(t.key(repostedPart, 0)) }

func (c *Courier) abandoned(t Target) bool { return c.book.part(t.key(repostedPart, 0)).begun }

// Deliver replaces any draft with the whole reply, and returns its posts with
// their IDs. It waits out rate limits and outages, except to acknowledge a click.
// A file that cannot be posted is named in a last message instead. A reply whose
// text cannot be posted fails with [adapters.ErrUndeliverable], and the person
// is told so if the platform takes that.
func (c *Courier) Deliver(ctx context.Context, t Target, r adapters.Reply) ([]adapters.Post, error) {
	texts, files := c.split(t, r)
	shown, err := c.deliverText(ctx, t, texts)
	if err != nil && !errors.Is(err, adapters.ErrUndeliverable) {
		return nil, err
	}
	c.withdraw(ctx, c.stale(ctx, t, shown))
	if err != nil {
		if t.To.Kind != adapters.Click {
			err = cmp.Or(c.remark(ctx, t, notice.AnswerRefused.Text(ctx)), err)
		}
		return nil, err
	}

	lost, err := c.deliverFiles(ctx, files)
	if err != nil {
		return nil, err
	}
	if len(lost) == 0 {
		c.withdraw(ctx, c.existing(ctx, t, remarkPart, 0)) // from an attempt that fared worse
	} else {
		err = c.remark(ctx, t, notice.NotAttached.Text(ctx, strings.Join(lost, ", ")))
	}
	return append(texts, files...), err
}

// deliverText edits the drafts into the answer or, if one of them cannot be
// edited soon, posts all of it afresh. It sets the posts' keys and IDs, and
// returns how many of them are shown.
func (c *Courier) deliverText(ctx context.Context, t Target, texts []adapters.Post) (shown int, err error) {
	if !c.abandoned(t) {
		shown, err = c.settleAll(ctx, texts, patienceFor(t))
		if !errors.Is(err, adapters.ErrGone) {
			return shown, err
		}
		c.log.WarnContext(ctx, "could not edit a draft, so the answer is posted afresh", "error", err)
		c.abandon(t)
	}
	for i := range texts {
		texts[i].Key = t.key(repostedPart, i)
	}
	return c.settleAll(ctx, texts, patienceFor(t))
}

func (c *Courier) settleAll(ctx context.Context, posts []adapters.Post, wait patience) (shown int, err error) {
	for i := range posts {
		if err := c.settle(ctx, &posts[i], wait); err != nil {
			return i, err
		}
	}
	return len(posts), nil
}

// deliverFiles sets the posts' IDs, and returns the names of the files that it gave up on.
func (c *Courier) deliverFiles(ctx context.Context, files []adapters.Post) (lost []string, err error) {
	wait, stalled := forExtras, false
	for i, p := range files {
		if stalled && !c.book.part(p.Key).mayExist() {
			continue
		}
		err := c.settle(ctx, &files[i], wait)
		if errors.Is(err, adapters.ErrUndeliverable) {
			c.log.WarnContext(ctx, "could not attach a file", "error", err)
			// Ten files must not make the conversation wait ten times.
			wait, stalled = once, stalled || errors.Is(err, context.DeadlineExceeded)
		} else if err != nil {
			return nil, err
		}
	}
	// An upload whose response was lost may have arrived, and a rate limit may have kept that from being seen.
	lookBy := time.Now().Add(lookWait)
	for i, p := range files {
		if c.exists(ctx, p, patience{limit: time.Until(lookBy), failures: 1}) {
			files[i].ID = c.book.part(p.Key).id
		} else {
			lost = append(lost, markdown.Escape(p.Files[0].Name))
		}
	}
	return lost, nil
}

// remark says what became of a reply, and waits as long as the reply itself may. If the platform refuses that too, it is logged.
func (c *Courier) remark(ctx context.Context, t Target, text string) error {
	texts, _ := c.split(t, adapters.Reply{Text: text})
	for i := range texts {
		texts[i].Key = t.key(remarkPart, i)
	}
	_, err := c.settleAll(ctx, texts, patienceFor(t))
	if errors.Is(err, adapters.ErrUndeliverable) {
		c.log.ErrorContext(ctx, "could not say that a reply or its file is missing", "error", err)
		return nil
	}
	return err
}

// stale returns t's text messages beyond the first few, which show the answer.
func (c *Courier) stale(ctx context.Context, t Target, shown int) []adapters.Post {
	if c.abandoned(t) {
		return append(c.existing(ctx, t, textPart, 0), c.existing(ctx, t, repostedPart, shown)...)
	}
	return c.existing(ctx, t, textPart, shown)
}

// withdraw deletes messages, in the background if that takes long.
func (c *Courier) withdraw(ctx context.Context, posts []adapters.Post) {
	if len(posts) == 0 {
		return
	}
	c.aside(ctx, "could not delete a draft", withdrawWait, func(ctx context.Context) (err error) {
		for _, p := range slices.Backward(posts) {
			err = errors.Join(err, c.persist(ctx, inBackground, func() error { return c.delete(ctx, p) }))
		}
		return err
	})
}

// Amend edits a finished post, in the background if that takes more than a moment.
func (c *Courier) Amend(ctx context.Context, p adapters.Post) {
	c.aside(ctx, "could not edit an earlier post", amendWait, func(ctx context.Context) error {
		return c.persist(ctx, inBackground, func() error {
			_, err := c.adapter.Put(ctx, p)
			return err
		})
	})
}
