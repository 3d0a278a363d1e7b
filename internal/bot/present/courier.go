// Package present turns an answer into one reply: it renders the evidence,
// paces the drafts, and delivers the result exactly once.
package present

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/switchboard/switchboard/adapters"
)

// A Ledger remembers what was posted for a message, across crashes.
type Ledger interface {
	Record(ctx context.Context, receipt []byte) error
	// Held reports whether posting is still this process's business.
	Held() bool
}

// ErrNotHeld is the error of a post that another process may now be making.
var ErrNotHeld = errors.New("the message is no longer this process's to answer")

const (
	// callTimeout bounds one request to a platform, uploads included.
	callTimeout = time.Minute
	// outageLimit is how long a platform may fail before a reply counts as undeliverable.
	outageLimit = 6 * time.Hour
)

// A Courier makes the posts for one message. It is not safe for concurrent use.
type Courier struct {
	adapter adapters.Adapter
	ledger  Ledger
	log     *slog.Logger
	// resumed means that an earlier attempt may have posted more than it recorded.
	resumed bool
	ids     map[string]string        // by key; "" once known not to exist
	unsure  map[string]bool          // keys whose creation had no clear outcome
	shown   map[string]adapters.Post // the last successful Put of each key
	unsaved bool
}

// NewCourier returns a courier that knows what receipt, which may be nil, recorded.
func NewCourier(a adapters.Adapter, ledger Ledger, receipt []byte, resumed bool, log *slog.Logger) *Courier {
	c := &Courier{adapter: a, ledger: ledger, log: log, resumed: resumed,
		ids: map[string]string{}, unsure: map[string]bool{}, shown: map[string]adapters.Post{}}
	_ = json.Unmarshal(receipt, &c.ids) // without a receipt, each post is looked for
	return c
}

// A Target is the place of one reply.
type Target struct {
	To adapters.Message `json:"to"`
	// Name tells the reply apart from every other that the bot posts.
	Name string `json:"name"`
}

func (t Target) key(kind string, n int) string {
	sum := sha256.Sum256([]byte(t.Name))
	return fmt.Sprintf("%s%s-%d", hex.EncodeToString(sum[:8]), kind, n)
}

// posts splits a reply. Files have keys of their own, since a part that held
// a draft's text cannot be edited into a file.
func (c *Courier) posts(t Target, r adapters.Reply) (posts []adapters.Post, texts int) {
	for i, part := range c.adapter.Split(r) {
		key := t.key("f", i-texts)
		if len(part.Files) == 0 || part.Text != "" {
			key, texts = t.key("", texts), texts+1
		}
		posts = append(posts, adapters.Post{Reply: part, To: t.To, Key: key})
	}
	return posts, texts
}

// Draft shows a reply in progress, as far as the platform can afford it.
func (c *Courier) Draft(ctx context.Context, t Target, r adapters.Reply) error {
	posts, texts := c.posts(t, r)
	for _, p := range posts {
		p.Draft = true
		if err := c.put(ctx, p); err != nil {
			return err
		}
	}
	if c.ids[t.key("", texts)] != "" { // a longer draft was withdrawn
		if err := c.trim(ctx, t, texts); err != nil {
			return err
		}
	}
	return c.save(ctx)
}

// Deliver replaces any draft with the whole reply, waiting out rate limits and
// outages, and returns its posts with their IDs. A reply whose first part can
// never be posted fails with [adapters.ErrUndeliverable].
func (c *Courier) Deliver(ctx context.Context, t Target, r adapters.Reply) ([]adapters.Post, error) {
	posts, texts := c.posts(t, r)
	var lost []string
	for i, p := range posts {
		err := c.persist(ctx, func() error { return c.put(ctx, p) })
		if i > 0 && len(p.Files) > 0 && errors.Is(err, adapters.ErrUndeliverable) {
			c.log.WarnContext(ctx, "could not attach a file", "error", err)
			lost = append(lost, p.Files[0].Name)
		} else if err != nil {
			return nil, err
		}
		posts[i].ID = c.ids[p.Key]
	}
	if len(lost) > 0 && texts > 0 {
		last := &posts[texts-1]
		last.Footer += fmt.Sprintf(" · could not attach %s: no permission, or too large", lost[0])
		c.Amend(ctx, *last)
	}
	err := c.persist(ctx, func() error { return c.trim(ctx, t, texts) })
	if errors.Is(err, adapters.ErrUndeliverable) {
		err = nil
	}
	return posts, err
}

// Amend edits a finished post, if that can be done soon.
func (c *Courier) Amend(ctx context.Context, p adapters.Post) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	err := c.persist(ctx, func() error {
		_, err := c.adapter.Put(ctx, p)
		if errors.Is(err, adapters.ErrGone) {
			return nil
		}
		return err
	})
	if err != nil {
		c.log.WarnContext(ctx, "could not edit an earlier post", "error", err)
	}
}

// put makes one part show p, creating it at most once.
func (c *Courier) put(ctx context.Context, p adapters.Post) (err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if p.ID, err = c.locate(ctx, p); err != nil {
		return err
	}
	isFile := p.Text == "" && len(p.Files) > 0
	if p.ID != "" && (isFile || reflect.DeepEqual(p, c.shown[p.Key])) {
		return nil
	}
	// The last id needs no record of its own: finishing the message follows at once.
	if err := c.save(ctx); err != nil {
		return err
	}
	if !c.ledger.Held() {
		return ErrNotHeld
	}
	delete(c.shown, p.Key)
	id, err := c.adapter.Put(ctx, p)
	_, busy := errors.AsType[*adapters.Busy](err)
	switch {
	case err == nil:
		c.unsaved = c.unsaved || id != p.ID
		p.ID = id
		c.ids[p.Key], c.shown[p.Key] = id, p
	case errors.Is(err, adapters.ErrGone):
		c.ids[p.Key] = ""
	case p.ID == "" && !busy:
		c.unsure[p.Key] = true
	}
	return err
}

// locate returns the id of p's message, or "" if it does not exist.
func (c *Courier) locate(ctx context.Context, p adapters.Post) (string, error) {
	id, known := c.ids[p.Key]
	if id != "" || !c.unsure[p.Key] && (known || !c.resumed) {
		return id, nil
	}
	id, err := c.adapter.Find(ctx, p)
	if err == nil {
		c.ids[p.Key], c.unsure[p.Key] = id, false
	}
	return id, err
}

// trim deletes the text parts from the nth on, last first so that a crash leaves no gap.
func (c *Courier) trim(ctx context.Context, t Target, n int) (err error) {
	p := adapters.Post{To: t.To, Key: t.key("", n)}
	if p.ID, err = c.locate(ctx, p); err != nil || p.ID == "" {
		return err
	}
	if err := c.trim(ctx, t, n+1); err != nil {
		return err
	}
	if !c.ledger.Held() {
		return ErrNotHeld
	}
	if err := c.adapter.Delete(ctx, p); err != nil {
		return err
	}
	c.ids[p.Key], c.unsaved = "", true
	return nil
}

func (c *Courier) save(ctx context.Context) error {
	if !c.unsaved {
		return nil
	}
	existing := map[string]string{}
	for key, id := range c.ids {
		if id != "" {
			existing[key] = id
		}
	}
	receipt, err := json.Marshal(existing)
	if err == nil {
		err = c.ledger.Record(ctx, receipt)
	}
	if err != nil {
		return backoff.Permanent(err)
	}
	c.unsaved = false
	return nil
}

// persist repeats try until it works or never can.
func (c *Courier) persist(ctx context.Context, try func() error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 30 * time.Second}
	var passing error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		passing = nil
		_, permanent := errors.AsType[*backoff.PermanentError](err)
		switch busy, _ := errors.AsType[*adapters.Busy](err); {
		case err == nil || permanent:
		case errors.Is(err, adapters.ErrUndeliverable) || errors.Is(err, ErrNotHeld):
			err = backoff.Permanent(err)
		case busy != nil:
			passing, err = err, &backoff.RetryAfterError{Duration: busy.RetryAfter}
		case ctx.Err() == nil:
			passing = err
			c.log.WarnContext(ctx, "a post failed; trying again", "error", err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(outageLimit))
	if passing != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: gave up after %v: %w", adapters.ErrUndeliverable, outageLimit, passing)
	}
	return err
}
