// Package figures checks the numbers in an answer against its evidence.
//
// A figure is supported when some value in the evidence rounds to it. That
// catches an invented or miscopied number, but not a real one that is given the
// wrong label or sign. Years, dates, and numbers in words or in digits other
// than ASCII are not checked.
package figures

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
)

// A Figure is a quantity in an answer.
type Figure struct {
	Text       string
	Start, End int // byte offsets
}

// Support is what figures may come from.
type Support struct {
	// Queries support their cells, and if whole, their row counts and column totals.
	Queries []agents.Query
	// Texts support each number in them that [Mark] has not marked.
	Texts []string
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
	for _, turn := range scope.History {
		texts = append(texts, turn.Question)
		if turn.Checked {
			texts = append(texts, turn.Answer)
		}
	}
	s := Support{Queries: e.Queries, Texts: texts}
	s.addCalculations(e.Calculations)
	return s
}

// Unsupported returns the figures of a Markdown text that s does not support, in order.
func Unsupported(markdown string, s Support) (found []Figure) {
	text := prose(markdown)
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	k := gather(s)
	k.cents = k.cents || centsWord().MatchString(text)
	text = k.hidePhrases(text)
	for _, n := range numbers(text) {
		numeral, around := text[n.start:n.end], settingOf(text, n)
		if around.names(numeral) {
			continue
		}
		if !k.supports(n, numeral, around) && !k.supportsEach(numeral) {
			found = append(found, Figure{numeral, n.start, n.end})
		}
	}
	return found
}

// supportsEach tries "3 120" as two numbers that happen to stand side by side.
func (k *known) supportsEach(numeral string) bool {
	first, second, _ := strings.Cut(numeral, " ")
	a, b := read(first), read(second)
	return a != nil && b != nil && second[0] != '0' &&
		k.supports(number{readings: a}, first, setting{}) && k.supports(number{readings: b}, second, setting{})
}

// mark needs no translation, and no renderer takes it for markup.
const mark = "(?)"

// Note explains the mark to the person.
const Note = "Figures marked " + mark + " are unverified: no query, calculation or source supports them."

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
func Flag(a *agents.Answer, figures []Figure) {
	if len(figures) == 0 {
		return
	}
	a.Text = Mark(a.Text, figures)
	a.Add(agents.Evidence{Unchecked: true, Notes: []string{Note}})
}

//go:embed prompts/figures.tmpl
var correctionText string

var correction = prompt.New[[]string]("figures", correctionText)

// Correction is the message that asks a model to put the figures right.
func Correction(ctx context.Context, figures []Figure) (string, error) {
	const most = 10
	var list []string
	for _, f := range figures {
		if len(list) < most && !slices.Contains(list, f.Text) {
			list = append(list, f.Text)
		}
	}
	return correction.Render(ctx, list)
}
