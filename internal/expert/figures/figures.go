// Package figures checks the numbers and names in an answer by where they come from.
//
// A scanner reads the answer's quantities and dates (quantity.go, date.go),
// with the words of each language in words/. Each sentence is cut into clauses,
// and each quantity becomes a claim: what it is said of, and which way it goes
// (sentence.go, mention.go, owner.go). A claim is supported by a cell of the row
// and column that it names, in that cell's unit (check.go, units.go); by an
// operation that the sentence states (aggregate.go, compare.go); by a calculation
// on supported numbers; or by a text that is trusted (evidence.go). Names are
// checked in names.go, and cite.go prints the cells that a model cites.
//
// Years, dates, and numbers in words or in digits other than ASCII are not checked.
package figures

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A Figure is a quantity or a name in an answer.
type Figure struct {
	Text       string
	Start, End int // byte offsets
}

// Support is what figures may come from.
type Support struct {
	// Queries support their cells, and what a sentence says that it works out from them.
	Queries []agents.Query
	// Calculations support their results, if their operands are supported.
	Calculations []agents.Calculation
	// Texts support each number in them that [Mark] has not marked.
	Texts []string
	// Words support names, but no number: a schema, say.
	Words []string
	// Schemas hold, for each database, how many columns each of its tables has.
	Schemas [][]int

	recent []string // the texts whose numbers a result may be compared with
}

// SupportFor collects the support for an answer to q: its evidence, what people
// wrote, and the conversation's checked answers.
func SupportFor(scope agents.Scope, q agents.Question, e agents.Evidence) Support {
	asked := q.Text
	if q.Original != "" { // a model wrote Text, and could have put any number in it
		asked = q.Original
	}
	texts := slices.Concat([]string{asked, q.Context, scope.Instructions}, q.Facts, e.Facts)
	for _, source := range e.Sources {
		texts = append(texts, source.Title, source.Text)
	}
	s := Support{Queries: e.Queries, Calculations: e.Calculations, recent: []string{asked}}
	for i, turn := range scope.History {
		texts = append(texts, turn.Question)
		if !turn.Checked {
			continue
		}
		texts = append(texts, turn.Answer)
		if i >= len(scope.History)-2 {
			s.recent = append(s.recent, turn.Answer)
		}
	}
	s.Texts, s.Words = texts, []string{q.Text}
	return s
}

// Unsupported returns the figures and names of a Markdown text that s does not support, in order.
func Unsupported(markdown string, s Support) (found []Figure) {
	if len(s.Queries) == 0 && !strings.ContainsAny(markdown, "0123456789"+unresolved) {
		return nil
	}
	e := gather(s)
	a := readAnswer(markdown, e.tables)
	e.check(a)
	spans := a.inventedNames(e, s)
	for at := range occurrences(markdown, unresolved+mark) {
		spans = append(spans, span{at, at + len(unresolved)})
	}
	for _, sentence := range a.sentences {
		for _, c := range sentence.claims {
			if !c.supported {
				spans = append(spans, c.span)
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	for _, at := range spans {
		if len(found) == 0 || found[len(found)-1].End <= at.start {
			found = append(found, Figure{at.of(markdown), at.start, at.end})
		}
	}
	return found
}

// mark needs no translation, and no renderer takes it for markup.
const mark = "(?)"

// Kind is that of the warning which [Flag] gives.
const Kind = "figure"

// Mark puts "(?)" after each of the figures, which [Unsupported] found in text.
func Mark(text string, figures []Figure) string {
	var b strings.Builder
	done := 0
	for _, f := range figures {
		b.WriteString(text[done:f.End])
		if done = f.End; !strings.HasPrefix(text[done:], mark) {
			b.WriteString(mark)
		}
	}
	return b.String() + text[done:]
}

// Flag marks the figures in a's text, if there are any, and says what the mark means.
func Flag(ctx context.Context, a *agents.Answer, figures []Figure) {
	if len(figures) == 0 {
		return
	}
	a.Text = Mark(a.Text, figures)
	a.Add(agents.Evidence{Unchecked: true, Warnings: []agents.Warning{{Kind: Kind, Text: notice.Unverified.Text(ctx)}}})
}

//go:embed prompts/figures.tmpl
var correctionText string

var correction = prompt.New[[]string]("figures", correctionText)

// Correction is the message that asks a model to put the figures right.
func Correction(ctx context.Context, figures []Figure) (string, error) {
	const most = 10
	var list []string
	for _, f := range figures {
		if f.Text == unresolved {
			f.Text = "a {{…}} that names no column and row of a result"
		}
		if len(list) < most && !slices.Contains(list, f.Text) {
			list = append(list, f.Text)
		}
	}
	return correction.Render(ctx, list)
}
