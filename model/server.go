package model

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxTries counts the tries on the last server; one with a fallback has one less.
	maxTries = 4
	// firstDelay triples with each try, so a server's delays add up to about 3 s.
	firstDelay = 250 * time.Millisecond
	// shortWait bounds a call's wait on Retry-After; longWait does so for a rate
	// limit when there is no other server to turn to.
	shortWait, longWait = 4 * time.Second, time.Minute
	// downFor is how long a server that failed is passed over.
	downFor = 30 * time.Second
)

// A server is one configured model, with what all calls to it have learnt.
type server struct {
	Config
	prefix string // of its config keys

	quirks     atomic.Uint32
	record     trackRecord
	warned     atomic.Bool // that it cuts prompts
	saysStop   atomic.Bool // it has ended a reply with that finish_reason
	badSchemas schemaSet

	mu        sync.Mutex
	downUntil time.Time
	resumeAt  time.Time // from Retry-After
	pausedBy  *fault
}

func newServer(cfg Config, prefix string) *server {
	s := &server{Config: cfg, prefix: prefix}
	s.quirks.Store(uint32(knownQuirks(cfg)))
	return s
}

// retry runs try until it succeeds or is not worth repeating. last says that no
// other server is left to ask.
func (s *server) retry(ctx context.Context, last bool, try func() *fault) *fault {
	tries, delay := maxTries, firstDelay
	if !last {
		tries--
	}
	var waited time.Duration
	for {
		if f := s.awaitTurn(ctx, last, &waited); f != nil {
			return f
		}
		known := s.knows()
		f := try()
		if f == nil {
			s.markUp()
			return nil
		}
		if ctx.Err() != nil || f.kind == abandoned || f.kind == overflow {
			return f
		}
		if f.quirk&^known != 0 {
			s.learn(f.quirk, f.Error())
			continue
		}
		s.pause(f)
		tries -= f.kind.cost()
		s.Logger.WarnContext(ctx, "model call failed", "model", s.Name, "error", f, "retry", tries > 0)
		if tries <= 0 {
			if f.kind.isOutage() {
				s.markDown()
			}
			return f
		}
		if f.retryAfter == 0 {
			sleep(ctx, delay*3/4+rand.N(delay/2))
			delay *= 3
		}
	}
}

// awaitTurn waits out any Retry-After, or returns its cause if that would take
// the call's total wait too far.
func (s *server) awaitTurn(ctx context.Context, last bool, waited *time.Duration) *fault {
	for ctx.Err() == nil {
		s.mu.Lock()
		wait, cause := time.Until(s.resumeAt), s.pausedBy
		s.mu.Unlock()
		if wait <= 0 {
			return nil
		}
		*waited += wait
		if *waited > longWait || *waited > shortWait && (!last || cause.kind != limited) {
			return cause
		}
		sleep(ctx, wait+rand.N(wait/10+1)) // so that those who waited do not all return at once
	}
	return &fault{kind: abandoned, err: ctx.Err()}
}

func (s *server) pause(f *fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := time.Now().Add(f.retryAfter); f.retryAfter > 0 && at.After(s.resumeAt) {
		s.resumeAt, s.pausedBy = at, f
	}
}

func (s *server) isDown() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.downUntil)
}

func (s *server) markDown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.downUntil = time.Now().Add(downFor)
}

func (s *server) markUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.downUntil = time.Time{}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
