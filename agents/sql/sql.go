// Package sql is the expert that answers from databases and spreadsheets. It
// writes the SQL, repairs it, and has each figure in its answer checked
// against the rows.
package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

// Config sets up the expert. With no Databases, it answers from uploads only.
type Config struct {
	Model     model.Model
	Databases []Database
	// MaxSteps is as in [agents.Config].
	MaxSteps int
	// SchemaTokens bounds the schemas in a prompt, which never take more than
	// about a third of the model's window. Zero means 8,000.
	SchemaTokens int
	// Candidates above one has that many queries written and run for each
	// step, and keeps the result that most of them agree on.
	Candidates int
	// Font is the path of a TrueType font for charts. Empty means an installed one.
	Font string
	// Zone is where the days of an uploaded spreadsheet begin. Nil means UTC.
	Zone *time.Location
}

// A Database is one that the expert may query. The caller closes it.
type Database struct {
	DB *database.DB
	// Glossary says what the team's words mean in this database.
	Glossary string
	// Definitions, if any, are its metrics, units and joins, as they were loaded.
	Definitions *definitions.Set
	// Profile, if any, knows what it holds. The caller closes it.
	Profile *profile.Keeper
	// Approvers, if any, are the users of whom one must approve each query.
	// The model then sees no stored value that an approved query did not return.
	Approvers []string
	// ScanApprovers may allow a query to pass a warehouse's scan limits. If there are Approvers, they do.
	ScanApprovers []string
	// MaxExportRows bounds the rows of an exported file. Zero means a million.
	MaxExportRows int
}

type expert struct {
	Config
	configured []*source
	uploads    *uploads
	tools      toolbox
}

// New returns the expert named "sql". It is open to a conversation that may
// use one of the databases, or that holds a spreadsheet.
func New(cfg Config) (*agents.Expert, error) {
	cfg.SchemaTokens = cmp.Or(cfg.SchemaTokens, 8000)
	e := &expert{Config: cfg, uploads: newUploads(cfg.Zone)}
	for _, d := range cfg.Databases {
		if d.DB == nil {
			return nil, errors.New("sql expert: a Database has no DB")
		}
		if hasName(e.configured, d.DB.Name()) {
			return nil, fmt.Errorf("databases.name: %q is used twice", d.DB.Name())
		}
		if len(d.Approvers) > 0 {
			d.DB.RequireApproval()
		}
		e.configured = append(e.configured, configured(d))
	}
	e.tools = e.newToolbox()
	return agents.New(e.learning(agents.Config{
		Profile: agents.Profile{
			Name: "sql", Kind: "ours",
			Help:        notice.AboutSQL.Plain,
			Description: "Answers from the records that are stored in the team's own tables, with charts.",
			Examples: []string{
				"How many orders did we get last month?",
				"Which supplier has the code 'KX'?",
				"가장 많이 팔린 상품 5개를 보여 줘.",
			},
			Offer: e.offer, Claims: e.claims, Previews: agents.Spreadsheet, Stream: e.stream,
		},
		Model: cfg.Model, MaxSteps: cfg.MaxSteps,
		Brief: e.brief, Steer: e.steer, Fill: fill, Check: e.check, Finish: e.finish,
	}))
}

// offerRunes bounds the names of all databases' tables in the router's prompt.
// Their columns are among the offer's words, which the router matches in code.
const offerRunes = 600

func (e *expert) offer(ctx context.Context) (offer agents.Offer, open bool) {
	sources := e.sources(ctx)
	for _, s := range sources {
		// A small model routes by the names that a question shares with a schema, also just after a start.
		if s.DB != nil && s.cached() == nil && e.held(ctx) {
			_, _ = s.schemaSoon(ctx, s.DB) // without it the offer is only not Whole
		}
	}
	offer.Whole = !slices.ContainsFunc(sources, func(s *source) bool { return s.cached() == nil })
	var lines []string
	for _, s := range sources {
		line := s.name
		if s.description != "" {
			line += ": " + clip.Line(s.description, 200)
		}
		offer.Words = append(offer.Words, s.name)
		if schema := s.cached(); schema != nil {
			offer.Whole = offer.Whole && !schema.Large()
			for _, table := range schema.Tables {
				if offer.Words = append(offer.Words, table.Name); !schema.Large() {
					offer.Words = append(offer.Words, columnNames(table)...)
				}
			}
			line += " (tables: " + clip.Line(strings.Join(schema.Names(), ", "), offerRunes/len(sources)) + ")"
		}
		offer.Words = append(offer.Words, s.metricWords()...)
		lines = append(lines, line)
	}
	offer.Detail = strings.Join(lines, "\n")
	return offer, len(sources) > 0
}

func columnNames(table database.Table) (names []string) {
	for _, c := range table.Columns {
		names = append(names, c.Name)
	}
	return names
}

func (e *expert) unsupported(ctx context.Context, q agents.Question, evidence agents.Evidence, answer string) []figures.Figure {
	return figures.Unsupported(answer, e.support(ctx, q, evidence))
}

func (e *expert) support(ctx context.Context, q agents.Question, evidence agents.Evidence) figures.Support {
	support := figures.SupportFor(agents.ScopeOf(ctx), q, evidence)
	support.Texts = append(support.Texts, evidence.Notes...) // they count a file's rows
	e.addSchemas(ctx, &support)
	for _, query := range evidence.Queries {
		if query.Derived { // an earlier answer's title may be the whole of this one
			support.Texts = append(support.Texts, query.Title)
		}
	}
	return support
}

func (e *expert) check(ctx context.Context, w agents.Work, answer string) string {
	found := e.unsupported(ctx, w.Question, w.Evidence, answer)
	if len(found) == 0 {
		return e.gaveUp(ctx, w)
	}
	// Without an objection the figures go straight to being marked, which is safe.
	objection, _ := figures.Correction(ctx, found)
	return objection
}

func (e *expert) finish(ctx context.Context, w agents.Work, a agents.Answer) (agents.Answer, error) {
	dropCorrected(ctx, w.Question, &a)
	noteScans(ctx, &a)
	figures.Flag(ctx, &a, e.unsupported(ctx, w.Question, a.Evidence, a.Text))
	switch {
	case len(a.Queries) == 0 && (a.Unchecked || tries(w) > 0): // it may invent names, which no check finds
		a.Notes = append(a.Notes, notice.NoQueryRan.Text(ctx))
	case a.Unchecked && !slices.ContainsFunc(a.Queries, func(q agents.Query) bool { return !nothing(q.Rows) }):
		a.Notes = append(a.Notes, notice.QueriesMatchedNothing.Text(ctx))
	}
	dropMended(ctx, w, &a)
	e.warnOfIgnoredPeriod(ctx, w.Question, &a)
	e.makeEarlyFiles(ctx, w, &a)
	noteUngranted(ctx, w, &a)
	// A reviewer must see all that the asker could open.
	results.Rest(&a, e.support(ctx, w.Question, a.Evidence), len(agents.ScopeOf(ctx).Reviewers) == 0 && results.Keeping(ctx))
	e.exportIfForgotten(ctx, w, &a)
	e.settleFiles(ctx, &a)
	return a, nil
}
