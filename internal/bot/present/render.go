package present

import (
	"bytes"
	"context"
	"encoding/csv"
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

// What fits a chat. The rest goes in a CSV file.
const (
	tableRows    = 10
	tableColumns = 8
	cellRunes    = 60
)

// Render lays out an answer: its text, what is in doubt, then the rows, the SQL, the sources and the notes.
func Render(ctx context.Context, a agents.Answer) adapters.Reply {
	var r adapters.Reply
	sections := markdown.Split(a.Text, math.MaxInt32) // whole, with any open code fence closed
	for _, w := range a.Warnings {
		sections = append(sections, aside("⚠️ "+w.Text))
	}
	standing := slices.DeleteFunc(slices.Clone(a.Queries), func(q agents.Query) bool { return q.Doubts != nil && q.Doubts.Withdrawn })
	for _, q := range distinct(standing) {
		section, file := result(ctx, q, len(r.Files))
		sections, r.Files = append(sections, section, markdown.Code("sql", q.SQL)), append(r.Files, file...)
	}
	if len(a.Sources) > 0 {
		sections = append(sections, sources(ctx, a.Sources))
	}
	for _, note := range a.Notes {
		sections = append(sections, aside(note))
	}
	if len(standing) < len(a.Queries) {
		sections = append(sections, aside(notice.ProbeCorrected.Text(ctx)))
	}
	for _, f := range a.Files {
		r.Files = append(r.Files, adapters.File{Name: f.Name, Data: f.Data})
	}
	r.Text = strings.TrimSpace(strings.Join(sections, "\n\n"))
	return r
}

// aside sets the bot's own words apart from the model's.
func aside(text string) string {
	return "> " + strings.ReplaceAll(markdown.Escape(text), "\n", "\n> ")
}

// distinct keeps the last run of each statement.
func distinct(queries []agents.Query) (kept []agents.Query) {
	for i, q := range queries {
		same := func(later agents.Query) bool { return later.SQL == q.SQL && later.Database == q.Database }
		if !slices.ContainsFunc(queries[i+1:], same) {
			kept = append(kept, q)
		}
	}
	return kept
}

// result shows a query's rows, and attaches them if the table leaves any out.
func result(ctx context.Context, q agents.Query, attached int) (string, []adapters.File) {
	database := markdown.Escape(q.Database)
	if len(q.Rows) == 0 {
		return notice.NoRowsMatched.Text(ctx, database), nil
	}
	columns := q.Columns[:min(len(q.Columns), tableColumns)]
	whole := len(q.Rows) <= tableRows && len(columns) == len(q.Columns)
	var rows [][]string
	for _, row := range q.Rows[:min(len(q.Rows), tableRows)] {
		cells := make([]string, len(columns))
		for i, v := range row[:len(columns)] {
			cells[i] = cell(v, "NULL")
			if text, ok := v.(string); ok { // a number is never cut
				cells[i] = clip.Runes(text, cellRunes)
				whole = whole && cells[i] == text
			}
		}
		rows = append(rows, cells)
	}
	caption := notice.RowsFrom.Text(ctx, len(q.Rows), database)
	if len(q.Meanings) > 0 && !slices.ContainsFunc(q.Meanings, func(m agents.Meaning) bool { return !m.Typed }) {
		caption = notice.RowsTyped.Text(ctx, len(q.Rows), database)
	}
	if q.Truncated {
		caption = notice.RowsPartial.Text(ctx, caption)
	}
	var files []adapters.File
	if !whole {
		name := "result.csv"
		if attached > 0 {
			name = fmt.Sprintf("result-%d.csv", attached+1)
		}
		caption, files = notice.RowsAttached.Text(ctx, caption, name), []adapters.File{{Name: name, Data: asCSV(q)}}
	}
	return strings.TrimSpace(markdown.Table(columns, rows)) + "\n\n" + caption + ":", files
}

func cell(v any, null string) string {
	if v == nil {
		return null
	}
	return fmt.Sprint(v)
}

func asCSV(q agents.Query) []byte {
	b := bytes.NewBufferString("\uFEFF") // without it, Excel misreads UTF-8
	w := csv.NewWriter(b)
	record := make([]string, len(q.Columns))
	for i, name := range q.Columns {
		record[i] = defuse(name)
	}
	_ = w.Write(record) // a buffer cannot fail
	for _, row := range q.Rows {
		for i, v := range row {
			record[i] = cell(v, "")
			if text, ok := v.(string); ok {
				record[i] = defuse(text)
			}
		}
		_ = w.Write(record)
	}
	w.Flush()
	return b.Bytes()
}

// defuse keeps a spreadsheet from taking text for a formula.
func defuse(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(trimmed)[0]) {
		return "'" + text
	}
	return text
}

var inLink = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", "\n", "", "\\", "%5C")

func sources(ctx context.Context, list []agents.Source) string {
	lines := []string{notice.SourcesHeading.Text(ctx)}
	for i, s := range list {
		title := markdown.Escape(clip.Line(s.Title, 120))
		if s.URL != "" {
			if title == "" {
				title = markdown.Escape(clip.Line(s.URL, 120))
			}
			title = "[" + title + "](" + inLink.Replace(s.URL) + ")"
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, title))
	}
	return strings.Join(lines, "\n")
}
