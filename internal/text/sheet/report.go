package sheet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

const maxLines = 20

// A Report says how a file was read. It is as untrusted as the file is. To keep
// part of the file private, leave out entries, or clear their Sheet or Cells,
// before calling String.
type Report []Entry

// An Entry is one thing that was done to a file, or is in doubt about it.
// Whatever it takes from the file is in Sheet, Table, Column and Cells.
type Entry struct {
	Kind Kind
	// Sheet is the sheet's own name. It is empty for a text file.
	Sheet string
	// Table is the name in SQL. It is empty for a sheet that became no table.
	Table string
	// Column is the name in SQL. If it is empty, Cells may be from any column,
	// or from the titles and notes round the table.
	Column string
	// Text is a clause in the reader's own words, whose Args count rows, name lines
	// and the like. Fix, if set, is a sentence that says what to do about it.
	Text, Fix notice.ID
	Args      []any
	Cells     []Cell
}

// A Kind says how much an Entry matters.
type Kind int

const (
	// Size counts a table's rows and columns.
	Size Kind = iota
	// Note tells of a conversion that the file leaves no doubt about.
	Note
	// Warning tells of what was left out or assumed, or could make an answer wrong.
	Warning
)

// A Cell is the start of a value in the file.
type Cell struct {
	Line int
	Text string
}

// cite copies the text, so that the rest of its row can be freed.
func cite(line int, text string) Cell { return Cell{line, strings.Clone(shorten(text))} }

func note(text notice.ID, cells ...Cell) Entry { return Entry{Kind: Note, Text: text, Cells: cells} }

func warning(text, fix notice.ID, cells ...Cell) Entry {
	return Entry{Kind: Warning, Text: text, Fix: fix, Cells: cells}
}

func (e Entry) with(args ...any) Entry {
	e.Args = args
	return e
}

// Only returns the entries of the given kinds.
func (r Report) Only(kinds ...Kind) Report {
	return slices.DeleteFunc(slices.Clone(r), func(e Entry) bool { return !slices.Contains(kinds, e.Kind) })
}

// String is the report in English, for a model or a log. Its warnings are marked, and come first.
func (r Report) String() string {
	ctx := context.Background()
	var lines []string
	for _, line := range r.Only(Warning).Lines(ctx) {
		lines = append(lines, "Warning: "+line)
	}
	return strings.Join(append(lines, r.Only(Size, Note).Lines(ctx)...), "\n")
}

// Lines returns a line for each warning, and one for all else about a table, in
// the language of ctx. Entries that say the same of several columns are said
// once. A long report is cut short.
func (r Report) Lines(ctx context.Context) (lines []string) {
	lineOf := map[string]int{} // by subject
	for _, alike := range r.grouped() {
		e := alike[0]
		subject, clause := e.subject(ctx), e.Text.Text(ctx, e.Args...)+evidence(ctx, alike)
		i, begun := lineOf[subject]
		switch {
		case e.Fix != "":
			lines = append(lines, subject+": "+clause+". "+e.Fix.Text(ctx))
		case e.Kind == Warning:
			lines = append(lines, subject+": "+clause+".")
		case begun && e.Kind == Size:
			lines[i] = strings.TrimSuffix(lines[i], ".") + ", " + clause + "."
		case begun:
			lines[i] = strings.TrimSuffix(lines[i], ".") + "; " + clause + "."
		default:
			lineOf[subject] = len(lines)
			lines = append(lines, subject+": "+clause+".")
		}
	}
	if len(lines) > maxLines {
		return append(lines[:maxLines], notice.SheetMoreLines.Text(ctx, len(lines)-maxLines))
	}
	return lines
}

func (r Report) grouped() (groups []Report) {
	index := map[[4]string]int{}
	for _, e := range r {
		key := [4]string{e.Sheet, e.Table, string(e.Text), fmt.Sprint(e.Args)}
		if _, ok := index[key]; !ok {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], e)
	}
	return groups
}

func (e Entry) subject(ctx context.Context) string {
	if e.Table != "" {
		return e.Table
	}
	if e.Sheet != "" {
		return notice.SheetNamed.Text(ctx, quote(e.Sheet))
	}
	return notice.SheetFile.Text(ctx)
}

// evidence names the columns and cells of entries that say the same.
func evidence(ctx context.Context, alike Report) string {
	var items []string
	for _, e := range alike {
		var cells []string
		for _, c := range e.Cells {
			cells = append(cells, notice.SheetCell.Text(ctx, quote(c.Text), c.Line))
		}
		switch {
		case e.Column == "":
			items = append(items, cells...)
		case len(cells) == 0:
			items = append(items, quote(e.Column))
		default:
			items = append(items, quote(e.Column)+": "+some(ctx, cells))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return " (" + some(ctx, items) + ")"
}

func shorten(s string) string {
	const limit = 40
	if len(s) <= limit {
		return s
	}
	if short := fmt.Sprintf("%.*s", limit, s); short != s {
		return short + "…"
	}
	return s
}

// quote shows the start of a value on one line.
func quote(s string) string { return strconv.Quote(shorten(s)) }

// some lists the first few items and counts the rest.
func some(ctx context.Context, items []string) string {
	const limit = 3
	if len(items) > limit {
		return notice.SheetAndMore.Text(ctx, strings.Join(items[:limit], ", "), len(items)-limit)
	}
	return strings.Join(items, ", ")
}
