package slack

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

// Slack's minute does not begin again when the bot does. So the budget is saved
// as it changes, which Slack's own limits keep to a few times a second.

const spentKey = "slack/budget"

// draftMethods are those that both drafts and answers spend.
var draftMethods = []string{updateMessage, startStream, appendStream, stopStream}

// spent is what a restart must know of the budget.
type spent struct {
	// Calls has the time of each, in Unix milliseconds.
	Calls map[string][]int64 `json:"calls"`
	// Drafts says, under each unfinished draft's key, whether it is an open stream.
	Drafts map[string]bool `json:"drafts"`
}

func (b *budget) signal() {
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// remember takes up the budget that the last process left, and keeps saving it
// until ctx ends or stop is called.
func (b *budget) remember(ctx context.Context, inbox adapters.Inbox, log *slog.Logger) (stop func()) {
	// Without it, the worst outcome is an answer that is posted afresh instead of edited.
	saved, _ := inbox.Load(ctx, spentKey)
	b.restore(decode[spent](saved[spentKey]))

	ctx, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-b.changed:
			}
			value, _ := json.Marshal(b.snapshot()) // numbers and strings always encode
			if err := inbox.Save(ctx, spentKey, value); err != nil {
				log.Debug("cannot save the rate budget", "error", err)
			}
		}
	})
	return func() {
		cancel()
		saving.Wait()
	}
}

func (b *budget) snapshot() spent {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := spent{Calls: map[string][]int64{}, Drafts: map[string]bool{}}
	for _, method := range draftMethods {
		for _, at := range b.calls[method] {
			s.Calls[method] = append(s.Calls[method], at.UnixMilli())
		}
	}
	for key, d := range b.drafts {
		s.Drafts[key] = d.streaming
	}
	return s
}

func (b *budget) restore(s *spent) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for method, times := range s.Calls {
		for _, at := range times {
			b.calls[method] = append(b.calls[method], time.UnixMilli(at))
		}
		slices.SortFunc(b.calls[method], time.Time.Compare)
	}
	if edits := b.calls[updateMessage]; len(s.Drafts) > 0 && len(edits) > 0 {
		b.unsure = edits[len(edits)-1].Add(time.Minute)
	}
	for key, streaming := range s.Drafts {
		if _, known := b.drafts[key]; !known {
			b.drafts[key] = draft{key: key, streaming: streaming, inherited: true, touched: time.Now()}
		}
	}
}
