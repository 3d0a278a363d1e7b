package trace

import (
	"slices"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/clip"
)

// Conclude notes how a question ended. An answer that its conversation remembers is not stored a second time.
func (t *Trace) Conclude(a agents.Answer, remembered bool) {
	if !remembered {
		t.Reply = clip.Runes(a.Text, 300)
	}
	for _, w := range a.Warnings {
		t.Warnings = append(t.Warnings, agents.Warning{Kind: w.Kind, Text: clip.Line(w.Text, 200)})
	}
	found := len(a.Sources)+len(a.Files) > 0 || slices.ContainsFunc(a.Queries, func(q agents.Query) bool { return len(q.Rows) > 0 })
	t.Bare = remembered && !found
}
