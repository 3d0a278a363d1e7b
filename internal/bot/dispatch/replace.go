package dispatch

import (
	"sync"

	"github.com/switchboard/switchboard/internal/bot/handler"
)

// holders counts the messages under way, in a group for each config that was in force when they were taken up.
type holders struct {
	mu     sync.Mutex
	latest *sync.WaitGroup
}

// join is called before the message loads its snapshot, so that is never older than its group's.
func (h *holders) join() *sync.WaitGroup {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.latest == nil {
		h.latest = &sync.WaitGroup{}
	}
	h.latest.Add(1)
	return h.latest
}

// Replace is [Dispatcher.Use] for a caller who has something to release. wait
// returns once no message is left on any earlier snapshot. It must be called, once.
func (d *Dispatcher) Replace(s *handler.Snapshot) (wait func()) {
	d.Use(s)
	h, next := &d.holders, &sync.WaitGroup{}
	next.Add(1) // for those of the old group who loaded the new snapshot
	h.mu.Lock()
	defer h.mu.Unlock()
	old := h.latest
	h.latest = next
	return func() {
		if old != nil {
			old.Wait()
		}
		next.Done()
	}
}
