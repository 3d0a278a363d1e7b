// Package standing is the expert that sets up alerts and pinned reports, and the
// code that runs them when they are due.
//
// A request is read by code (words.go, condition.go, cadence.go) or else by the
// model (read.go). Its query is the last answer's, or one that the SQL expert
// writes. The dates in that become parameters (period.go), and a person confirms
// the whole (draft.go). From then on no model takes part (run.go, alert.go).
package standing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// Name is the expert's route.
const Name = "watch"

// Config sets up the expert.
type Config struct {
	// Model reads the requests that code cannot.
	Model model.Model
	// SQL writes an alert's query.
	SQL       *agents.Expert
	Databases schedule.Databases
	// Approvers has an entry for each of the Databases: those of whom one must allow its queries, if any.
	Approvers map[string][]string
}

// A Keeper gives the schedules that the asker may add to.
type Keeper interface{ Book() schedule.Book }

type keeperKey struct{}

// With returns a context under which the expert can make schedules.
func With(ctx context.Context, k Keeper) context.Context {
	return context.WithValue(ctx, keeperKey{}, k)
}

type expert struct{ Config }

// A state is saved with the run, so later releases must be able to read it. It is its own update.
type state struct {
	Question agents.Question `json:"question"`
	Wish     *wish           `json:"wish,omitempty"`
	Draft    *draft          `json:"draft,omitempty"`
	Answer   *agents.Answer  `json:"answer,omitempty"`
}

func (s state) saying(text string) state {
	return state{Answer: &agents.Answer{Text: text, Evidence: agents.Evidence{Private: s.Draft != nil}}}
}

// New returns the expert. The router never offers it to a model: it takes the messages that it claims.
func New(cfg Config) (*agents.Expert, error) {
	e := &expert{cfg}
	b := graph.New(func(s *state, updates []state) error {
		*s = updates[len(updates)-1]
		return nil
	})
	b.Node("read", e.read)
	b.Node("draft", e.draft)
	b.Node("confirm", e.confirm)
	b.Edge(graph.Start, "read")
	b.Branch("read", next, "draft", graph.End)
	b.Branch("draft", next, "confirm", graph.End)
	b.Branch("confirm", next, "draft", "confirm", graph.End)
	g, err := b.Compile(graph.Config{})
	if err != nil {
		return nil, fmt.Errorf("expert %s: %w", Name, err)
	}
	return agents.FromGraph(agents.Profile{
		Name: Name, Delegates: true, Offer: e.offer, Claims: claims,
		Help: notice.AboutWatch.Plain,
	}, g, func(q agents.Question) state { return state{Question: q} }, func(s state) agents.Answer { return *s.Answer }), nil
}

func next(s state) []string {
	switch {
	case s.Answer != nil:
		return []string{graph.End}
	case s.Draft == nil:
		return []string{"draft"}
	}
	return []string{"confirm"}
}

func (e *expert) offer(ctx context.Context) (agents.Offer, bool) {
	scope := agents.ScopeOf(ctx)
	for database := range e.Approvers {
		if scope.Allows(database) {
			return agents.Offer{}, scope.Experts == nil || slices.Contains(scope.Experts, e.SQL.Name)
		}
	}
	return agents.Offer{}, false
}

func claims(ctx context.Context, q agents.Question) bool {
	const longest = 600
	if len(q.Text) > longest || ctx.Value(keeperKey{}) == nil {
		return false
	}
	return wantsAlert(q.Text) || wantsPin(q.Text) && !followsOtherAnswer(agents.ScopeOf(ctx).History)
}

// followsOtherAnswer reports whether "this" is an answer that no query stands behind. Thanks and the like are passed over.
func followsOtherAnswer(history []agents.Turn) bool {
	const fewWords = 2
	for _, turn := range slices.Backward(history) {
		if ranSQL(turn) {
			return false
		}
		if turn.Route != Name && len(strings.Fields(turn.Question)) > fewWords {
			return true
		}
	}
	return false
}

func ranSQL(turn agents.Turn) bool { return strings.Contains(turn.Note, "SQL on ") }

// book returns the schedules, or says why none can be made here.
func book(ctx context.Context) (b schedule.Book, refusal string) {
	keeper, ok := ctx.Value(keeperKey{}).(Keeper)
	switch {
	case !ok:
		return b, notice.WatchNotHere.Text(ctx)
	case len(agents.ScopeOf(ctx).Reviewers) > 0:
		return b, notice.WatchUnderReview.Text(ctx)
	}
	return keeper.Book(), ""
}

func (e *expert) read(ctx context.Context, s state) (state, error) {
	b, refusal := book(ctx)
	if refusal != "" {
		return s.saying(refusal), nil
	}
	w, ok, err := readWish(ctx, agents.ScopeOf(ctx).ModelOr(e.Model), s.Question)
	if err != nil || !ok {
		return s.saying(notice.WatchUnclear.Text(ctx)), err
	}
	if w.Op != "" && w.When.Days+w.When.Clock == "" {
		w.When = w.When.over(usualCadence(w.Subject, s.Question.Local(), b.Rules.Interval))
	}
	w.When.Zone = cmp.Or(w.When.Zone, s.Question.Zone, "UTC")
	s.Wish = &w
	if _, err := schedule.Next(w.When.cron(), w.When.Zone, time.Now()); err != nil {
		return s.saying(notice.WatchUnclear.Text(ctx)), nil //nolint:nilerr // the person is asked to say it again
	}
	return s.unless(b.Check(ctx, w.When.cron(), w.When.Zone))
}

// unless returns s, or the answer that a refusal amounts to.
func (s state) unless(err error) (state, error) {
	if refusal, refused := errors.AsType[schedule.Refusal](err); refused {
		return s.saying(markdown.Escape(string(refusal))), nil
	}
	return s, err
}

// confirm waits for the asker or, where each query needs one, for an approver, and then makes the schedule.
func (e *expert) confirm(ctx context.Context, s state) (state, error) {
	d, w := s.Draft, s.Wish
	text, err := d.describe(ctx, w.When)
	if err != nil {
		return s.saying(notice.WatchUnclear.Text(ctx)), nil //nolint:nilerr // the person is asked to say it again
	}
	yes := notice.PinYes.Text(ctx)
	if w.Op != "" {
		yes = notice.AlertYes.Text(ctx)
	}
	pause := agents.Pause{Kind: agents.Clarification, Text: text, Choices: []string{yes, notice.WatchCancel.Text(ctx)}}
	if approvers := e.Approvers[d.Pin.Database]; len(approvers) > 0 {
		pause = agents.Pause{Kind: agents.Approval, Text: text + "\n\n" + notice.WatchApproveAll.Text(ctx), Deciders: approvers}
	}
	heard, err := agents.Await(ctx, pause)
	if err != nil {
		return s, err
	}
	if !heard.Approved && !isYes(ctx, heard.Text) {
		return s.amended(ctx, heard.Text), nil
	}
	b, refusal := book(ctx)
	if refusal != "" || !agents.ScopeOf(ctx).Allows(d.Pin.Database) {
		return s.saying(cmp.Or(refusal, notice.WatchNotHere.Text(ctx))), nil
	}
	d.Pin.Approved = heard.Approved
	made, err := b.Pin(ctx, d.Pin, d.Title, s.Question.Text, w.When.cron(), w.When.Zone)
	return s.saying(markdown.Escape(made) + "\n\n" + notice.HowToUnschedule.Text(ctx)).unless(err)
}
