package present

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
)

const (
	// callTimeout bounds one Put, Find or Delete that an answer needs.
	callTimeout = time.Minute
	// extraTimeout bounds any other, before the time for a file's bytes.
	extraTimeout = 10 * time.Second
	// slowestUpload is in bytes a second.
	slowestUpload = 128 << 10
	// maxFailedLooks is when a second copy of a message becomes better than none.
	maxFailedLooks = 3
)

// settle makes one part show *p for good, and sets its ID. It fails with
// [adapters.ErrGone] if the part is a draft that cannot be edited soon.
func (c *Courier) settle(ctx context.Context, p *adapters.Post, wait patience) error {
	part := c.book.part(p.Key)
	err := c.persist(ctx, wait, func() error {
		ctx, cancel := context.WithTimeout(ctx, wait.timeout(*p))
		defer cancel()
		if err := c.locate(ctx, *p); err != nil || part.id != "" {
			return err
		}
		return c.write(ctx, *p)
	})
	if errors.Is(err, adapters.ErrUndeliverable) && c.exists(ctx, *p, once) { // the last try did arrive
		err = nil
	}
	if err != nil {
		return err
	}

	err = c.persist(ctx, forEdits, func() error {
		ctx, cancel := context.WithTimeout(ctx, extraTimeout)
		defer cancel()
		return c.write(ctx, *p)
	})
	p.ID = part.id
	switch {
	case !errors.Is(err, adapters.ErrUndeliverable) && !errors.Is(err, adapters.ErrGone):
		return err
	case drafted(p.Key):
		return fmt.Errorf("%w: %w", adapters.ErrGone, err)
	}
	return nil // any other part was whole when it was created
}

// put makes one part show p, creating it at most once.
func (c *Courier) put(ctx context.Context, p adapters.Post) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := c.locate(ctx, p); err != nil {
		return err
	}
	return c.write(ctx, p)
}

// write creates or edits a part that has been located, unless it shows p already.
func (c *Courier) write(ctx context.Context, p adapters.Post) error {
	part := c.book.part(p.Key)
	p.ID = part.id
	if p.ID != "" && (isFile(p.Reply) || reflect.DeepEqual(p, part.shown)) {
		return nil
	}
	if !opens(p.Key) {
		c.book.begin(p.Key)
	}
	// The last id needs no record of its own: finishing the message follows at once.
	if err := c.save(ctx); err != nil {
		return err
	}
	if !c.ledger.Held() {
		return ErrNotHeld
	}
	part.shown = adapters.Post{}
	id, err := c.adapter.Put(ctx, p)
	if err != nil {
		part.unsure = p.ID == "" && retryAfter(err) == 0 && !errors.Is(err, adapters.ErrUndeliverable) &&
			!errors.Is(err, chat.ErrNotShared)
		return err
	}
	p.ID = id
	part.shown = p
	c.book.found(p.Key, id)
	return nil
}

// locate looks for p's message, if it is not known whether that exists.
func (c *Courier) locate(ctx context.Context, p adapters.Post) error {
	part := c.book.part(p.Key)
	if !part.unsure {
		return nil
	}
	id, err := c.adapter.Find(ctx, p)
	switch {
	case err == nil:
		part.failedLooks = 0
	case passes(err) || ctx.Err() != nil:
		return err
	case part.failedLooks+1 < maxFailedLooks:
		part.failedLooks++
		return err
	default:
		c.log.WarnContext(ctx, "cannot look for an earlier post, so it may appear twice", "error", err)
	}
	part.unsure = false
	// A platform may have to guess at a message that bears no key, and take another part for it.
	if id != "" && !c.book.holds(id) {
		c.book.found(p.Key, id)
	}
	return nil
}

// exists reports whether p's message is known to exist, after looking for it if need be.
func (c *Courier) exists(ctx context.Context, p adapters.Post, wait patience) bool {
	err := c.persist(ctx, wait, func() error {
		ctx, cancel := context.WithTimeout(ctx, extraTimeout)
		defer cancel()
		return c.locate(ctx, p)
	})
	return err == nil && c.book.part(p.Key).id != ""
}

// existing returns t's messages of one kind, from the nth on.
func (c *Courier) existing(ctx context.Context, t Target, k kind, n int) (posts []adapters.Post) {
	for ; ; n++ {
		p := adapters.Post{To: t.To, Key: t.key(k, n)}
		part := c.book.part(p.Key)
		if part.mayExist() && c.exists(ctx, p, forExtras) {
			p.ID = part.id
			posts = append(posts, p)
		} else if !part.begun {
			return posts
		}
	}
}

// delete leaves the book alone, so it may run in the background.
func (c *Courier) delete(ctx context.Context, p adapters.Post) error {
	if !c.ledger.Held() {
		return ErrNotHeld
	}
	ctx, cancel := context.WithTimeout(ctx, extraTimeout)
	defer cancel()
	return c.adapter.Delete(ctx, p)
}

func (c *Courier) save(ctx context.Context) error {
	if !c.book.unsaved {
		return nil
	}
	receipt, err := c.book.receipt()
	if err == nil {
		err = c.ledger.Record(ctx, receipt)
	}
	if err != nil {
		return ledgerError{err}
	}
	c.book.unsaved = false
	return nil
}

// A ledgerError is no fault of the platform's, and is the caller's to deal with.
type ledgerError struct{ error }

func (e ledgerError) Unwrap() error { return e.error }
