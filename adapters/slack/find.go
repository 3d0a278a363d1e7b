package slack

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

// clockSkew is how far this machine's clock may be ahead of Slack's.
const clockSkew = 5 * time.Minute

// searchesAtOnce is so few that all their pages fit in a minute's reads. A search that is
// rate-limited starts again, so many long ones could use up every minute and none finish.
const searchesAtOnce = 4

// Find returns the message that bears p.Key or, failing that, the stream that
// the bot left open after the question: Slack lets a stream bear a key only
// once it is stopped. So settle a reply's parts in order. A post that only one
// person can see is never found.
func (a *Adapter) Find(ctx context.Context, p adapters.Post) (string, error) {
	a.doubtSession(p.To)
	if ephemeral(p) && len(p.Files) == 0 {
		return "", nil
	}
	id, err := a.find(ctx, p)
	err = a.judge(ctx, err)
	if errors.Is(err, adapters.ErrUndeliverable) {
		a.cfg.Logger.Warn("cannot look for an earlier reply, so it may appear twice",
			"channel", p.To.Conversation.Channel, "error", err)
		return "", nil
	}
	return id, err
}

func (a *Adapter) find(ctx context.Context, p adapters.Post) (string, error) {
	if err := a.searches.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer a.searches.Release(1)
	self, err := a.identify(ctx)
	if err != nil {
		return "", err
	}
	id, err := a.search(ctx, self, p, p.To.Conversation)
	if refused(err, "thread_not_found") {
		err = a.removeStray(ctx, self, p)
	}
	return id, err
}

// removeStray removes an answer that landed in the channel because its
// question had been deleted.
func (a *Adapter) removeStray(ctx context.Context, self *identity, p adapters.Post) (err error) {
	p.ID, err = a.search(ctx, self, p, adapters.Conversation{Channel: p.To.Conversation.Channel})
	if err != nil || p.ID == "" {
		return err
	}
	return a.delete(ctx, p)
}

func (a *Adapter) search(ctx context.Context, self *identity, p adapters.Post, in adapters.Conversation) (string, error) {
	asked := p.To.Kind == "" && p.To.ID != ""
	after := p.To.ID
	if !asked {
		after = formatTS(p.To.Time.Add(-clockSkew))
	}
	keyless := ""
	for page, err := range a.messages(ctx, span{in: in, after: after}) {
		if err != nil {
			return "", err
		}
		for i := range page.items {
			m := &page.items[i]
			if !self.wrote(m) || m.Timestamp <= after {
				continue
			}
			switch files := decodeNodes(m.Files); {
			case len(files) > 0:
				if slices.Contains(m.blockIDs(), p.Key) {
					return files[0].str("id"), nil
				}
			case m.key() == p.Key && p.To.Kind == adapters.Slash:
				return responseID(p), nil // the Web API may not edit a response
			case m.key() == p.Key:
				return m.Timestamp, nil
			case m.key() == "" && m.Metadata.Type == "":
				keyless = m.Timestamp
			}
		}
	}
	other, open := a.budget.stream(in)
	if !asked || in.Thread == "" || len(p.Files) > 0 || open && other.id == keyless && other.key != p.Key {
		return "", nil
	}
	return keyless, nil
}

func (m *message) blockIDs() (ids []string) {
	for _, b := range decodeNodes(m.Blocks) {
		ids = append(ids, b.str("block_id"))
	}
	return ids
}

// key returns the key that one of the bot's text messages bears, if any.
func (m *message) key() string {
	for _, id := range m.blockIDs() {
		if key, ok := strings.CutPrefix(id, keyBlock); ok {
			return key
		}
	}
	return m.Metadata.Payload.Key
}
