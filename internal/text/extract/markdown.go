package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	md "github.com/switchboard/switchboard/internal/text/markdown"
)

var syntax = sync.OnceValue(func() (s struct{ front, title, link, anchor, item, escapes *regexp.Regexp }) {
	s.front = regexp.MustCompile(`\A\s*(?:---[ \t]*\n([\w-]+:(?s:.*?))\n---|\+\+\+[ \t]*\n((?s:.*?))\n\+\+\+)[ \t]*(?:\n|\z)`)
	s.title = regexp.MustCompile(`(?m)^title[ \t]*[:=][ \t]*["']?(.*?)["']?[ \t]*$`)
	s.link = regexp.MustCompile(`!?\[([^\]]*)\]\([^)]*\)`)
	s.anchor = regexp.MustCompile(`(^|\s)#+$|\{#[^}]*\}$|¶$`)
	s.item = regexp.MustCompile(`^\s*([-*+>|]|\d+[.)])(\s|$)`)
	s.escapes = regexp.MustCompile(`\\\\|(\\u[0-9a-fA-F]{4})+`)
	return s
})

// markdown cuts text at its headings. It goes by lines, so that its time and
// depth stay linear on any input, which a full parser's do not.
func markdown(text string) (Document, error) {
	var o outliner
	if m := syntax().front.FindStringSubmatch(text); m != nil {
		text = text[len(m[0]):]
		if title := syntax().title.FindStringSubmatch(m[1] + m[2]); title != nil {
			o.doc.Title = title[1]
		}
	}
	var fences md.Fences
	for line := range strings.SplitSeq(text, "\n") {
		if len(o.doc.Sections) > maxSections {
			break
		}
		bare := strings.TrimSpace(line)
		switch {
		case fences.Next(line) != md.Outside:
		case strings.HasPrefix(line, "    "), strings.HasPrefix(line, "\t"):
		case o.takeHeading(bare):
			continue
		}
		o.lines = append(o.lines, line)
	}
	o.endSection(0)
	return o.doc, nil
}

// maxLevel is that of the least heading. Level 0 is for a page, a slide or a sheet.
const maxLevel = 6

// An outliner gathers lines under the headings that are open.
type outliner struct {
	doc   Document
	path  [1 + maxLevel]string
	level int // of the last heading
	lines []string
}

// takeHeading starts a section if line is a heading or underlines one.
func (o *outliner) takeHeading(line string) bool {
	text := strings.TrimLeft(line, "#")
	if level := len(line) - len(text); level >= 1 && level <= 6 && strings.IndexAny(text, " \t") == 0 {
		o.open(level, text)
		return true
	}
	level := 1
	if strings.HasPrefix(line, "-") {
		level = 2
	}
	last := len(o.lines) - 1
	if len(line) < 2 || strings.Trim(line, "=-"[level-1:level]) != "" || last < 0 {
		return false
	}
	text = o.lines[last]
	alone := last == 0 || strings.TrimSpace(o.lines[last-1]) == ""
	if !alone || strings.TrimSpace(text) == "" || len(text) > maxHeading || syntax().item.MatchString(text) {
		return false
	}
	o.lines = o.lines[:last]
	o.open(level, text)
	return true
}

func (o *outliner) open(level int, heading string) {
	heading = syntax().anchor.ReplaceAllString(strings.TrimSpace(heading), "")
	o.enter(level, oneLine(strings.ReplaceAll(heading, "**", "")))
}

// enter starts a section.
func (o *outliner) enter(level int, heading string) {
	o.endSection(level)
	heading = strings.ReplaceAll(syntax().link.ReplaceAllString(heading, "$1"), "`", "")
	if level == 1 {
		o.doc.Title = cmp.Or(o.doc.Title, heading)
	}
	clear(o.path[level:])
	o.path[level], o.level = heading, level
}

// endSection closes the open section before a heading of the given level.
func (o *outliner) endSection(next int) {
	text := trimBlankLines(strings.Join(o.lines, "\n"))
	if text == "" && o.level > 0 && next <= o.level {
		text = o.path[o.level] // no section below will carry this heading
	}
	if text != "" {
		path := slices.DeleteFunc(slices.Clone(o.path[:]), func(h string) bool { return h == "" })
		o.doc.Sections = append(o.doc.Sections, Section{strings.Join(path, Separator), text})
	}
	o.lines = o.lines[:0]
}
