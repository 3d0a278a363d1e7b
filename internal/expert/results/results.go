// Package results holds what a conversation has kept of its queries, so that a
// later question can build on their rows without asking the database again. It
// also reads what a message wants done with a result (wish.go), and works out
// which results an answer rests on (rest.go).
package results

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Joined is the Database of a query that ran over results and uploads.
const Joined = "results"

// A Result is a query that a conversation has kept. It is stored as JSON.
type Result struct {
	// Query has no Rows. [Result.Load] reads them.
	agents.Query
	// Count is the number of rows.
	Count int `json:"count"`
	// Question is the one that it answered, and Time is when.
	Question string    `json:"question"`
	Time     time.Time `json:"time"`
	// Warnings and Notes were shown with it, and go wherever its rows go.
	Warnings []agents.Warning `json:"warnings,omitempty"`
	Notes    []string         `json:"notes,omitempty"`

	Read func(ctx context.Context) (agents.Rows, error) `json:"-"`
}

// Load returns the result as the evidence of a later answer: its rows, their age and its doubts.
func (r Result) Load(ctx context.Context) (e agents.Evidence, err error) {
	q := r.Query
	if q.Rows, err = r.Read(ctx); err != nil {
		return e, fmt.Errorf("read the result %s: %w", r.Name, err)
	}
	q.Derived, q.Aside, q.Cited, q.Doubts = true, false, nil, nil
	if q.AsOf.IsZero() {
		q.AsOf = r.Time
	}
	return agents.Evidence{Queries: []agents.Query{q}, Warnings: r.Warnings, Notes: r.Notes, Private: true}, nil
}

type shelfKey struct{}

// With returns a context in which list gives the conversation's results, oldest first.
func With(ctx context.Context, list func() []Result) context.Context {
	return context.WithValue(ctx, shelfKey{}, list)
}

// From returns the results that the conversation has kept and the asker may see, oldest first.
func From(ctx context.Context) []Result {
	if list, ok := ctx.Value(shelfKey{}).(func() []Result); ok {
		return list()
	}
	return nil
}

// Keeping reports whether ctx is that of a conversation, which keeps results and writes exports.
func Keeping(ctx context.Context) bool { return ctx.Value(shelfKey{}) != nil }

// Find returns the result with a name or, for "", the one that was shown last.
func Find(kept []Result, name string) (Result, bool) {
	for _, r := range slices.Backward(kept) {
		if strings.EqualFold(r.Name, name) || name == "" && !r.Aside {
			return r, true
		}
	}
	return Result{}, false
}

// Number returns the 3 of "r3", or zero for what is no result's name.
func Number(name string) int {
	digits, named := strings.CutPrefix(strings.ToLower(name), "r")
	if n, err := strconv.Atoi(digits); named && err == nil {
		return n
	}
	return 0
}

// Name is the inverse of [Number].
func Name(number int) string { return "r" + strconv.Itoa(number) }

// Age says how long ago something was, as in "5 minutes ago".
func Age(ctx context.Context, age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age < time.Minute:
		return notice.MomentsAgo.Text(ctx)
	case age < 2*time.Hour:
		return notice.MinutesAgo.Text(ctx, int(age/time.Minute))
	case age < 2*day:
		return notice.HoursAgo.Text(ctx, int(age/time.Hour))
	}
	return notice.DaysAgo.Text(ctx, int(age/day))
}
