package router

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/panics"
)

// A Decision is the expert that a question goes to.
type Decision struct {
	// Route is empty if the expert that was asked for, or every one, is closed.
	Route string
	// By is "prefix", "only" (no other is open), "words" (they leave no doubt), "semantic", "model" or "fallback".
	By string
}

// A candidate is an expert that the router may pick for this conversation.
type candidate struct {
	*agents.Expert
	Detail string
	Words  []string
	Whole  bool
}

// Classify decides where q would go, and no more.
func (r *Router) Classify(ctx context.Context, q agents.Question) Decision {
	ctx, end := begin(ctx)
	defer end()
	d, _ := r.decide(ctx, q)
	return d
}

// decide also returns the question's text without any prefix.
func (r *Router) decide(ctx context.Context, q agents.Question) (Decision, string) {
	if name, rest, ok := r.prefix(q.Text); ok {
		if !slices.ContainsFunc(r.Experts(ctx), func(e *agents.Expert) bool { return e.Name == name }) {
			name = ""
		}
		return Decision{name, "prefix"}, rest
	}
	if name := r.claimant(ctx, q); name != "" {
		return Decision{name, "words"}, q.Text
	}
	open := r.candidates(ctx)
	switch len(open) {
	case 0:
		return Decision{"", "only"}, q.Text
	case 1:
		return Decision{open[0].Name, "only"}, q.Text
	}
	if r.cfg.Model.Info().Held && slices.ContainsFunc(open, func(c candidate) bool { return !c.Delegates }) {
		// A small model takes any question of two clauses for one that needs several experts.
		open = slices.DeleteFunc(open, func(c candidate) bool { return c.Delegates })
		if route := byWords(ctx, q, open); route != "" {
			return Decision{route, "words"}, q.Text
		}
	}
	// A follow-up's subject is in the history, which only the model reads.
	if r.semantic != nil && len(agents.ScopeOf(ctx).History) == 0 {
		route, err := r.semantic.route(ctx, q.Text, slices.Clone(open))
		if route != "" {
			return Decision{route, "semantic"}, q.Text
		}
		if err != nil && ctx.Err() == nil {
			r.cfg.Logger.WarnContext(ctx, "semantic routing failed; asking the model", "error", err)
		}
	}
	route, err := r.classify(ctx, q, open)
	if err == nil {
		return Decision{route, "model"}, q.Text
	}
	route = open[fallback(open)].Name
	if ctx.Err() == nil {
		r.cfg.Logger.WarnContext(ctx, "could not classify the question", "route", route, "error", err)
	}
	return Decision{route, "fallback"}, q.Text
}

var prefixed = regexp.MustCompile(`(?s)^\s*(\w+)\s*[:：]\s*(\S.*)`)

// prefix reads a leading name and colon. An expert that is closed here counts
// too, so that such a question is not answered by a guess.
func (r *Router) prefix(text string) (name, rest string, ok bool) {
	m := prefixed.FindStringSubmatch(text)
	if m == nil {
		return "", "", false
	}
	name = strings.ToLower(m[1])
	return name, m[2], slices.ContainsFunc(r.cfg.Experts, func(e *agents.Expert) bool { return e.Name == name })
}

func (r *Router) candidates(ctx context.Context) (open []candidate) {
	for _, e := range r.cfg.Experts {
		if offer, ok := e.Open(ctx); ok && e.Description != "" {
			open = append(open, candidate{e, offer.Detail, offer.Words, offer.Whole})
		}
	}
	return open
}

func fallback(open []candidate) int {
	return max(0, slices.IndexFunc(open, func(c candidate) bool { return c.Fallback }))
}

var routeValue = regexp.MustCompile(`"route"\s*:\s*"([^"]*)"`)

// classify returns as soon as the route has streamed. The call goes on beside
// the expert's, for its token count and to keep its connection.
func (r *Router) classify(ctx context.Context, q agents.Question, open []candidate) (string, error) {
	req, err := r.request(ctx, q, open)
	if err != nil {
		return "", err
	}
	type verdict struct {
		route string
		err   error
	}
	first := make(chan verdict, 1)
	decide := func(route string, err error) {
		select {
		case first <- verdict{route, err}:
		default:
		}
	}
	run := runOf(ctx)
	run.aside.Go(func() {
		decide("", panics.Catch(func() error {
			text := ""
			for chunk, err := range r.cfg.Model.Stream(run.ctx, req) {
				if err != nil {
					return err
				}
				if chunk.Restart {
					text = ""
				}
				// A server that ignores the schema may be writing a whole answer.
				if text += chunk.Text; len(text) > 2000 {
					break
				}
				if m := routeValue.FindStringSubmatch(text); m != nil {
					decide(m[1], nil)
				}
			}
			return errors.New("the model's reply names no route")
		}))
	})
	v := <-first
	if v.err == nil && !slices.ContainsFunc(open, func(c candidate) bool { return c.Name == v.route }) {
		v.err = errors.New("the model named a route that is not on offer")
	}
	return v.route, v.err
}
