package perceive

import (
	"context"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// A ration counts the calls of the current hour. A nil ration has no limit.
type ration struct {
	perHour int

	mu    sync.Mutex
	since time.Time
	taken int
}

func (r *ration) take(ctx context.Context) error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) >= time.Hour {
		r.since, r.taken = time.Now(), 0
	}
	if r.taken == r.perHour {
		return notice.AwaitsItsTurn.Err(ctx, r.perHour)
	}
	r.taken++
	return nil
}
