// Package summary summarises a conversation, a channel, a link or a file of any
// length. Each method is a small graph of the same few nodes.
package summary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/web"
	"github.com/switchboard/switchboard/model"
)

// Config sets up the expert and its tool.
type Config struct {
	Model model.Model
	// Embedder groups passages for the cluster method. With none, their words do.
	Embedder *model.Embedder
	// Pages opens links. With none, a link cannot be summarised.
	Pages *web.Reader
	// Files reads uploads. With none, only their text is read, and no scanned page.
	Files *perceive.Reader
}

// A state is also its own update: each field is written once.
type state struct {
	Question agents.Question `json:"question,omitzero"`
	// Order is nil for a command, whose arguments are the question's text.
	Order *order `json:"order,omitempty"`
	// Plan holds the input, so that a run that resumes reads the same text.
	Plan *plan `json:"plan,omitempty"`
	// Problem says to the person why there is no summary.
	Problem string `json:"problem,omitempty"`
	Summary string `json:"summary,omitempty"`
	agents.Evidence
}

func reduce(s *state, updates []state) error {
	for _, u := range updates {
		if s.Plan == nil && u.Plan == nil && u.Problem == "" {
			s.Question, s.Order = u.Question, u.Order
		}
		s.Plan, s.Problem, s.Summary = cmp.Or(u.Plan, s.Plan), u.Problem, u.Summary
		s.Add(u.Evidence)
	}
	return nil
}

// New returns the expert named "summarize", and a tool of that name by which
// another expert can do the same.
//
// The router never picks the expert. Its question is a command's arguments, in
// any order: a source (thread, day, week, a link or a file's name), a method
// (single, map-reduce, refine, map-refine or cluster) and "dense". Other words
// are the person's wishes, such as a language. With no source it takes the
// attached files, or else the conversation; with no method it goes by size.
func New(cfg Config) (*agents.Expert, agents.Tool, error) {
	if cfg.Model == nil {
		return nil, agents.Tool{}, errors.New("the summary expert needs a model")
	}
	g, err := build(cfg)
	if err != nil {
		return nil, agents.Tool{}, fmt.Errorf("summary expert: %w", err)
	}
	expert := agents.FromGraph(agents.Profile{Name: "summarize"}, g,
		func(q agents.Question) state { return state{Question: q} },
		func(s state) agents.Answer {
			return agents.Answer{Text: cmp.Or(s.Summary, markdown.Escape(s.Problem)), Evidence: s.Evidence}
		})
	return expert, newTool(g), nil
}

func build(cfg Config) (*graph.Graph[state, state], error) {
	b := graph.New(reduce)
	b.Node("read", cfg.read)
	b.Edge(graph.Start, "read")
	b.Branch("read", func(s state) []string {
		if s.Plan == nil {
			return []string{graph.End}
		}
		return []string{s.Plan.Method}
	}, append(methodNames(), graph.End)...)
	for _, m := range methods {
		g, err := m.compile()
		if err != nil {
			return nil, err
		}
		b.Node(m.name, func(ctx context.Context, s state) (state, error) {
			done, err := graph.Call(withJob(ctx, cfg, s.Plan), m.name, g, s.Plan.start())
			if err == nil && done.Summary == "" {
				return state{Problem: notice.NoSummary.Text(ctx)}, nil
			}
			return state{Summary: done.Summary, Evidence: agents.Evidence{Notes: done.Notes}}, err
		})
		b.Contains(m.name, g)
		b.Edge(m.name, graph.End)
	}
	return b.Compile(graph.Config{})
}

// read loads the input and decides how to summarise it.
func (c Config) read(ctx context.Context, s state) (state, error) {
	o := s.Order
	if o == nil {
		o = parse(s.Question.Text, agents.ScopeOf(ctx).Uploads)
		if o.Wish == "" && notice.LanguageOf(ctx) != language.English { // the command has no words to take the language from
			o.Wish = notice.SummaryWish.Text(ctx)
		}
	}
	in, err := c.load(ctx, s.Question, o)
	switch {
	case ctx.Err() != nil:
		return state{}, ctx.Err()
	case err != nil:
		return state{Problem: notice.NotSummarised.Text(ctx, strings.TrimSuffix(err.Error(), ".")), Evidence: in.Evidence}, nil
	}
	p, note := newPlan(ctx, agents.ScopeOf(ctx).ModelOr(c.Model), o, in)
	in.Notes = append(in.Notes, note)
	return state{Plan: p, Evidence: in.Evidence}, nil
}

type arguments struct {
	Source string `json:"source" jsonschema:"thread, day, week, a link, a file's name, or this for the attached file"`
	Method string `json:"method,omitempty" jsonschema:"only if asked for: single, map-reduce, refine, map-refine or cluster"`
	Dense  bool   `json:"dense,omitempty"`
}

func newTool(g *graph.Graph[state, state]) agents.Tool {
	const description = "Summarise this thread, the channel's last day or week, a link or a shared file."
	return agents.NewTool("summarize", description, func(ctx context.Context, w agents.Work, args arguments) (agents.Result, error) {
		if args.Method != "" && !slices.Contains(methodNames(), args.Method) {
			return agents.Result{}, fmt.Errorf("leave the method out, or give one of %s", strings.Join(methodNames(), ", "))
		}
		o := &order{Source: strings.TrimSpace(args.Source), Method: args.Method, Dense: args.Dense, Wish: w.Question.Text}
		s, err := graph.Call(agents.Quiet(ctx), "summarize", g, state{Question: w.Question, Order: o})
		switch {
		case err != nil:
			return agents.Result{}, err
		case s.Problem != "":
			return agents.Result{Evidence: s.Evidence}, errors.New(s.Problem)
		}
		return agents.Result{Text: "The person has not seen this summary. Give it to them in full.",
			Data: s.Summary, Evidence: s.Evidence}, nil
	})
}
