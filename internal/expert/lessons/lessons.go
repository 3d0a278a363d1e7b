// Package lessons holds the corrections to a database's definitions that people
// made in the chat and a reviewer accepted. They travel in the context, and are
// read from the store at most once for a question.
package lessons

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A Lesson is stored as JSON, so later releases must be able to read it. It never changes.
type Lesson struct {
	ID       string `json:"id"`
	Database string `json:"database"`
	// Statement is the correction in the person's words.
	Statement string `json:"statement"`
	// Changes are made in order. The last is to the metric that the lesson is about.
	Changes []Change `json:"changes"`
	// Asker is the id of the person who made it. Who accepted it is in the record of approvals.
	Asker string    `json:"asker"`
	Time  time.Time `json:"time"`
}

// Metric returns the name of the metric that the lesson is about.
func (l Lesson) Metric() string {
	if len(l.Changes) == 0 {
		return ""
	}
	return l.Changes[len(l.Changes)-1].Name
}

// A Change defines a metric, with the keys of a definitions file. In a Formula,
// the metric's own name stands for what it was before. A Filter alone narrows that.
type Change struct {
	Name    string `json:"name"`
	Table   string `json:"table,omitempty"`
	SQL     string `json:"sql,omitempty"`
	Filter  string `json:"filter,omitempty"`
	Time    string `json:"time,omitempty"`
	Formula string `json:"formula,omitempty"`
}

// A Shelf is where lessons are kept.
type Shelf interface {
	// Lessons lists those of every database, oldest first.
	Lessons(ctx context.Context) ([]Lesson, error)
	// Blank returns a lesson with its ID and Asker, which are the same whenever one message is worked on.
	Blank() Lesson
	// Learn keeps a lesson, in place of any with its ID.
	Learn(ctx context.Context, l Lesson) error
}

type reader struct {
	Shelf
	mu     sync.Mutex
	all    []Lesson
	loaded bool
}

type readerKey struct{}

// With returns the context for one question.
func With(ctx context.Context, s Shelf) context.Context {
	return context.WithValue(ctx, readerKey{}, &reader{Shelf: s})
}

// ErrNoShelf is the error of [ShelfOf] outside a conversation.
var ErrNoShelf = errors.New("there is nowhere to keep a definition")

// ShelfOf returns the Shelf that ctx carries.
func ShelfOf(ctx context.Context) (Shelf, error) {
	if r, ok := ctx.Value(readerKey{}).(*reader); ok {
		return r.Shelf, nil
	}
	return nil, ErrNoShelf
}

// Load returns the lessons of every database, and none if ctx carries no Shelf.
func Load(ctx context.Context) (_ []Lesson, err error) {
	r, ok := ctx.Value(readerKey{}).(*reader)
	if !ok {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.loaded {
		r.all, err = r.Lessons(ctx)
		r.loaded = err == nil
	}
	return r.all, err
}

// Loaded returns what [Load] has, without reading the store. It reports false if that is yet to be read.
func Loaded(ctx context.Context) ([]Lesson, bool) {
	r, ok := ctx.Value(readerKey{}).(*reader)
	if !ok {
		return nil, true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.all, r.loaded
}

// About returns those of the lessons that are for one database.
func About(all []Lesson, database string) (own []Lesson) {
	for _, l := range all {
		if l.Database == database {
			own = append(own, l)
		}
	}
	return own
}
