package sql

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/sheet"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/sql.tmpl
	instructionsText string
	instructions     = prompt.New[[]*view]("sql", instructionsText)

	//go:embed prompts/sql_hints.tmpl
	hintsText string
	hints     = prompt.New[[]*view]("sql_hints", hintsText)

	//go:embed prompts/sql_results.tmpl
	sharingText   string
	sharingPrompt = prompt.New[sharingData]("sql_results", sharingText)
)

// sharingData says how rows can pass from one source to another.
type sharingData struct {
	// Results lists those that the conversation has kept.
	Results string
	// Lists says that there are several sources.
	Lists bool
}

// A view is one database as the prompts show it.
type view struct {
	Name, Description, Dialect, Glossary string
	// Tables is the schema if it is Whole, and otherwise the part picked for the question.
	Tables string
	Whole  bool
	// Times, if set, gives the reporting zone and how to bucket by it.
	Times string
	// Examples are verified questions and their SQL.
	Examples string
	// Reading, if set, says what was left out of a spreadsheet or converted in it.
	Reading string
	// Facts are what the data is known to hold that bears on the question.
	Facts string
	// Previous is the conversation's last query, if it was made here.
	Previous string
	// FollowsOn is the earlier question that this one refers to. It stands in for Previous.
	FollowsOn string
	// Held says that the model's steps are held to a schema, so that it is probably small.
	Held bool
	// Named is, for such a model, the one table that the question speaks of.
	Named string
	// Periods spell out those that the question names. Today is set for a Held model, which is not given the clock.
	Periods []string
	Today   string
	// Metrics lists those that are defined, and MetricSQL defines those that the question touches.
	Metrics, MetricSQL string
	// Billed says that what a query scans is limited.
	Billed bool
	// Problem, if set, is why the database cannot be queried.
	Problem string

	source *source
	schema *database.Schema
	zone   *time.Location
	note   string
	told   agents.Evidence // how a spreadsheet that came with the question was read
}

func (e *expert) brief(ctx context.Context, q agents.Question, tokens int) (brief agents.Brief, err error) {
	sources := e.sources(ctx)
	views := make([]*view, len(sources))
	var looking errgroup.Group
	for i, s := range sources {
		looking.Go(func() error {
			return panics.Catch(func() error {
				views[i] = look(ctx, s, q, len(sources) > 1)
				return nil
			})
		})
	}
	if err := looking.Wait(); err != nil {
		return brief, err
	}

	usable := slices.DeleteFunc(slices.Clone(views), func(v *view) bool { return v.schema == nil })
	e.fit(ctx, usable, q, tokens)
	for _, v := range views {
		brief.Evidence.Add(v.told)
		if v.note != "" {
			brief.Evidence.Notes = append(brief.Evidence.Notes, v.note)
		}
	}
	if n := len(spreadsheets(ctx)); n > maxUploads {
		brief.Evidence.Notes = append(brief.Evidence.Notes, notice.OnlyNewestSheets.Text(ctx, maxUploads, n))
	}
	// The tools are there even when every database is down: a run that resumes may have a call to finish.
	brief.Tools = e.tools.offer(sources, slices.ContainsFunc(usable, func(v *view) bool { return !v.Whole }), e.cramped(ctx))
	brief.MustCall, brief.Evidence.Private = len(usable) > 0 && needsQuery(q.Text), true
	brief.Timeless = e.held(ctx)
	for _, v := range usable {
		if v.coached() && v.Previous == "" && len(v.schema.Tables) > 1 {
			v.Named = v.onlyTable(q.Text)
		}
		v.date(q)
	}
	if brief.Timeless && len(sources) == 1 {
		history := agents.ScopeOf(ctx).History
		if brief.Past = pastSteps(usable, history, tokens); brief.Past != nil {
			usable[0].followOn(q, history)
		}
	}
	if brief.Instructions, err = instructions.Render(ctx, views); err != nil {
		return brief, err
	}
	if e.held(ctx) {
		if _, fits := e.fitsMetrics(ctx, agents.Work{Question: q}); fits {
			return brief, nil // the hints are for writing SQL, and a small model reads slowly
		}
	}
	if brief.Hints, err = hints.Render(ctx, usable); err != nil {
		return brief, err
	}
	sharing := sharingData{Lists: len(usable) > 1}
	if !e.cramped(ctx) || namesResult(ctx, q) {
		sharing.Results = keptResults(ctx, q)
	}
	if sharing.Lists = sharing.Lists && (!e.cramped(ctx) || len(spreadsheets(ctx)) > 0); sharing != (sharingData{}) {
		shared, err := sharingPrompt.Render(ctx, sharing)
		brief.Hints = strings.TrimSpace(brief.Hints + "\n" + shared)
		return brief, err
	}
	return brief, nil
}

// look loads a source's schema, or finds out why it cannot.
func look(ctx context.Context, s *source, q agents.Question, hurry bool) *view {
	v := &view{Name: s.name, Description: s.description, source: s}
	attached := s.DB == nil && slices.Contains(q.Uploads, s.upload.ID)
	db, release, err := s.open(ctx)
	if err == nil {
		defer release()
		v.zone, v.Billed = db.Zone(), db.Billed()
		if db.Shelved() {
			ctx = database.About(ctx, q.Text, s.Definitions.Needs()...)
		}
		if v.Dialect = db.Dialect(); attached {
			v.told = howRead(ctx, db.Report())
		}
		if hurry && s.DB != nil {
			v.schema, err = s.schemaSoon(ctx, db)
		} else {
			v.schema, err = s.schema(ctx, db)
		}
	}
	switch {
	case err == nil:
		v.schema = s.described(v.schema)
		v.Times = db.ZoneAdvice(v.schema)
		v.Reading = db.Report().Only(sheet.Warning, sheet.Note).String()
	case s.DB == nil && !errors.Is(err, database.ErrUnavailable):
		if v.Problem = prompt.Quote(clip.Line(err.Error(), 400)); attached {
			v.note = notice.SheetUnreadable.Text(ctx, err.Error())
		}
	default:
		if v.Problem = "it is unavailable right now."; !hurry || attached {
			v.note = unavailable(ctx, s, err).Error()
		}
	}
	return v
}

// coached reports whether code may make up hints and examples from the schema. They
// would mislead beside metrics, and they put names outside the delimiters, where
// those of an upload do not belong.
func (v *view) coached() bool { return v.Held && v.Metrics == "" && v.source.DB != nil }

// onlyTable returns the one table that a question names, unless a value in it belongs to another.
func (v *view) onlyTable(question string) string {
	named := v.schema.Named(question)
	if slices.ContainsFunc(v.schema.Names(), func(table string) bool { return table != named && strings.Contains(v.Facts, table+".") }) {
		return ""
	}
	return clip.Line(named, 100)
}

// date works out the days that the question speaks of.
func (v *view) date(q agents.Question) {
	for _, span := range periodsFor(q, v.schema, v.zone) {
		v.Periods = append(v.Periods, bounds(span))
	}
	if v.Held && hasDates(v.schema) {
		v.Today = askedAt(q, v.zone).Format(time.DateOnly)
	}
}

// unavailable logs the cause, which is the operator's business, and returns what others may be told.
func unavailable(ctx context.Context, s *source, cause error) error {
	if ctx.Err() == nil {
		slog.WarnContext(ctx, "database unavailable", "database", cmp.Or(s.upload.ID, s.name), "error", cause)
	}
	return notice.DatabaseUnavailable.Err(ctx, s.name)
}

// fit shares the tokens among the glossaries, examples and schemas.
func (e *expert) fit(ctx context.Context, views []*view, q agents.Question, tokens int) {
	spare := tokens
	queried, previous := previousQuery(agents.ScopeOf(ctx).History)
	for _, v := range views {
		v.Held = e.held(ctx)
		v.Glossary = clip.Tokens(strings.TrimSpace(v.source.Glossary), tokens/3/len(views))
		v.Examples = examples(ctx, v.source, q.Text, tokens/5/len(views))
		v.Facts = v.facts(ctx, q.Text, tokens/10/len(views))
		if v.Reading != "" {
			v.Reading = prompt.Quote(clip.Tokens(v.Reading, tokens/5/len(views)))
		}
		v.define(q.Text, tokens/4/len(views))
		spare -= model.Tokens(v.Metrics+v.MetricSQL+v.Facts) + model.Tokens(v.Reading) + model.Tokens(v.Glossary) + model.Tokens(v.Examples)
		if v.Name == queried {
			v.Previous = prompt.Quote(clip.Tokens(previous, tokens/4))
		}
	}
	spare = min(spare, e.SchemaTokens)

	// A follow-up names no tables; the turn before it does.
	topic := q.Text
	if history := agents.ScopeOf(ctx).History; len(history) > 0 {
		last := history[len(history)-1]
		topic += "\n" + clip.Runes(last.Question, 300) + "\n" + clip.Runes(last.Note, 600)
	}
	// Small schemas go first, and leave what they do not need to the large.
	bySize := slices.SortedStableFunc(slices.Values(views), func(a, b *view) int { return len(a.schema.Tables) - len(b.schema.Tables) })
	for i, v := range bySize {
		share := spare / (len(views) - i)
		text, _, whole := v.source.Profile.Annotate(ctx, v.schema).Pick(topic, share, model.Tokens)
		v.Tables, v.Whole = prompt.Quote(strings.TrimSpace(text)), whole
		spare -= model.Tokens(text)
	}
}
