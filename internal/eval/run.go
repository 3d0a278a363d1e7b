package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/documents"
)

// Options say how a suite is run. The zero Options ask the bot every question.
type Options struct {
	// Limit, unless zero, takes only that many lines from the top.
	Limit int
	// Route sends SQL questions straight to that expert, past the router.
	Route string
	// Floor scores one plain call to the SQL expert's model in place of the bot.
	Floor bool
	// Predictions is a JSONL file of another system's SQL, scored in place of the bot's.
	Predictions string
	// TableTokens, unless zero, scores which tables are picked for a schema of that size.
	TableTokens int
	// Reword adds a kind of search in which the model puts a question in the documents' words.
	Reword bool
	// Expert scores the search expert's answers in place of the index.
	Expert bool
	// Out is a JSONL file that gets each outcome. Those already there are not asked again.
	Out string
	// Progress may be nil.
	Progress func(label string, done, total int)
	Logger   *slog.Logger
}

// An Evaluation is a suite that is ready to run.
type Evaluation struct {
	Options
	suite *Suite
	task  Task
	// lines are those within the Limit.
	lines []line
	model string
	score func(context.Context, question, *outcome) error

	app     *app.App
	scratch string
	journal journal
	// databases are keyed by what the lines call them.
	databases   map[string]*database.DB
	predictions map[place]prediction
	folder      string
	indexes     map[string]*documents.Index
}

// A question is one turn of a line, after the bot's answers to those before it.
type question struct {
	turn
	place
	line    *line
	history []agents.Turn
}

// New builds a bot from cfg, with the suite's databases or documents in place of
// its own. It calls no server, so an error is a fault in its arguments.
func New(cfg config.Config, suite *Suite, opts Options) (*Evaluation, error) {
	e := &Evaluation{Options: opts, suite: suite, task: suite.task, lines: suite.lines, journal: journal{done: map[place]outcome{}}}
	e.Logger = cmp.Or(e.Logger, slog.Default())
	if e.Progress == nil {
		e.Progress = func(string, int, int) {}
	}
	for _, step := range []func(*config.Config) error{e.choose, e.build, e.resume} {
		if err := step(&cfg); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	return e, nil
}

// choose settles what is scored, and how.
func (e *Evaluation) choose(cfg *config.Config) error {
	switch {
	case len(e.lines) == 0:
		return errors.New("there are no verified examples: a reviewer's thumbs up on a SQL answer saves one")
	case e.Limit < 0 || e.TableTokens < 0:
		return errors.New("--limit and --tables cannot be negative")
	case !e.task.runsSQL() && (e.Route != "" || e.Floor || e.Predictions != "" || e.TableTokens > 0):
		return fmt.Errorf("--route, --floor, --predictions and --tables are for SQL questions, and this is a %s file", e.task)
	case e.task != Retrieval && (e.Reword || e.Expert):
		return fmt.Errorf("--reword and --expert are for retrieval questions, and this is a %s file", e.task)
	case e.Limit > 0:
		e.lines = e.lines[:min(e.Limit, len(e.lines))]
	}
	switch {
	case e.TableTokens > 0:
		e.task, e.score = Tables, e.pickTables
		if i := slices.IndexFunc(e.lines, func(l line) bool { return len(l.Tables) == 0 }); i >= 0 {
			return fmt.Errorf(`line %d: --tables needs "tables" on every line`, e.lines[i].number)
		}
		return nil
	case e.Predictions != "":
		e.score = e.predicted
		return e.readPredictions()
	case e.task == Retrieval:
		return e.chooseRetrieval(cfg)
	case e.task == Routing:
		e.score, e.model = e.despiteOutage(e.classify), cmp.Or(cfg.Router.Model, cfg.Model.Name)
		cfg.Search.Name = cmp.Or(cfg.Search.Name, "wikipedia") // on offer, but never called
	case e.Floor:
		e.score, e.model = e.despiteOutage(e.floor), cmp.Or(cfg.SQL.Model, cfg.Model.Name)
	default:
		e.score, e.model = e.despiteOutage(e.answer), cmp.Or(cfg.SQL.Model, cfg.Model.Name)
	}
	return cfg.NeedModel()
}

func (e *Evaluation) build(cfg *config.Config) (err error) {
	if e.scratch, err = os.MkdirTemp("", "switchboard-eval"); err != nil {
		return err
	}
	cfg.Documents, cfg.Memory.Index = nil, filepath.Join(e.scratch, "index.db")
	if e.Expert {
		cfg.Documents = []config.Documents{{Source: config.Source{Name: setName}, Path: e.folder}}
	}
	positions, err := e.suite.replaceDatabases(cfg)
	if err != nil {
		return err
	}
	if e.app, err = app.New(cfg, e.Logger, app.Additions{}); err != nil {
		return err
	}
	e.databases = map[string]*database.DB{}
	for name, i := range positions {
		e.databases[name] = e.app.Databases[i]
	}
	return e.checkRoutes()
}

func (e *Evaluation) resume(*config.Config) error {
	e.journal.run = fmt.Sprintf("%s on questions %s", e.task, e.suite.digest())
	if e.model != "" {
		e.journal.run += " with " + e.model
	}
	switch {
	case e.TableTokens > 0:
		e.journal.run += fmt.Sprint(", --tables ", e.TableTokens)
	case e.Predictions != "":
		e.journal.run += ", --predictions " + filepath.Base(e.Predictions)
	case e.Reword:
		e.journal.run += ", --reword"
	case e.Expert:
		e.journal.run += ", --expert"
	case e.Floor:
		e.journal.run += ", --floor"
	case e.Route != "":
		e.journal.run += ", --route " + e.Route
	}
	if e.Out == "" {
		return nil
	}
	if err := e.journal.open(e.Out); err != nil {
		return fmt.Errorf("--out %s: %w", e.Out, err)
	}
	return nil
}

// Close releases the databases and removes the temporary indexes.
func (e *Evaluation) Close() error {
	err := e.journal.close()
	for _, index := range e.indexes {
		err = errors.Join(err, index.Close())
	}
	if e.app != nil {
		err = errors.Join(err, e.app.Close())
	}
	return errors.Join(err, os.RemoveAll(e.scratch))
}

// Run scores the questions one by one. If ctx ends, or a model or a database
// is down, it stops with an error and reports on those that were finished.
func (e *Evaluation) Run(ctx context.Context) (Report, error) {
	err := e.run(e.app.Context(ctx))
	return e.report(), err
}

func (e *Evaluation) run(ctx context.Context) error {
	if err := e.prepare(ctx); err != nil {
		return err
	}
	done, total := 0, 0
	for _, l := range e.lines {
		total += len(l.Turns)
	}
	// Those on one database come together, so that a local server reads its schema once.
	lines := slices.SortedStableFunc(slices.Values(e.lines), func(a, b line) int {
		return cmp.Compare(slices.Index(e.app.Databases, e.databaseFor(&a)), slices.Index(e.app.Databases, e.databaseFor(&b)))
	})
	for _, l := range lines {
		q := question{line: &l}
		for i, t := range l.Turns {
			q.turn, q.place = t, place{l.number, i + 1}
			if _, ok := e.journal.done[q.place]; !ok {
				e.Progress(string(e.task), done, total)
				if err := e.try(ctx, q); err != nil {
					return err
				}
			}
			if memory := e.journal.done[q.place].Memory; memory != nil {
				q.history = append(q.history, *memory)
			}
			done++
		}
	}
	return nil
}

// prepare loads what a running bot would already hold.
func (e *Evaluation) prepare(ctx context.Context) error {
	if e.task == Retrieval {
		return e.index(ctx)
	}
	for _, db := range e.app.Databases {
		if _, err := db.Schema(ctx); err != nil {
			return fmt.Errorf("database %s: %w", db.Name(), err)
		}
	}
	return nil
}

func (e *Evaluation) try(ctx context.Context, q question) error {
	o := outcome{place: q.place, Question: q.Question, Difficulty: q.line.Difficulty}
	start := time.Now()
	if err := e.score(ctx, q, &o); err != nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("line %d: %w", q.Line, err))
	}
	if o.Seconds == 0 && e.Predictions == "" {
		o.Seconds = time.Since(start).Seconds()
	}
	return e.journal.add(o)
}
