package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/model"
	"github.com/switchboard/switchboard/router"
)

// replaceDatabases gives cfg the databases that the lines name, each by a path
// or by its name in cfg, and says where each went. If they name none, cfg keeps its own.
func (s *Suite) replaceDatabases(cfg *config.Config) (map[string]int, error) {
	positions := map[string]int{}
	var named []config.Database
	for _, l := range s.lines {
		if _, seen := positions[l.Database]; seen || l.Database == "" {
			continue
		}
		d, err := s.database(cfg, l.Database)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", l.number, err)
		}
		for hasName(named, d.Name) {
			d.Name += "_"
		}
		positions[l.Database], named = len(named), append(named, d)
	}
	if s.verified {
		named = append(named, slices.DeleteFunc(slices.Clone(cfg.Databases), func(d config.Database) bool { return hasName(named, d.Name) })...)
	}
	if named != nil || s.task == Retrieval {
		cfg.Databases = named
	}
	return positions, nil
}

func hasName(databases []config.Database, name string) bool {
	return slices.ContainsFunc(databases, func(d config.Database) bool { return d.Name == name })
}

func (s *Suite) database(cfg *config.Config, name string) (d config.Database, err error) {
	if i := slices.IndexFunc(cfg.Databases, func(d config.Database) bool { return d.Name == name }); i >= 0 {
		return cfg.Databases[i], nil
	}
	if strings.Contains(name, "://") { // not quoted, for its password
		return d, errors.New(`"database" cannot be a URL: add the server to [[databases]] and give its name`)
	}
	if d.URL, err = s.path(name); err != nil {
		return d, err
	}
	file, err := os.Stat(d.URL)
	if err != nil {
		return d, fmt.Errorf(`"database" is no configured name, nor a path from the file's folder: %w`, err)
	}
	for _, configured := range cfg.Databases { // with its definitions, and what it hides
		if own, err := os.Stat(configured.URL); err == nil && os.SameFile(file, own) {
			return configured, nil
		}
	}
	d.Name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	d.MaxRows, d.MaxBytes = 200_000, 64<<20 // results are compared whole
	return d, nil
}

// checkRoutes refuses a route that no question could take.
func (e *Evaluation) checkRoutes() error {
	var names []string
	for _, expert := range e.app.Router.Experts(context.Background()) {
		names = append(names, expert.Name)
	}
	if e.Route != "" && !slices.Contains(names, e.Route) {
		return fmt.Errorf("--route: want one of %s", strings.Join(names, ", "))
	}
	for _, l := range e.lines {
		if e.task == Routing && !slices.Contains(names, l.Route) {
			return fmt.Errorf("line %d: route %q is not among the experts: %s", l.number, l.Route, strings.Join(names, ", "))
		}
	}
	return nil
}

// databaseFor returns the one database on offer for a line, or nil if all are.
// Every line has one of the file's, so that having one does not give the route away.
func (e *Evaluation) databaseFor(l *line) *database.DB {
	if len(e.databases) == 0 || e.suite.verified {
		return nil
	}
	return cmp.Or(e.databases[l.Database], e.app.Databases[l.number%len(e.app.Databases)])
}

// begin sets the scene for a question. The scope has no verified examples: they may be the answers.
func (e *Evaluation) begin(ctx context.Context, q question) (context.Context, agents.Question) {
	bot := e.app.Config.Bot
	scope := agents.Scope{
		History: q.history, Private: len(q.history) > 0, Instructions: bot.Instructions, Tone: bot.Tone, Audience: bot.Audience,
	}
	if open := e.databaseFor(q.line); open != nil {
		for _, db := range e.app.Databases {
			if db != open {
				scope.Closed = append(scope.Closed, db.Name())
			}
		}
	}
	asked := agents.Question{Text: q.text(), Time: time.Now(), Zone: bot.TimeZone}
	if e.Route != "" {
		asked.Text = e.Route + ": " + asked.Text
	}
	return agents.WithScope(ctx, scope), asked
}

// byFallback is the router's word for a question that its model did not classify.
const byFallback = "fallback"

var errFallback = fmt.Errorf("%w to name a route", model.ErrUnavailable)

func (e *Evaluation) classify(ctx context.Context, q question, o *outcome) error {
	ctx, asked := e.begin(ctx, q)
	ctx, recorder := trace.Begin(ctx)
	d := e.app.Router.Classify(ctx, asked)
	o.spent(recorder.Trace())
	o.Want, o.Got, o.By = q.line.Route, cmp.Or(d.Route, "(none)"), d.By
	if d.By == byFallback {
		o.Got = "(fallback)"
		return errFallback
	}
	o.Correct = o.Got == o.Want
	return nil
}

// ask takes a question through the graph, and answers what the bot asks back.
func (e *Evaluation) ask(ctx context.Context, q question, o *outcome) (router.Result, error) {
	if limit := e.app.Config.Limits.RunTimeout.Duration; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	ctx, asked := e.begin(ctx, q)
	ctx, recorder := trace.Begin(ctx)
	log := &graph.MemoryStore{}
	result, err := e.app.Router.Ask(ctx, log, asked, recorder.Note)
	for err == nil && result.Pause != nil {
		if result.Pause.Kind != agents.Clarification {
			err = fmt.Errorf("the run waits for a person's %s", result.Pause.Kind)
			break
		}
		result, err = e.app.Router.Resume(ctx, log, result.PauseID, agents.Response{Text: "Use your best judgement."}, recorder.Note)
	}
	t := recorder.Trace()
	o.spent(t)
	if o.Route, o.By = t.Route, t.By; err == nil && t.By == byFallback {
		err = errFallback
	}
	return result, err
}

func (o *outcome) spent(t trace.Trace) {
	o.Tokens, o.Seconds = t.Usage().Tokens(), float64(t.Total)/1000
}

// despiteOutage tells a model that is down, which stops the run, from one that
// fails on one question, which is a miss. The model gives the same error for
// both, so it is greeted; if it replies, the question gets a second try in case
// an outage has just ended.
func (e *Evaluation) despiteOutage(score func(context.Context, question, *outcome) error) func(context.Context, question, *outcome) error {
	return func(ctx context.Context, q question, o *outcome) (err error) {
		fresh := *o
		for range 2 {
			*o = fresh
			if err = score(ctx, q, o); !errors.Is(err, model.ErrUnavailable) {
				return err
			}
			if down := e.greet(ctx); down != nil {
				return down
			}
		}
		o.Error = err.Error()
		return nil
	}
}

func (e *Evaluation) greet(ctx context.Context) error {
	cfg := e.app.Config
	for _, name := range slices.Compact([]string{cmp.Or(cfg.Router.Model, cfg.Model.Name), e.model}) {
		hello := model.Request{Purpose: "eval", Messages: []model.Message{{Role: model.User, Text: "Say OK."}}}
		if _, err := model.Complete(ctx, e.app.Models[name], hello); err != nil {
			return err
		}
	}
	return nil
}
