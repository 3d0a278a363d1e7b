package slack

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

// The methods that are named in more than one place. The last three are plain
// requests, which Slack can rate-limit like a method.
const (
	postMessage   = "chat.postMessage"
	updateMessage = "chat.update"
	startStream   = "chat.startStream"
	appendStream  = "chat.appendStream"
	stopStream    = "chat.stopStream"
	setStatus     = "assistant.threads.setStatus"
	setSession    = "agents.sessions.setStatus"
	usersList     = "users.list"
	channelInfo   = "conversations.info"
	usersInfo     = "users.info"
	readThread    = "conversations.replies"
	authTest      = "auth.test"
	responseURL   = "response_url"
	uploadBytes   = "upload"
	downloadBytes = "download"
)

// perMinute is what Slack allows a workspace, for the methods that have
// optional uses. Calls that an answer needs count too, but are never refused.
var perMinute = map[string]int{
	updateMessage: 50, startStream: 20, appendStream: 100, stopStream: 20, setStatus: 600, usersInfo: 100, readThread: 50,
	setSession: 100, channelInfo: 50,
}

const (
	// draftLife is how long an untouched draft keeps its claim on the budget.
	draftLife = 10 * time.Minute
	// inheritedLife is the same for a draft of the last process, which may have been finished since.
	inheritedLife = time.Minute
)

// A draft is what this process knows of a message that it has yet to finish.
type draft struct {
	id, key string
	in      adapters.Conversation
	touched time.Time
	hasText bool
	// inherited means that only the last process's claim is known.
	inherited bool

	streaming bool   // the message is an open stream
	spoiled   bool   // nothing more can be appended to it
	sent      string // the text streamed so far
	status    string // the title of its task card, while that is in progress
	hasCard   bool
}

// A budget shares Slack's rate limits among all replies. Each unfinished draft
// has a claim on the calls that will finish it.
type budget struct {
	mu     sync.Mutex
	calls  map[string][]time.Time // the latest, by method, oldest first
	held   map[limit]time.Time    // until when Slack has asked for silence
	drafts map[string]draft       // by key
	// unsure is until when no draft may spend, because the last process was cut
	// off among its own, and may not have saved its latest calls.
	unsure time.Time
	// changed is signalled when something that a restart must know has changed.
	changed chan struct{}
}

// A limit is what Slack counts calls by: a method, and for some a channel or an address.
type limit struct{ method, within string }

func newBudget() *budget {
	return &budget{calls: map[string][]time.Time{}, held: map[limit]time.Time{}, drafts: map[string]draft{},
		changed: make(chan struct{}, 1)}
}

// spend counts a call, or returns how long Slack still wants it to wait.
func (b *budget) spend(method, within string) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if wait := time.Until(b.held[limit{method, within}]); wait > 0 {
		return wait
	}
	if slices.Contains(draftMethods, method) {
		b.signal()
	}
	if allowed := perMinute[method]; allowed > 0 {
		calls := b.calls[method]
		b.calls[method] = append(calls[max(0, len(calls)+1-allowed):], time.Now())
	}
	return 0
}

func (b *budget) hold(method, within string, wait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now, l := time.Now(), limit{method, within}
	maps.DeleteFunc(b.held, func(_ limit, until time.Time) bool { return until.Before(now) })
	if until := now.Add(wait); until.After(b.held[l]) {
		b.held[l] = until
	}
}

// affords reports whether an optional call fits. One that is not urgent leaves
// a quarter of the limit, so that a long answer cannot starve the next one's
// first words.
func (b *budget) affords(method string, urgent bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if urgent {
		return b.spare(method) > 0
	}
	return b.spare(method) > perMinute[method]/4
}

// affordsPair reports whether an optional call fits that another must follow.
func (b *budget) affordsPair(method string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spare(method) > perMinute[method]/2
}

// spare is what is left of this minute's calls once every claim is met.
func (b *budget) spare(method string) int {
	now := time.Now()
	if now.Before(b.held[limit{method: method}]) || method == updateMessage && now.Before(b.unsure) {
		return 0
	}
	calls := b.calls[method]
	for len(calls) > 0 && now.Sub(calls[0]) > time.Minute {
		calls = calls[1:]
	}
	b.calls[method] = calls
	maps.DeleteFunc(b.drafts, func(_ string, d draft) bool {
		idle := now.Sub(d.touched)
		return idle > draftLife || d.inherited && idle > inheritedLife
	})
	n := perMinute[method] - len(calls)
	for _, d := range b.drafts {
		if method == updateMessage || method == stopStream && d.streaming {
			n--
		}
	}
	return n
}

// admit claims what a new draft needs: an edit for its first words and one to
// finish it. The draft is a stream if stream is set and there is room for one.
func (b *budget) admit(p adapters.Post, stream bool) (draft, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare(updateMessage) < 2 {
		return draft{}, false
	}
	d := draft{key: p.Key, in: p.To.Conversation, touched: time.Now(),
		streaming: stream && b.spare(startStream) > 0 && b.spare(stopStream) > 0}
	b.drafts[p.Key] = d
	b.signal()
	return d, true
}

// draft returns what is known of the message p.ID, which may be nothing.
func (b *budget) draft(p adapters.Post) draft {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := b.drafts[p.Key]
	if d.id == p.ID {
		return d
	}
	// An earlier process began it, so what it holds is not known.
	return draft{id: p.ID, key: p.Key, in: p.To.Conversation, streaming: d.streaming && d.inherited, spoiled: true}
}

// stream returns the stream that this process has open in a conversation.
func (b *budget) stream(in adapters.Conversation) (draft, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range b.drafts {
		if d.streaming && d.id != "" && d.in == in {
			return d, true
		}
	}
	return draft{}, false
}

// closed notes that a draft's stream has been stopped.
func (b *budget) closed(key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if d, ok := b.drafts[key]; ok {
		d.streaming = false
		b.drafts[key] = d
	}
}

func (b *budget) keep(d draft) {
	b.mu.Lock()
	defer b.mu.Unlock()
	d.touched = time.Now()
	b.drafts[d.key] = d
}

func (b *budget) release(key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, ok := b.drafts[key]; ok {
		delete(b.drafts, key)
		b.signal()
	}
}

// errNoBudget is the error of a draft that is dropped.
func errNoBudget() error { return &adapters.Busy{RetryAfter: time.Second} }
