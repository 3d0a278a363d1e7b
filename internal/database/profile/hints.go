package profile

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/internal/text/terms"
	"github.com/switchboard/switchboard/internal/text/tokens"
)

// maxPlaces bounds the columns that are named for one phrase.
const maxPlaces = 3

// Asked is a question to give hints for.
type Asked struct {
	Question string
	Tokens   int
	// NoSamples leaves out values that the question does not name. A small model would filter by them.
	NoSamples bool
}

// Hints returns the facts that bear on a question, one to a line, the most useful
// first, and within its tokens. There may be none. They quote stored values,
// so they are untrusted text. The definitions are those fitted to the schema.
func (k *Keeper) Hints(ctx context.Context, schema *database.Schema, defs *definitions.Set, asked Asked) string {
	question, budget := asked.Question, asked.Tokens
	p := k.Profile(ctx)
	if len(p) == 0 {
		return ""
	}
	h := hinter{db: k.db, profile: p, defs: defs, noSamples: asked.NoSamples}
	h.words = h.analyzer.Terms(question)
	matches := slices.DeleteFunc(k.Lookup(ctx, schema, question), func(m Match) bool { return h.replaced(m.Table) })
	h.findTables(schema, matches)
	h.values(matches)
	for _, about := range []func(table string, c database.Column){h.spellings, h.nulls} {
		for i, table := range schema.Names() {
			for _, c := range schema.Tables[i].Columns {
				if h.profile.Column(table, c.Name) != nil && !h.replaced(table) {
					about(table, c)
				}
			}
		}
	}
	h.joins()
	for _, table := range h.tables {
		h.table(table, period.Find(question, time.Now().In(k.db.Zone())))
	}

	var kept []string
	for _, line := range h.lines {
		if cost := tokens.Count(line) + 1; cost <= budget {
			kept, budget = append(kept, line), budget-cost
		}
	}
	return strings.Join(kept, "\n")
}

type hinter struct {
	db        *database.DB
	profile   Profile
	defs      *definitions.Set
	analyzer  terms.Analyzer
	noSamples bool

	words   []string // the question's terms
	tables  []string // those that it is about
	matched []string // the columns that hold its values, as "table.column"
	lines   []string
}

func (h *hinter) say(format string, args ...any) {
	h.lines = append(h.lines, fmt.Sprintf(format, args...))
}

func (h *hinter) replaced(table string) bool {
	t := h.defs.Table(table)
	return t != nil && t.Instead != ""
}

// names reports whether the question has all the words of one of the names.
func (h *hinter) names(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		words := h.analyzer.Keywords(terms.SplitNames(definitions.BareName(name)))
		words = slices.DeleteFunc(words, func(word string) bool { return word == "id" || word == "code" })
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(h.words, word) })
	})
}

// findTables lists the tables that the question names, itself or through a metric.
func (h *hinter) findTables(schema *database.Schema, matches []Match) {
	for _, table := range schema.Names() {
		named := h.names(table) || h.defs != nil && slices.ContainsFunc(h.defs.Metrics, func(m *definitions.Metric) bool {
			return m.Table == table && (h.names(m.Name) || h.names(m.Synonyms...))
		})
		if named && h.profile[table] != nil && !h.replaced(table) {
			h.tables = append(h.tables, table)
		}
	}
	for _, m := range matches {
		h.matched = append(h.matched, m.Table+"."+m.Column)
	}
}

// values writes each value as the condition that finds it. Where several
// columns hold it, those of the tables that the question names come first.
func (h *hinter) values(matches []Match) {
	for len(matches) > 0 {
		var near, far []string
		phrase := matches[0].Phrase
		for ; len(matches) > 0 && matches[0].Phrase == phrase; matches = matches[1:] {
			m := matches[0]
			test := "= " + h.db.Literal(m.Values[0])
			if len(m.Values) > 1 {
				test = "IN (" + Literals(h.db.Literal, m.Values) + ")"
			}
			condition := m.Table + "." + h.db.Ident(m.Column) + " " + test
			if slices.Contains(h.tables, m.Table) {
				near = append(near, condition)
			} else {
				far = append(far, condition)
			}
		}
		places := slices.Concat(near, far)
		h.say("%s: %s", phrase, strings.Join(places[:min(len(places), maxPlaces)], "; or "))
	}
}

// spellings describes the values of a column that the question names.
func (h *hinter) spellings(table string, column database.Column) {
	c := h.profile.Column(table, column.Name)
	if len(c.Values) == 0 || slices.Contains(h.matched, table+"."+column.Name) || !h.names(column.Name) {
		return
	}
	switch groups := Spellings(c.Values); {
	case len(groups) > 0 && !h.noSamples:
		h.say("%s.%s spells one value in several ways, as in %s: group them as one.", table, column.Name,
			Literals(h.db.Literal, Texts(groups[0])))
	case c.Kind == Code && c.Complete && slices.Contains(h.tables, table) && h.defs.Column(table, column.Name).Description == "":
		h.say("%s.%s holds only %s.", table, column.Name, strings.Join(slices.Sorted(slices.Values(Texts(c.Values))), ", "))
	}
}

// nulls gives the share of NULLs in a column that the question names.
func (h *hinter) nulls(table string, column database.Column) {
	share := h.profile.Column(table, column.Name).Nulls
	if share >= 0.01 && slices.Contains(h.tables, table) && h.names(column.Name) {
		h.say("%s.%s is NULL in %.0f%% of rows.", table, column.Name, 100*share)
	}
}

// joins names the joins between the question's tables that repeat rows.
func (h *hinter) joins() {
	if h.defs == nil {
		return
	}
	for _, j := range h.defs.Joins {
		c := h.profile.Column(j.From, j.FromColumns[0])
		both := j.From != j.To && slices.Contains(h.tables, j.From) && slices.Contains(h.tables, j.To)
		if both && len(j.FromColumns) == 1 && c != nil && c.Repeats {
			h.say("A join to %s repeats rows of %s.", j.From, j.To)
		}
	}
}

// table says what a table's size, dates or definition mean for the question.
func (h *hinter) table(name string, periods []period.Span) {
	t := h.profile[name]
	if column, c := h.timeOf(name); c != nil && t.Refined && slices.ContainsFunc(periods, c.lacks) {
		h.say("%s.%s runs only from %s to %s.", name, column, c.First.Format(time.DateOnly), c.Last.Format(time.DateOnly))
	}
	if t.Definition != "" {
		h.say("%s is the view %s", name, clip.Line(t.Definition, 400))
	}
	if t.Rows >= 10*SmallTable {
		h.say("%s has about %d million rows.", name, (t.Rows+500_000)/1_000_000)
	}
}

// timeOf returns the column that dates a table's rows: the defined one, or the only one.
func (h *hinter) timeOf(table string) (name string, c *Column) {
	if t := h.defs.Table(table); t != nil && t.Time != "" {
		return t.Time, h.profile.Column(table, t.Time)
	}
	for own, column := range h.profile[table].Columns {
		if !column.First.IsZero() && c != nil {
			return "", nil
		}
		if !column.First.IsZero() {
			name, c = own, column
		}
	}
	return name, c
}

// lacks reports whether none of a period's days is within the column's range.
func (c *Column) lacks(p period.Span) bool {
	day := func(t time.Time) string { return t.Format(time.DateOnly) }
	return !c.First.IsZero() && (day(p.First) > day(c.Last) || !p.Last.IsZero() && day(p.Last) < day(c.First))
}
