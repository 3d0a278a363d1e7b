package memory

import (
	"context"
	"crypto/rand"
	"sync"
)

// A queue hands out lanes that may have messages.
type queue interface {
	// wake has the lane drained at least once more from now.
	wake(ctx context.Context, lane string)
	work(ctx context.Context, n int, drain func(context.Context, string)) error
	// lease returns a test of whether the lanes held now are held still.
	lease() func() bool
}

func privateLanes() string { return privatePrefix + rand.Text()[:8] + "/" }

// localQueue serves lanes that no other process touches, first come first served.
type localQueue struct {
	mu      sync.Mutex
	ready   []string
	again   map[string]bool // for lanes that are ready or running: woken since they began
	changed chan struct{}
}

func newLocalQueue() *localQueue {
	return &localQueue{again: map[string]bool{}, changed: make(chan struct{}, 1)}
}

func (q *localQueue) lease() func() bool { return func() bool { return true } }

func (q *localQueue) wake(_ context.Context, lane string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, known := q.again[lane]; !known {
		q.enqueue(lane)
	}
	q.again[lane] = true
}

func (q *localQueue) enqueue(lane string) {
	q.ready = append(q.ready, lane)
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

func (q *localQueue) take(ctx context.Context) (lane string, ok bool) {
	for ctx.Err() == nil {
		q.mu.Lock()
		if ok = len(q.ready) > 0; ok {
			lane, q.ready = q.ready[0], q.ready[1:]
			q.again[lane] = false
		}
		q.mu.Unlock()
		if ok {
			break
		}
		select {
		case <-q.changed:
		case <-ctx.Done():
		}
	}
	return lane, ok
}

func (q *localQueue) done(lane string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.again[lane] {
		q.enqueue(lane)
	} else {
		delete(q.again, lane)
	}
}

func (q *localQueue) work(ctx context.Context, n int, drain func(context.Context, string)) error {
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, n)
	for {
		slots <- struct{}{}
		lane, ok := q.take(ctx)
		if !ok {
			return nil
		}
		running.Go(func() {
			drain(context.WithoutCancel(ctx), lane)
			q.done(lane)
			<-slots
		})
	}
}
