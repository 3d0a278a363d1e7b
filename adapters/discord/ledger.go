package discord

import (
	"container/list"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/switchboard/switchboard/adapters"
)

const (
	// maxChannels bounds the saved state, and the requests of one catch-up.
	maxChannels = 2000
	// lookBack stays inside the seven days for which an inbox recognises a message.
	lookBack = 6 * 24 * time.Hour
	// overlap allows for events that arrive out of the order of their ids.
	overlap = 5 * time.Second
	// saveEvery spaces the saves, each of which waits for the disk.
	saveEvery = time.Second
)

// A session is a gateway login, and a place in its stream of events.
type session struct {
	ID   string `json:"id"`
	URL  string `json:"url"`
	Self string `json:"self"`
	Seq  int64  `json:"seq"`
	// Login is a hash of the settings that the session was made with.
	Login string `json:"login"`
}

// A position is a point before which every event has been dealt with.
type position struct {
	Session session `json:"session"`
	// Newest is the last message seen, in any channel.
	Newest snowflake `json:"newest"`
	// Behind says that the messages between Newest and the start of the session
	// are still to be read from history.
	Behind bool `json:"behind"`
}

// A place is a channel where the bot has been addressed, first by the message Since.
type place struct {
	Channel string    `json:"c"`
	Guild   string    `json:"g,omitempty"`
	Since   snowflake `json:"s"`
}

// A ledger tracks what has been received but not stored, and saves the last
// position that a restart can safely go on from.
type ledger struct {
	inbox  adapters.Inbox
	prefix string
	shared bool // other processes save under the same keys

	changed, urgent chan struct{}
	saved           position // used only by restore and save

	mu        sync.Mutex
	session   session
	newest    snowflake
	pending   list.List // for each event on its way to the inbox, the position before it
	places    *lru.Cache[string, place]
	newPlaces bool
	gap       snowflake      // where the owed channels are to be read from
	owed      map[string]int // by channel, the round in which it fell behind
	round     int
}

func newLedger(inbox adapters.Inbox, prefix string, shared bool) *ledger {
	return &ledger{
		inbox: inbox, prefix: prefix, shared: shared,
		changed: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		places: newCache[place](maxChannels), owed: map[string]int{},
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// load reads the saved state. What cannot be decoded counts as absent, which
// costs no more than a first start.
func (l *ledger) load(ctx context.Context) (at position, places []place, err error) {
	values, err := l.inbox.Load(ctx, l.prefix)
	if json.Unmarshal(values[l.prefix+"position"], &at) != nil {
		at = position{}
	}
	if json.Unmarshal(values[l.prefix+"places"], &places) != nil {
		places = nil
	}
	return at, places, err
}

// restore takes up the saved state, and its session if that was made by login.
func (l *ledger) restore(ctx context.Context, login string) error {
	at, places, err := l.load(ctx)
	if err != nil {
		return err
	}
	l.merge(places)
	l.saved, l.newest = at, at.Newest
	if !l.shared && at.Session.Login == login {
		l.session = at.Session
		if at.Behind {
			l.fallBehind()
		}
	}
	return nil
}

func (l *ledger) merge(places []place) {
	for _, p := range places {
		l.places.ContainsOrAdd(p.Channel, p)
	}
}

func (l *ledger) current() session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.session
}

// begin starts a session, which has missed whatever came before it.
func (l *ledger) begin(s session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session = s
	l.fallBehind()
	signal(l.urgent)
}

// end forgets a session that cannot be resumed.
func (l *ledger) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session = session{}
}

func (l *ledger) fallBehind() {
	if len(l.owed) == 0 {
		l.gap = l.newest
	}
	l.round++
	for _, channel := range l.places.Keys() {
		l.owed[channel] = l.round
	}
}

func (l *ledger) position() position {
	if len(l.owed) > 0 {
		return position{l.session, l.gap, true}
	}
	return position{l.session, l.newest, false}
}

// advance moves past an event. id is its message's, or 0.
func (l *ledger) advance(seq int64, id snowflake) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session.Seq, l.newest = seq, max(l.newest, id)
	signal(l.changed)
}

// hold keeps the saved position where it is until release is called.
func (l *ledger) hold() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := l.pending.PushBack(l.position())
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.pending.Remove(held)
		signal(l.changed)
	}
}

// visit records that the bot was addressed by the message id.
func (l *ledger) visit(guild, channel, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, ok := l.places.Get(channel); !ok {
		l.places.Add(channel, place{channel, guild, parseID(id)})
		l.newPlaces = true
	}
}

// behind lists the channels to catch up on, the most recently used first.
func (l *ledger) behind() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	channels := slices.DeleteFunc(l.places.Keys(), func(c string) bool { return l.owed[c] == 0 })
	slices.Reverse(channels)
	for c := range l.owed {
		if !l.places.Contains(c) {
			delete(l.owed, c)
		}
	}
	return channels
}

// A debt is a stretch of one channel's history that is yet to be read.
type debt struct {
	place
	after snowflake
	round int
}

func (l *ledger) debt(channel string) (debt, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	round := l.owed[channel]
	p, ok := l.places.Peek(channel)
	if round == 0 || !ok {
		delete(l.owed, channel)
		return debt{}, false
	}
	return debt{p, max(idAt(l.gap.time().Add(-overlap)), p.Since-1, idAt(time.Now().Add(-lookBack))), round}, true
}

// settle ends d, unless its channel has fallen behind again meanwhile.
func (l *ledger) settle(d debt, deleted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owed[d.Channel] == d.round {
		delete(l.owed, d.Channel)
	}
	if deleted {
		l.places.Remove(d.Channel)
		l.newPlaces = true
	}
	signal(l.changed)
}

// keep saves changes until ctx ends: a new session at once, and the rest at most every saveEvery.
func (l *ledger) keep(ctx context.Context, failed func(error)) {
	var rest <-chan time.Time
	changed := l.changed
	for {
		select {
		case <-ctx.Done():
			return
		case <-rest:
			changed = l.changed
			continue
		case <-changed:
		case <-l.urgent:
		}
		if err := l.save(ctx); err != nil && ctx.Err() == nil {
			failed(err)
			signal(l.changed)
		}
		changed, rest = nil, time.After(saveEvery)
	}
}

// save writes the places first, so that no position is saved without the places it has passed.
func (l *ledger) save(ctx context.Context) error {
	l.mu.Lock()
	at, newPlaces := l.position(), l.newPlaces
	if first := l.pending.Front(); first != nil {
		at = first.Value.(position)
	}
	l.newPlaces = false
	l.mu.Unlock()

	if newPlaces {
		if err := l.savePlaces(ctx); err != nil {
			l.mu.Lock()
			l.newPlaces = true
			l.mu.Unlock()
			return err
		}
	}
	if l.shared {
		at.Session = session{}
	}
	if at == l.saved {
		return nil
	}
	if err := l.put(ctx, "position", at); err != nil {
		return err
	}
	l.saved = at
	return nil
}

func (l *ledger) savePlaces(ctx context.Context) error {
	if l.shared && l.places.Len() < maxChannels {
		_, theirs, err := l.load(ctx)
		if err != nil {
			return err
		}
		l.merge(theirs)
	}
	return l.put(ctx, "places", l.places.Values())
}

func (l *ledger) put(ctx context.Context, key string, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return l.inbox.Save(ctx, l.prefix+key, value)
}
