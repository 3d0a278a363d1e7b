package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/extract/form"
)

// maxIndents is how deep lists nest in the text.
const maxIndents = 8

// render writes a document of any format as sections of Markdown.
func render(read form.Document) Document {
	r := renderer{room: maxText}
	r.doc = Document{Title: strings.TrimSpace(read.Title), Unread: read.Unread, Hidden: read.Hidden, Truncated: read.Truncated}
	r.doc.Pictures = slices.Sorted(maps.Keys(read.Pictures))
	for _, b := range read.Blocks {
		if r.room < 0 || len(r.doc.Sections) > maxSections {
			break
		}
		r.block(b)
	}
	r.endSection(0)
	r.doc.Truncated = r.doc.Truncated || r.room < 0
	return r.doc
}

type renderer struct {
	outliner
	room   int
	listed bool // the last block was an item
}

func (r *renderer) block(b form.Block) {
	if !r.listed || b.Kind != form.Item {
		r.lines = append(r.lines, "")
	}
	r.listed = b.Kind == form.Item
	text := tidy(b.Text)
	switch {
	case b.Kind == form.Place:
		r.enter(0, oneLine(text))
	case b.Kind == form.Heading && len(text) <= maxHeading:
		r.enter(min(max(b.Level, 1), maxLevel), oneLine(text))
	case b.Kind == form.Table:
		r.table(b.Rows)
	case b.Kind == form.Code && strings.TrimSpace(text) != "":
		fence := "```"
		for strings.Contains(text, fence) {
			fence += fence
		}
		r.write(fence + "\n" + text + "\n" + fence)
	case b.Kind == form.Item:
		r.write(strings.Repeat("  ", min(b.Level, maxIndents)) + clip.OneLine(text))
	case b.Kind == form.Quote:
		r.paragraph("> ", text)
	default:
		r.paragraph("", text)
	}
}

func (r *renderer) write(line string) {
	r.room -= len(line) + 1
	r.lines = append(r.lines, line)
}

func (r *renderer) paragraph(prefix, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for _, syntax := range []string{"# ", "## ", "|", "```", "~~~"} {
			if strings.HasPrefix(line, syntax) {
				line = `\` + line // "# of staff" is not a heading
			}
		}
		r.write(prefix + line)
	}
}

func (r *renderer) table(rows [][]string) {
	for i, row := range rows {
		var line strings.Builder
		line.WriteString("|")
		for _, cell := range row {
			if cell = clip.OneLine(tidy(cell)); cell != "" {
				line.WriteString(" " + strings.ReplaceAll(cell, "|", `\|`))
			}
			line.WriteString(" |")
			if line.Len() > r.room {
				r.room = -1
				return
			}
		}
		r.write(line.String())
		if i == 0 {
			r.write("|" + strings.Repeat("---|", len(row)))
		}
	}
}
