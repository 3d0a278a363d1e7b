package discord

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/switchboard/switchboard/adapters"
)

// An urgency is how many requests a request must leave for more urgent ones.
type urgency int

const (
	needed   urgency = iota // answers and reads
	progress                // a draft with text
	cosmetic                // a status or the typing sign
)

// Discord allows a bot 50 requests in any second, which a rate and a burst share.
// Its figures for a channel are unpublished, so the headers have the last word.
const (
	botRate, botBurst         = 30, 20
	channelRate, channelBurst = 1, 3
	crowdedRate               = 45
)

// limits keeps to the limits that Discord has announced, and rations drafts so
// that answers seldom meet them.
type limits struct {
	bot     *rate.Limiter
	crowded *rate.Limiter

	mu       sync.Mutex
	channels *lru.Cache[string, *rate.Limiter]
	routes   *lru.Cache[string, window] // only those that are nearly used up
	paused   time.Time                  // the end of the last global 429
}

type window struct {
	remaining int
	reset     time.Time
}

func newLimits() *limits {
	return &limits{
		bot: rate.NewLimiter(botRate, botBurst), crowded: rate.NewLimiter(crowdedRate, 1),
		channels: newCache[*rate.Limiter](1024), routes: newCache[window](4096),
	}
}

// admit returns a Busy if r may not go out yet.
func (l *limits) admit(ctx context.Context, r request) error {
	l.mu.Lock()
	now := time.Now()
	wait := l.take(r, now)
	crowded := r.global() && now.Sub(l.paused) < 10*time.Second
	l.mu.Unlock()
	if wait > 0 {
		return &adapters.Busy{RetryAfter: wait}
	}
	// All that waited out a global 429 would otherwise go at once and earn
	// another, and enough of those get the address banned.
	if crowded {
		return l.crowded.Wait(ctx)
	}
	return nil
}

func (l *limits) take(r request, now time.Time) time.Duration {
	route := r.route()
	w, tight := l.routes.Get(route)
	if tight = tight && now.Before(w.reset); tight && w.remaining <= int(r.urgency) {
		return w.reset.Sub(now)
	}
	if r.global() {
		if now.Before(l.paused) {
			return l.paused.Sub(now)
		}
		if r.urgency != needed && l.bot.TokensAt(now) < float64(r.urgency*r.urgency) {
			return time.Second / 2
		}
		if l.bot.TokensAt(now) > -botRate { // a rush of answers holds drafts back for a second at most
			l.bot.ReserveN(now, 1)
		}
	}
	if tight {
		l.routes.Add(route, window{w.remaining - 1, w.reset})
	}
	return 0
}

// draft takes one draft from a channel's allowance, or returns a Busy.
func (l *limits) draft(channel string, u urgency) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	pace, ok := l.channels.Get(channel)
	if !ok {
		pace = rate.NewLimiter(channelRate, channelBurst)
		l.channels.Add(channel, pace)
	}
	if short := float64(u) - pace.Tokens(); short > 0 {
		return &adapters.Busy{RetryAfter: seconds(short / channelRate)}
	}
	pace.Allow()
	return nil
}

// observe learns from a response's headers.
func (l *limits) observe(r request, h http.Header) {
	remaining, err := strconv.Atoi(h.Get("X-RateLimit-Remaining"))
	if err != nil || remaining > int(cosmetic) {
		return
	}
	after, _ := strconv.ParseFloat(h.Get("X-RateLimit-Reset-After"), 64)
	l.narrow(r.route(), window{remaining, time.Now().Add(seconds(after))})
}

// narrow never widens a window, since responses may overtake each other.
func (l *limits) narrow(route string, w window) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if old, ok := l.routes.Peek(route); ok && time.Now().Before(old.reset) {
		w = window{min(w.remaining, old.remaining), later(w.reset, old.reset)}
	}
	l.routes.Add(route, w)
}

// refused records a 429.
func (l *limits) refused(r request, h http.Header, body []byte) *adapters.Busy {
	var told struct {
		RetryAfter float64 `json:"retry_after"`
		Global     bool    `json:"global"`
	}
	if json.Unmarshal(body, &told) != nil || told.RetryAfter <= 0 { // a proxy has only the header, in whole seconds
		header, _ := strconv.Atoi(h.Get("Retry-After"))
		told.RetryAfter = float64(max(header, 1))
	}
	wait := seconds(told.RetryAfter)
	l.narrow(r.route(), window{0, time.Now().Add(wait)})
	if told.Global {
		l.mu.Lock()
		l.paused = later(l.paused, time.Now().Add(wait))
		l.mu.Unlock()
	}
	return &adapters.Busy{RetryAfter: wait}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
