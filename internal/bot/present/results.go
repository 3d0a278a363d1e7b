package present

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/export"
	"github.com/switchboard/switchboard/internal/expert/results"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// What fits a chat. The rest goes in a CSV file.
const (
	tableRows    = 10
	tableColumns = 8
	cellRunes    = 60
	// fewRows are shown whole even where several results stand under one answer.
	fewRows = 5
)

// tablesOf lays out the results that an answer rests on, and names the others.
func tablesOf(ctx context.Context, a agents.Answer) (sections []string, files []adapters.File) {
	var shown []agents.Query
	var others []string
	for _, i := range results.Standing(a.Queries) {
		if q := a.Queries[i]; q.Aside {
			others = append(others, q.Name)
		} else {
			shown = append(shown, q)
		}
	}
	for _, q := range shown {
		t := table{Query: q, several: len(shown) > 1}
		if t.Title != "" && (t.several || others != nil) {
			sections = append(sections, "**"+markdown.Escape(t.Title)+"**")
		}
		text, whole := t.rows()
		caption := t.caption(ctx)
		exported := slices.ContainsFunc(a.Files, func(f agents.File) bool { return results.Shows(f, q) && results.Format(f.Name) != "png" })
		if !whole && !exported {
			file := adapters.File{Name: "result.csv"}
			if len(files) > 0 {
				file.Name = fmt.Sprintf("result-%d.csv", len(files)+1)
			}
			file.Data, _, _ = results.Write(ctx, q, "csv", export.About{}, "") // text in memory cannot fail, and holds every value
			caption, files = notice.RowsAttached.Text(ctx, caption, file.Name), append(files, file)
		}
		if t.workedOut() {
			sections = append(sections, text+caption+".")
		} else {
			sections = append(sections, text+caption+":", markdown.Code("sql", q.SQL))
		}
		if age := t.age(ctx); age != "" && !slices.Contains(sections, age) {
			sections = append(sections, age)
		}
	}
	if others != nil {
		sections = append(sections, aside(notice.ResultsSetAside.Text(ctx, len(others), strings.Join(others, ", "), others[0])))
	}
	return sections, files
}

// A table is a result on its way to the chat.
type table struct {
	agents.Query
	several bool // results stand under the answer
}

// workedOut reports that code made the rows, so that the SQL is only a comment.
func (t table) workedOut() bool {
	return t.Derived && strings.HasPrefix(t.SQL, "-- ") && !strings.Contains(t.SQL, "\n")
}

// chosen returns the places of the rows to show: those that the answer cites, and as many of the first as there is room for.
func (t table) chosen() []int {
	room := tableRows
	switch {
	case t.workedOut():
		room++ // a ranking has the whole above its parts
	case t.several && len(t.Cited) > 0 && len(t.Rows) > fewRows:
		room = min(room, len(t.Cited))
	}
	places := slices.Clone(t.Cited[:min(len(t.Cited), room)])
	for i := 0; i < len(t.Rows) && len(places) < room; i++ {
		if !slices.Contains(places, i) {
			places = append(places, i)
		}
	}
	slices.Sort(places)
	return places
}

// rows returns the Markdown table and the gap after it, and whether that shows all of the result.
func (t table) rows() (text string, whole bool) {
	if len(t.Rows) == 0 {
		return "", true
	}
	columns, places := t.Columns[:min(len(t.Columns), tableColumns)], t.chosen()
	whole = len(places) == len(t.Rows) && len(columns) == len(t.Columns)
	var rows [][]string
	for n, place := range places {
		if n > 0 && place > places[n-1]+1 || n == 0 && place > 0 {
			rows = append(rows, slices.Repeat([]string{"…"}, len(columns)))
		}
		cells := make([]string, len(columns))
		for i, v := range t.Rows[place][:len(columns)] {
			switch v := v.(type) {
			case nil:
				cells[i] = "NULL"
			case string:
				cells[i] = clip.Runes(v, cellRunes)
				whole = whole && cells[i] == v
			default: // a number is never cut
				cells[i] = fmt.Sprint(v)
			}
		}
		rows = append(rows, cells)
	}
	return strings.TrimSpace(markdown.Table(columns, rows)) + "\n\n", whole
}

func (t table) caption(ctx context.Context) string {
	database := markdown.Escape(t.Database)
	caption := notice.RowsFrom.Text(ctx, len(t.Rows), database)
	switch {
	case len(t.Rows) == 0:
		return strings.TrimSuffix(notice.NoRowsMatched.Text(ctx, database), ":")
	case t.workedOut():
		caption = notice.ResultWorkedOut.Text(ctx, len(t.Rows))
	case len(t.Meanings) > 0 && !slices.ContainsFunc(t.Meanings, func(m agents.Meaning) bool { return !m.Typed }):
		caption = notice.RowsTyped.Text(ctx, len(t.Rows), database)
	}
	if t.Truncated {
		caption = notice.RowsPartial.Text(ctx, caption)
	}
	if t.Name != "" {
		caption = t.Name + " · " + caption
	}
	return caption
}

// age says how old the rows are, unless they are new.
func (t table) age(ctx context.Context) string {
	switch age := results.Age(ctx, time.Since(t.AsOf)); {
	case t.AsOf.IsZero():
		return ""
	case t.Derived:
		return aside(notice.ResultReused.Text(ctx, age))
	default:
		return aside(notice.ResultRestsOnOld.Text(ctx, age))
	}
}
