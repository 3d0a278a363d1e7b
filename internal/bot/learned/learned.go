// Package learned is the expert that turns a correction into a definition.
//
// Code reads what it can of the correction (words.go, code.go) and the model
// drafts the rest (model.go). The draft is run, and shown with the figure before and
// after (measure.go). It is kept only if one of the database's reviewers accepts it.
package learned

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// Name is the expert's route.
const Name = "learn"

// Config sets up the expert.
type Config struct {
	// Model drafts the definitions that code cannot.
	Model     model.Model
	Databases []Database
}

// A Database is one whose definitions can be corrected.
type Database struct {
	*database.DB
	// Definitions are those of its files, or nil.
	Definitions *definitions.Set
	// Reviewers may accept a correction. One of the Approvers, if any, must allow the queries that try it.
	Reviewers, Approvers []string
}

type expert struct{ Config }

// A state is saved with the run, so later releases must be able to read it. It is its own update.
type state struct {
	Question agents.Question `json:"question"`
	Lesson   lessons.Lesson  `json:"lesson,omitzero"`
	// Drafts counts the model's, and Problem is why the last would not run.
	Drafts  int    `json:"drafts,omitempty"`
	Problem string `json:"problem,omitempty"`
	// Proposal is the Markdown that shows a lesson which has been run, and Effect its figures alone.
	Proposal string         `json:"proposal,omitempty"`
	Effect   string         `json:"effect,omitempty"`
	Answer   *agents.Answer `json:"answer,omitempty"`
}

func saying(text string, notes ...string) state {
	return state{Answer: &agents.Answer{Text: text, Evidence: agents.Evidence{Notes: notes, Private: true}}}
}

// New returns the expert. The router never offers it to a model: it takes the messages that it claims.
func New(cfg Config) (*agents.Expert, error) {
	e := &expert{cfg}
	b := graph.New(func(s *state, updates []state) error {
		*s = updates[len(updates)-1]
		return nil
	})
	b.Node("draft", e.draft)
	b.Node("measure", e.measure)
	b.Node("propose", e.propose)
	b.Edge(graph.Start, "draft")
	b.Branch("draft", next, "measure", graph.End)
	b.Branch("measure", next, "draft", "propose", graph.End)
	b.Edge("propose", graph.End)
	g, err := b.Compile(graph.Config{})
	if err != nil {
		return nil, fmt.Errorf("expert %s: %w", Name, err)
	}
	return agents.FromGraph(agents.Profile{
		Name: Name, Delegates: true, Offer: e.offer, Claims: e.claims,
		Help: notice.AboutLearn.Plain,
	}, g, func(q agents.Question) state { return state{Question: q} }, func(s state) agents.Answer { return *s.Answer }), nil
}

func next(s state) []string {
	switch {
	case s.Answer != nil:
		return []string{graph.End}
	case s.Problem != "":
		return []string{"draft"}
	case s.Proposal == "":
		return []string{"measure"}
	}
	return []string{"propose"}
}

func (e *expert) offer(ctx context.Context) (agents.Offer, bool) {
	scope := agents.ScopeOf(ctx)
	open := slices.ContainsFunc(e.Databases, func(d Database) bool { return scope.Allows(d.Name()) })
	return agents.Offer{}, open && (scope.Experts == nil || slices.Contains(scope.Experts, "sql"))
}

// open lists the databases that the conversation may use.
func (e *expert) open(ctx context.Context) []Database {
	return slices.DeleteFunc(slices.Clone(e.Databases), func(d Database) bool { return !agents.ScopeOf(ctx).Allows(d.Name()) })
}

func (e *expert) database(ctx context.Context, name string) (Database, bool) {
	for _, d := range e.open(ctx) {
		if d.Name() == name {
			return d, true
		}
	}
	return Database{}, false
}

// concerned returns the database that a statement is about: one that defines a
// metric which it names, the last answer's, or the only one.
func (e *expert) concerned(ctx context.Context, statement string, all []lessons.Lesson) (Database, bool) {
	open := e.open(ctx)
	defining := slices.DeleteFunc(slices.Clone(open), func(d Database) bool {
		set, _ := d.Definitions.Taught(lessons.About(all, d.Name()))
		return !namesMetric(set, statement)
	})
	if len(defining) > 0 {
		open = defining
	}
	last, _ := results.Find(results.From(ctx), "")
	for _, d := range open {
		if len(open) == 1 || d.Name() == last.Database {
			return d, true
		}
	}
	return Database{}, false
}

// A subject is a database with all that it has learned so far.
type subject struct {
	Database
	schema  *database.Schema
	set     *definitions.Set
	catalog *metrics.Catalog
	// last is the conversation's last result, if that came from this database.
	last *results.Result
}

func study(ctx context.Context, d Database) (*subject, error) {
	all, err := lessons.Load(ctx)
	if err != nil {
		return nil, err
	}
	s := &subject{Database: d}
	if s.schema, err = d.Schema(ctx); err != nil {
		return nil, err
	}
	s.set, _ = d.Definitions.Taught(lessons.About(all, d.Name()))
	s.catalog, _ = metrics.New(d.DB, s.schema, s.set) // `bot doctor` says what was left out
	if last, found := results.Find(results.From(ctx), ""); found && last.Database == d.Name() {
		s.last = &last
	}
	return s, nil
}

const maxDrafts = 2

func (e *expert) draft(ctx context.Context, s state) (state, error) {
	shelf, err := lessons.ShelfOf(ctx)
	if err != nil {
		return saying(notice.LessonNotHere.Text(ctx)), nil //nolint:nilerr // the person is told
	}
	all, err := lessons.Load(ctx)
	if err != nil {
		return s, err
	}
	statement, _ := statementOf(ctx, s.Question.Text)
	d, found := e.concerned(ctx, statement, all)
	if !found {
		return saying(notice.LessonWhichDatabase.Text(ctx)), nil
	}
	about, err := study(ctx, d)
	if err != nil {
		return unavailable(ctx, d, err)
	}
	failed := s.Lesson.Changes
	s.Lesson = shelf.Blank()
	s.Lesson.Database, s.Lesson.Statement = d.Name(), statement
	if change, already := about.exclusion(ctx, statement); already {
		return saying(notice.LessonAlreadySo.Text(ctx, markdown.Escape(change.Name))), nil
	} else if change.Name != "" && s.Problem == "" {
		s.Lesson.Changes = []lessons.Change{change}
		return s, nil
	}
	if s.Drafts == maxDrafts {
		return saying(notice.LessonFails.Text(ctx), s.Problem), nil
	}
	s.Lesson.Changes, err = about.ask(ctx, agents.ScopeOf(ctx).ModelOr(e.Model), statement, failed, s.Problem)
	if len(s.Lesson.Changes) == 0 {
		return saying(notice.LessonNoDefinition.Text(ctx)), err
	}
	s.Drafts, s.Problem = s.Drafts+1, ""
	return s, nil
}

// propose puts the lesson to the reviewers or, if there are none, says how to add it to the file.
func (e *expert) propose(ctx context.Context, s state) (state, error) {
	d, open := e.database(ctx, s.Lesson.Database)
	if !open {
		return saying(notice.LessonNotHere.Text(ctx)), nil
	}
	if len(d.Reviewers) == 0 {
		how := notice.LessonAddToFile
		if d.Definitions == nil {
			how = notice.LessonMakeFile
		}
		return saying(notice.LessonNoReviewers.Text(ctx, markdown.Escape(d.Name())) + "\n\n" + s.Proposal + "\n\n" + how.Text(ctx)), nil
	}
	text := s.Proposal + "\n\n" + notice.LessonAsksReviewer.Text(ctx, markdown.Escape(d.Name()))
	verdict, err := agents.Await(ctx, agents.Pause{Kind: agents.Approval, Text: text, Deciders: d.Reviewers})
	if err != nil || !verdict.Approved {
		return saying(notice.LessonRejected.Text(ctx, markdown.Escape(verdict.By))), err
	}
	shelf, err := lessons.ShelfOf(ctx)
	if err != nil {
		return s, err
	}
	l := s.Lesson
	l.Time = time.Now().UTC()
	kept := notice.LessonKept.Text(ctx, markdown.Escape(verdict.By), l.ID, markdown.Escape(l.Database), markdown.Escape(l.Statement))
	return saying(kept+"\n\n"+s.Effect, notice.LessonPinsStay.Text(ctx)), shelf.Learn(ctx, l)
}
