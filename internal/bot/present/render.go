package present

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Render lays out an answer: its text, what is in doubt, then the rows, the SQL, the sources and the notes.
func Render(ctx context.Context, a agents.Answer) adapters.Reply {
	var r adapters.Reply
	sections := markdown.Split(a.Text, math.MaxInt32) // whole, with any open code fence closed
	for _, w := range a.Warnings {
		sections = append(sections, aside("⚠️ "+w.Text))
	}
	tables, attached := tablesOf(ctx, a)
	sections, r.Files = append(sections, tables...), attached
	if len(a.Sources) > 0 {
		sections = append(sections, sources(ctx, a.Sources))
	}
	for _, note := range a.Notes {
		sections = append(sections, aside(note))
	}
	if slices.ContainsFunc(a.Queries, func(q agents.Query) bool { return q.Doubts != nil && q.Doubts.Withdrawn }) {
		sections = append(sections, aside(notice.ProbeCorrected.Text(ctx)))
	}
	for _, f := range a.Files {
		if f.Data != nil || f.SQL == "" { // any other is yet to be written
			r.Files = append(r.Files, adapters.File{Name: f.Name, Data: f.Data})
		}
	}
	r.Text = strings.TrimSpace(strings.Join(sections, "\n\n"))
	return r
}

// aside sets the bot's own words apart from the model's.
func aside(text string) string {
	return "> " + strings.ReplaceAll(markdown.Escape(text), "\n", "\n> ")
}

var inLink = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", "\n", "", "\\", "%5C")

// sourceTitle shortens a long title in its middle, since its end names the page or the heading.
func sourceTitle(title string) string {
	const most, end = 120, 50
	runes := []rune(clip.OneLine(title))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most-end-1]) + "…" + string(runes[len(runes)-end:])
}

func sources(ctx context.Context, list []agents.Source) string {
	lines := []string{notice.SourcesHeading.Text(ctx)}
	for i, s := range list {
		title := markdown.Escape(sourceTitle(s.Title))
		if address := cmp.Or(s.URL, s.Link); address != "" {
			if title == "" {
				title = markdown.Escape(clip.Line(address, 120))
			}
			title = "[" + title + "](" + inLink.Replace(address) + ")"
		}
		if s.Quote != "" {
			title += ": “" + markdown.Escape(clip.Line(s.Quote, 600)) + "”"
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, title))
	}
	return strings.Join(lines, "\n")
}
