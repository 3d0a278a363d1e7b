// Package probe checks a query against the data, and reports what it finds as
// measured facts. It never refuses a query.
//
// The statement is read by PostgreSQL's parser (source.go, dialects.go) into
// blocks, relations and expressions whose names are looked up in the schema
// (statement.go, relation.go, expr.go). Each kind of doubt has a file that
// looks for its signs there and plans probes. Most probes run the statement
// again with the one doubt put right: if the result is the same, there is
// nothing to say. They run beside the query itself, so that they add little time.
//
// [Outputs] uses the same reading to trace a result's columns to the tables.
package probe

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A Kind is a kind of doubt.
type Kind string

// The kinds of doubt, as programs know them.
const (
	Spelling   Kind = "spelling"
	FanOut     Kind = "fan_out"
	Definition Kind = "definition"
	Period     Kind = "period"
	Null       Kind = "null"
	NoTable    Kind = "no_table"
)

// A Finding is a fact that speaks against a query. Its texts may quote stored values.
type Finding struct {
	Kind Kind
	// Text is for the person, in the language of the context.
	Text string
	// Fix tells a model what to change. It is empty if no query would do better.
	Fix string
}

// A Report is the outcome of a check.
type Report struct {
	Findings []Finding
	// Unchecked, if not empty, tells the person which checks could not be made, and why.
	Unchecked string
}

// A Request is a query to check.
type Request struct {
	DB     *database.DB
	Schema *database.Schema
	// Definitions are fitted to the Schema, and are not nil.
	Definitions *definitions.Set
	// Profile, which may be nil, spares scans of large tables.
	Profile profile.Profile
	// Question is what was asked, which tells what is being counted and what is left out on purpose.
	Question string
	SQL      string
	// Compiled says that code wrote the SQL from the definitions, so only its period is in doubt.
	Compiled bool
}

const (
	maxProbes    = 32
	probesAtOnce = 2
)

var errTooMany = errors.New("too many probes")

// A Check is the checking of one query, under way.
type Check struct {
	ctx    context.Context
	stop   context.CancelFunc
	began  time.Time
	grace  time.Duration
	done   chan struct{}
	probes []*probe
	unread bool // the statement could not be parsed
}

// A probe measures one doubt. Its doubt counts even with an error: it is then
// a fact whose effect on the result is unknown.
type probe struct {
	kind Kind
	run  func(context.Context) (*doubt, error)

	doubt *doubt
	err   error
}

// A doubt is a finding that stands, unless the corrected query gives the same result.
type doubt struct {
	Finding
	corrected *database.Result
	// unlessEmptied drops it if the correction leaves nothing, since the query then asks for just those rows.
	unlessEmptied bool
}

// Start begins to check a query that is about to run. The probes end within a
// fifth of the database's time limit. Call Wait or Stop.
func Start(ctx context.Context, r Request) *Check {
	c := &Check{ctx: ctx, began: time.Now(), grace: r.DB.Timeout() / 20, done: make(chan struct{})}
	ctx, c.stop = context.WithTimeout(database.Unasked(ctx), r.DB.Timeout()/5)
	err := panics.Catch(func() (err error) {
		c.probes, err = plan(c.ctx, r)
		return err
	})
	if err != nil {
		slog.DebugContext(ctx, "cannot check a query", "database", r.DB.Name(), "error", err)
		c.unread = !r.Compiled && !errors.Is(err, errNotSelect)
	}
	go func() {
		defer close(c.done)
		var running errgroup.Group
		running.SetLimit(probesAtOnce)
		for i, p := range c.probes {
			if i >= maxProbes {
				p.err = errTooMany
				continue
			}
			running.Go(func() error {
				p.measure(ctx)
				return nil
			})
		}
		_ = running.Wait() // each probe keeps its own error
	}()
	return c
}

func (p *probe) measure(ctx context.Context) {
	p.err = panics.Catch(func() (err error) {
		p.doubt, err = p.run(ctx)
		return err
	})
	if p.err != nil && ctx.Err() != nil {
		p.err = ctx.Err()
	} else if p.err != nil && !errors.Is(p.err, database.ErrNeedsApproval) && !errors.Is(p.err, database.ErrBilled) {
		slog.DebugContext(ctx, "a probe failed", "kind", p.kind, "error", p.err)
	}
}

// Stop ends the probes. It may be called more than once, and after Wait.
func (c *Check) Stop() {
	c.stop()
	<-c.done
}

// Wait reports on the query, given its result. It waits for the probes no longer
// than the query took, or a twentieth of the time limit if that is more.
func (c *Check) Wait(result database.Result) (report Report) {
	select {
	case <-c.done:
	case <-time.After(max(time.Since(c.began), c.grace)):
	}
	c.Stop()
	for _, p := range c.probes {
		f, stands := p.doubt.against(c.ctx, result)
		if stands && !slices.ContainsFunc(report.Findings, func(other Finding) bool { return other.Text == f.Text }) {
			report.Findings = append(report.Findings, f)
		}
	}
	report.Unchecked = c.unchecked()
	return report
}

func (c *Check) unchecked() string {
	if c.unread {
		return notice.ProbeUnread.Text(c.ctx)
	}
	subjects := map[Kind]notice.ID{
		Spelling: notice.ProbeForSpelling, FanOut: notice.ProbeForFanOut, Definition: notice.ProbeForDefinition,
		Period: notice.ProbeForPeriod, Null: notice.ProbeForNull,
	}
	var missed []string
	reason := notice.ProbeFailed
	for _, p := range c.probes {
		if p.err == nil || p.doubt != nil {
			continue
		}
		if subject := subjects[p.kind].Text(c.ctx); !slices.Contains(missed, subject) {
			missed = append(missed, subject)
		}
		switch {
		case errors.Is(p.err, database.ErrNeedsApproval):
			reason = notice.ProbeUnapproved
		case errors.Is(p.err, database.ErrBilled):
			reason = notice.ProbeBilled
		case errors.Is(p.err, context.Canceled), errors.Is(p.err, context.DeadlineExceeded):
			reason = notice.ProbeSlow
		}
	}
	if len(missed) == 0 {
		return ""
	}
	return reason.Text(c.ctx, strings.Join(missed, "; "))
}
