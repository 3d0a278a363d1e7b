// Package router classifies a question, and is the top graph that joins the experts.
package router

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// Config sets up a Router.
type Config struct {
	// Model classifies questions.
	Model model.Model
	// Editor rewrites a draft from a reviewer's feedback. Nil means Model.
	Editor model.Model
	// Experts have distinct names. The one that is a Fallback, or else the first,
	// gets the questions that could not be classified.
	Experts []*agents.Expert
	// Speculate starts the likeliest expert's first model call beside the router's.
	Speculate bool
	// Embedder, if set, routes a conversation's first question without the
	// model when its likeness to one expert's examples exceeds that to any
	// other's by Margin, a difference of cosines. Zero Margin means 0.2.
	Embedder *model.Embedder
	Margin   float64
	Logger   *slog.Logger
}

// A Router takes a question to its answer. It is safe for concurrent use.
type Router struct {
	cfg      Config
	graph    *graph.Graph[state, update]
	examples map[string]string // the expert whose examples alone hold a word
	listed   sync.Map          // the examples as the prompt shows them, by the experts on offer
	semantic *semantic
}

// A Result is where a run has ended or paused.
type Result struct {
	Question agents.Question
	Route    string
	Answer   agents.Answer
	// Rejected reports that a reviewer turned the answer down.
	Rejected bool
	// Pause, unless nil, is what the run waits for. Resume takes its PauseID.
	Pause   *agents.Pause
	PauseID string
}

type state struct {
	Question agents.Question `json:"question"`
	Route    string          `json:"route,omitempty"`
	Answer   agents.Answer   `json:"answer,omitzero"`
	Stage    stage           `json:"stage,omitempty"`
	Feedback string          `json:"feedback,omitempty"`
}

// An update is saved with the run, so later releases must be able to read it.
type update struct {
	Question *agents.Question `json:"question,omitempty"`
	Route    string           `json:"route,omitempty"`
	Answer   *agents.Answer   `json:"answer,omitempty"`
	Stage    stage            `json:"stage,omitempty"`
	Feedback string           `json:"feedback,omitempty"`
}

// A stage says what becomes of the answer. The zero stage delivers it.
type stage string

const (
	toReview stage = "review"
	toEdit   stage = "edit"
	rejected stage = "rejected"
)

const (
	routerNode = "router"
	thread     = "run" // each run has a log of its own
	maxSteps   = 50
)

// New joins the experts into one graph.
func New(cfg Config) (*Router, error) {
	if cfg.Model == nil || len(cfg.Experts) == 0 {
		return nil, errors.New("a router needs a model and an expert")
	}
	cfg.Logger, cfg.Editor = cmp.Or(cfg.Logger, slog.Default()), cmp.Or(cfg.Editor, cfg.Model)
	r := &Router{cfg: cfg, examples: exampleWords(cfg.Experts)}
	if cfg.Embedder != nil {
		r.semantic = newSemantic(cfg.Embedder, cmp.Or(cfg.Margin, 0.2))
	}

	b := graph.New(reduce)
	b.Node(routerNode, r.route)
	b.Edge(graph.Start, routerNode)
	targets := []string{graph.End}
	for _, e := range cfg.Experts {
		b.Node(e.Name, consult(e))
		b.Contains(e.Name, e)
		b.Branch(e.Name, afterAnswer, string(toReview), graph.End)
		targets = append(targets, e.Name)
	}
	b.Branch(routerNode, func(s state) []string { return []string{cmp.Or(s.Route, graph.End)} }, targets...)
	b.Node(string(toReview), review)
	b.Branch(string(toReview), afterAnswer, string(toEdit), graph.End)
	b.Node(string(toEdit), r.edit)
	b.Edge(string(toEdit), string(toReview))

	var err error
	if r.graph, err = b.Compile(graph.Config{MaxSteps: maxSteps}); err != nil {
		return nil, fmt.Errorf("join the experts: %w", err)
	}
	return r, nil
}

func reduce(s *state, updates []update) error {
	for _, u := range updates {
		if u.Question != nil {
			s.Question = *u.Question
		}
		if u.Answer != nil {
			s.Answer = *u.Answer
		}
		s.Route, s.Stage, s.Feedback = cmp.Or(u.Route, s.Route), u.Stage, u.Feedback
	}
	return nil
}

func afterAnswer(s state) []string {
	if s.Stage == toReview || s.Stage == toEdit {
		return []string{string(s.Stage)}
	}
	return []string{graph.End}
}

func (r *Router) route(ctx context.Context, s state) (update, error) {
	d, text := r.decide(ctx, s.Question)
	if err := ctx.Err(); err != nil {
		return update{}, err
	}
	if run := runOf(ctx); d.Route != run.guess {
		run.abandon()
	}
	graph.Emit(ctx, d)
	u := update{Route: d.Route}
	if text != s.Question.Text {
		s.Question.Text, u.Question = text, &s.Question
	}
	if d.Route == "" {
		u.Answer = &agents.Answer{Text: notice.ExpertUnavailable.Text(ctx)}
	}
	return u, nil
}

func consult(e *agents.Expert) graph.Node[state, update] {
	return func(ctx context.Context, s state) (u update, err error) {
		if _, open := e.Open(ctx); !open { // it was when the run paused
			return update{Answer: &agents.Answer{Text: notice.ExpertUnavailable.Text(ctx)}}, nil
		}
		if len(agents.ScopeOf(ctx).Reviewers) > 0 {
			u.Stage = toReview
		}
		answer, err := e.Ask(ctx, s.Question)
		u.Answer = &answer
		return u, err
	}
}

// Edges describes the graph, for drawing, without the experts that are closed
// to the conversation whose [agents.Scope] ctx carries.
func (r *Router) Edges(ctx context.Context) []graph.Edge {
	edges := r.graph.Edges()
	for _, e := range r.cfg.Experts {
		if _, open := e.Open(ctx); !open {
			edges = slices.DeleteFunc(edges, func(edge graph.Edge) bool {
				return edge.To == e.Name || strings.HasPrefix(edge.From+"/", e.Name+"/")
			})
		}
	}
	return edges
}

// Experts lists those open to the conversation whose [agents.Scope] ctx carries.
func (r *Router) Experts(ctx context.Context) []*agents.Expert {
	return slices.DeleteFunc(slices.Clone(r.cfg.Experts), func(e *agents.Expert) bool {
		_, open := e.Open(ctx)
		return !open
	})
}

// A run holds the calls that go on beside the graph.
type run struct {
	ctx     context.Context
	aside   sync.WaitGroup
	guess   string
	abandon func()
}

type runKey struct{}

func runOf(ctx context.Context) *run { return ctx.Value(runKey{}).(*run) }

// begin starts a run. end returns once every model call of it has been accounted for.
func begin(ctx context.Context) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	run := &run{ctx: ctx, abandon: func() {}}
	return context.WithValue(ctx, runKey{}, run), func() {
		cancel()
		run.abandon()
		run.aside.Wait()
	}
}

// Ask answers q in the conversation whose [agents.Scope] ctx carries, saving
// each step to log, which must be empty. watch, which may be nil, is called on
// this goroutine with a [Decision], and with each [agents.Progress] and
// [agents.ToolRun].
func (r *Router) Ask(ctx context.Context, log graph.Store, q agents.Question, watch func(any)) (Result, error) {
	ctx, end := begin(ctx)
	defer end()
	if e := r.speculate(ctx, q); e != nil {
		run := runOf(ctx)
		run.guess = e.Name
		ctx, run.abandon = e.HeadStart(ctx, q)
	}
	return follow(r.graph.WithStore(log).Run(ctx, thread, update{Question: &q}), watch)
}

// Resume continues the run in log from its last saved step. pauseID is empty
// after a crash; a pause that already has its response keeps that one. If the
// log is empty the error is [graph.ErrUnknownThread].
func (r *Router) Resume(ctx context.Context, log graph.Store, pauseID string, response agents.Response, watch func(any)) (Result, error) {
	ctx, end := begin(ctx)
	defer end()
	g := r.graph.WithStore(log)
	if pauseID != "" {
		result, err := follow(g.Resume(ctx, thread, map[string]any{pauseID: response}), watch)
		if !errors.Is(err, graph.ErrNotWaiting) {
			return result, err
		}
	}
	return follow(g.Resume(ctx, thread, nil), watch)
}

func follow(events iter.Seq2[graph.Event[state], error], watch func(any)) (Result, error) {
	var last *graph.Checkpoint[state]
	for event, err := range events {
		if err != nil {
			return Result{}, err
		}
		last = cmp.Or(event.Checkpoint, last)
		switch event.Data.(type) {
		case Decision, agents.Progress, agents.ToolRun:
			if watch != nil {
				watch(event.Data)
			}
		}
	}
	s := last.State
	result := Result{Question: s.Question, Route: s.Route, Answer: s.Answer, Rejected: s.Stage == rejected}
	if len(last.Pauses) == 0 {
		return result, nil
	}
	// People are asked one thing at a time; any other pause is still open after this one.
	result.PauseID = last.Pauses[0].ID
	return result, json.Unmarshal(last.Pauses[0].Question, &result.Pause)
}
