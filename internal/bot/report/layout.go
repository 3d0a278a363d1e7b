package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// shownRows is the most that a table for people has. The JSON has every row.
const shownRows = 20

// A table is a part of the report as the text and the page both show it.
type table struct {
	Title string
	Head  []string
	Rows  [][]string
	// Wide tables hold sentences.
	Wide bool
	More int
}

// A figure is one of the headline figures.
type figure struct{ Name, Value string }

func grouped(n int) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

func money(cost *float64) string {
	switch {
	case cost == nil:
		return "-"
	case *cost > 0 && *cost < 1:
		return strconv.FormatFloat(*cost, 'f', 4, 64)
	}
	return message.NewPrinter(language.English).Sprintf("%.2f", *cost)
}

func (r *Report) figures() []figure {
	return []figure{
		{"Questions", grouped(r.Questions)}, {"Answered", grouped(r.Answered)}, {"People", grouped(r.People)},
		{"Thumbs up", grouped(r.Thumbs.Up)}, {"Thumbs down", grouped(r.Thumbs.Down)},
		{"Median time", fmt.Sprintf("%.1f s", float64(r.MedianMS)/1000)}, {"95th percentile", fmt.Sprintf("%.1f s", float64(r.SlowMS)/1000)},
		{"Tokens", grouped(r.Usage.Tokens)}, {"Cost", money(r.Usage.Cost)},
	}
}

func (r *Report) tables() []table {
	counted := func(title, what string, list []Count) table {
		t := table{Title: title, Head: []string{"Count", what}}
		for _, c := range list {
			t.Rows = append(t.Rows, []string{grouped(c.Count), c.Name})
		}
		return t
	}
	complaints := table{Title: "Thumbs down", Head: []string{"Number", "Reason", "Question", "In their words"}, Wide: true}
	for _, c := range r.Thumbs.Complaints {
		complaints.Rows = append(complaints.Rows, []string{fmt.Sprint(c.Number), c.Why, c.Text, c.Words})
	}
	warnings := table{Title: "Warnings", Head: []string{"Count", "Kind", "Latest"}, Wide: true}
	for _, c := range r.Warnings {
		warnings.Rows = append(warnings.Rows, []string{grouped(c.Count), c.Name, c.Example})
	}
	unanswered := table{Title: "Unanswered subjects", Head: []string{"Count", "Subject", "Latest", "Why", "Question"}, Wide: true}
	for _, s := range r.Unanswered {
		count, shown := len(s.Questions), s.Questions[:1]
		if s.Word == "" {
			count, shown = 1, s.Questions
		}
		for _, q := range shown {
			unanswered.Rows = append(unanswered.Rows, []string{grouped(count), cmp.Or(s.Word, "-"), fmt.Sprint(q.Number), q.Why, q.Text})
		}
	}
	models := table{Title: "Models", Head: []string{"Calls", "Model", "Input tokens", "Output tokens", "Cost"}, Wide: true}
	for _, m := range r.Usage.Models {
		models.Rows = append(models.Rows, []string{grouped(m.Calls), m.Name, grouped(m.Input), grouped(m.Output), money(m.Cost)})
	}
	all := []table{counted("Outcomes", "Outcome", r.Outcomes), counted("Routes", "Route", r.Routes),
		counted("Channels", "Channel", r.Channels), counted("Reasons for thumbs down", "Reason", r.Thumbs.Reasons),
		complaints, warnings, unanswered, models}
	for i, t := range all {
		if more := len(t.Rows) - shownRows; more > 0 {
			all[i].Rows, all[i].More = t.Rows[:shownRows], more
		}
	}
	return slices.DeleteFunc(all, func(t table) bool { return len(t.Rows) == 0 })
}

// Printable keeps people's text from moving a terminal's cursor or reordering its line. Line breaks stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return ' '
		}
		return r
	}, text)
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s to %s (%s)\n\n", r.From, r.To, r.Zone)
	for _, f := range r.figures() {
		fmt.Fprintf(out, "%s\t%s\n", f.Name, f.Value)
	}
	for _, t := range r.tables() {
		fmt.Fprintf(out, "\n%s\n  %s\n", t.Title, strings.ToUpper(strings.Join(t.Head, "\t")))
		for _, row := range t.Rows {
			for i, cell := range row {
				row[i] = strings.ReplaceAll(Printable(cell), "\n", " ")
			}
			fmt.Fprintf(out, "  %s\n", strings.Join(row, "\t"))
		}
		if t.More > 0 {
			fmt.Fprintf(out, "  and %d more, which the JSON has\n", t.More)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(out, "\n%s\n", note)
	}
	return out.Flush()
}
