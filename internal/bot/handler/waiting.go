package handler

import (
	"context"
	"time"
)

// Waiting says that the message waits for its platform until done is called. If
// that is slow, as under a rate limit, a kill meanwhile is not held against the message.
func (r *Request) Waiting(ctx context.Context) (done func()) {
	const slow = 50 * time.Millisecond
	released := make(chan struct{})
	timer := time.AfterFunc(slow, func() {
		defer close(released)
		_ = r.Job.Release(ctx) // at worst a kill counts against it
	})
	return func() {
		if !timer.Stop() {
			<-released
			_ = r.Job.Resume(ctx) // the job's next write meets the same fault
		}
	}
}
