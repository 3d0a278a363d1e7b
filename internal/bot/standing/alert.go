package standing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// watch makes the draft an alert, and describes it in a. It says why if the result cannot be watched.
func (d *draft) watch(ctx context.Context, w *wish, shown run, a *agents.Answer) (refusal notice.ID) {
	q := shown.Query
	column := watched(q, w.Subject)
	switch {
	case column < 0:
		return notice.AlertNeedsNumber
	case q.Truncated:
		return notice.AlertTooManyRows
	case len(q.Rows) > 1 && !slices.ContainsFunc(labels(q), func(label string) bool { return label != "" }):
		return notice.AlertNeedsOneFigure
	}
	level, sure := figures.Level(w.Level, q, column)
	c := &schedule.Condition{Column: q.Columns[column], Op: w.Op, Level: level}
	if !sure {
		a.Warnings = append(slices.Clip(a.Warnings), agents.Warning{Kind: "unit", Text: notice.AlertUnitUnknown.Text(ctx, c.Column, w.Level)})
	}
	written := message.NewPrinter(language.English).Sprint(number.Decimal(level, number.MaxFractionDigits(12)))
	d.Title = strings.TrimRight(d.Title, "?？.") + " " + w.Op + " " + written + unitOf(q, column)
	d.Pin.Condition = c

	v := test(c, q, column)
	now := notice.AlertNowClear
	switch {
	case len(v.met) > 0:
		now = notice.AlertNowMet
	case v.unknown():
		now = notice.AlertNowUnknown
	}
	a.Text = notice.AlertProposed.Text(ctx, markdown.Escape(d.Title), markdown.Escape(c.Column)) + "\n\n" + now.Text(ctx, v.figures(ctx))
	return ""
}

// watched picks the measure that shares most words with the subject, or else the last. It is -1 if there is none.
func watched(q agents.Query, subject string) int {
	var analyzer terms.Analyzer
	asked, best, most := analyzer.Keywords(subject), -1, 0
	for _, i := range figures.Measures(q) {
		name := terms.SplitNames(q.Columns[i])
		if i < len(q.Meanings) {
			name += " " + strings.Join(q.Meanings[i].Names, " ")
		}
		shared := len(slices.DeleteFunc(analyzer.Keywords(name), func(word string) bool { return !slices.Contains(asked, word) }))
		if shared >= most {
			best, most = i, shared
		}
	}
	return best
}

// unitOf returns a space and the unit that a column's figures are printed in, if that is known.
func unitOf(q agents.Query, column int) string {
	if column >= len(q.Meanings) || q.Meanings[column].Unit == "" {
		return ""
	}
	unit := q.Meanings[column].Unit
	q.Rows = [][]any{make([]any, len(q.Columns))}
	if _, isMoney := figures.Amount(q, 0, column); isMoney && unit != strings.ToUpper(unit) {
		return "" // cents are printed as whole units, of a currency that is not known
	}
	return " " + unit
}

var isDate = lazy.AnyCase(`^\d{4}-(?:\d\d|Q\d|W\d)`)

// labels names each row by its cells that are neither measures nor dates.
func labels(q agents.Query) []string {
	measures, names := figures.Measures(q), make([]string, len(q.Rows))
	for r, row := range q.Rows {
		var cells []string
		for i, cell := range row {
			if text := fmt.Sprint(cell); cell != nil && !slices.Contains(measures, i) && !isDate().MatchString(text) {
				cells = append(cells, text)
			}
		}
		names[r] = strings.Join(cells, " / ")
	}
	return names
}

// A verdict is a condition, tested on each row of a result.
type verdict struct {
	q      agents.Query
	column int
	// met are the rows that meet it, and blank those that have no number to test.
	met, blank []int
}

func test(c *schedule.Condition, q agents.Query, column int) verdict {
	v := verdict{q: q, column: column}
	for row, value := range figures.Values(q, column) {
		switch {
		case math.IsNaN(value):
			v.blank = append(v.blank, row)
		case value < c.Level && strings.Contains(c.Op, "<"), value > c.Level && strings.Contains(c.Op, ">"),
			value == c.Level && strings.Contains(c.Op, "="):
			v.met = append(v.met, row)
		}
	}
	return v
}

func (v verdict) unknown() bool { return len(v.q.Rows) == 0 || len(v.blank) > 0 }

// state is the same for two verdicts if the second is no news. It holds none of the data.
func (v verdict) state() string {
	if len(v.met) == 0 && !v.unknown() {
		return ""
	}
	names := labels(v.q)
	digest := func(rows []int) string {
		var picked []string
		for _, row := range rows {
			if names[row] != "" {
				picked = append(picked, names[row])
			}
		}
		slices.Sort(picked)
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(picked, "\n"))))
	}
	if len(v.met) == 0 {
		return stateUnknown + " " + digest(v.blank)
	}
	return stateMet + " " + digest(v.met) + " " + digest(v.blank)
}

// figures lists, in Markdown, the rows that decide the verdict.
func (v verdict) figures(ctx context.Context) string {
	const mostRows, mostRunes = 10, 60
	rows := slices.Concat(v.met, v.blank)
	if len(rows) == 0 {
		for row := range v.q.Rows {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return notice.AlertNoRows.Text(ctx)
	}
	names := labels(v.q)
	var items []string
	for _, row := range rows[:min(len(rows), mostRows)] {
		text, _ := figures.Amount(v.q, row, v.column)
		if !slices.Contains(v.blank, row) {
			text += unitOf(v.q, v.column)
		}
		item := "**" + markdown.Escape(clip.Line(text, mostRunes)) + "**"
		if names[row] != "" {
			item = markdown.Escape(clip.Line(names[row], mostRunes)) + " " + item
		}
		items = append(items, item)
	}
	if len(rows) > mostRows {
		items = append(items, notice.AlertMoreRows.Text(ctx, len(rows)-mostRows))
	}
	return strings.Join(items, ", ")
}
