package documents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// reach is how many passages on each side of a hit count as being around it.
const reach = 2

// Around returns the passages near p in its section, the nearest first.
func (x *Index) Around(ctx context.Context, p Passage) ([]Passage, error) {
	var near []Passage
	other := Passage{Set: p.Set, File: p.File}
	err := each(ctx, x.db, `SELECT id, heading, text, summary FROM chunks
		WHERE id BETWEEN ?1 - ?2 AND ?1 + ?2 AND file_id = (SELECT file_id FROM chunks WHERE id = ?1)`,
		[]any{p.id, reach}, []any{&other.id, &other.Heading, &other.Text, &other.Summary}, func() { near = append(near, other) })
	if err != nil {
		return nil, fmt.Errorf("read around a passage: %w", err)
	}
	return Around(p, near), nil
}

// Around is [Index.Around] among the passages that [Split] made.
func Around(p Passage, all []Passage) (near []Passage) {
	for _, other := range all {
		if other.SameSection(p) && !p.Summary && other.id != p.id && distance(other, p) <= reach {
			near = append(near, other)
		}
	}
	slices.SortFunc(near, func(a, b Passage) int {
		return cmp.Or(cmp.Compare(distance(a, p), distance(b, p)), cmp.Compare(b.id, a.id))
	})
	return near
}

func distance(a, b Passage) int64 { return max(a.id-b.id, b.id-a.id) }

// SameSection reports whether two passages are under one heading of one file.
func (p Passage) SameSection(other Passage) bool {
	return p.fileKey() == other.fileKey() && p.Heading == other.Heading && p.Summary == other.Summary
}

// Join writes passages of one section in the document's order. What one repeats
// of the one before is left out, and "…" stands for those that are not given.
func Join(passages []Passage) string {
	passages = slices.SortedStableFunc(slices.Values(passages), func(a, b Passage) int { return cmp.Compare(a.id, b.id) })
	var b strings.Builder
	for i, p := range passages {
		switch {
		case i == 0:
			b.WriteString(p.Text)
		case p.id != passages[i-1].id+1:
			b.WriteString("\n\n…\n\n" + p.Text)
		default:
			b.WriteString(continuation(passages[i-1].Text, p.Text))
		}
	}
	return b.String()
}

// continuation is what text adds to the passage before it.
func continuation(before, text string) string {
	if lines := strings.SplitN(text, "\n", 3); len(lines) == 3 && isRule(lines[1]) {
		lastParagraph := before[strings.LastIndex(before, "\n\n")+1:]
		if strings.Contains(lastParagraph, lines[0]+"\n"+lines[1]) {
			return "\n" + lines[2]
		}
	}
	for first := range sentences(text) {
		if lead := strings.TrimSpace(first); lead != "" && strings.HasSuffix(before, lead) {
			return strings.TrimPrefix(text, lead)
		}
		break
	}
	return "\n\n" + text
}
