package profile

import (
	"context"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database"
)

// A list of values in the schema's text is at most this long.
const maxListed, maxListBytes = 8, 120

// Annotate returns the schema with what holds for every question: a short list of
// values after "only" if it is complete and after "e.g." if not, the keys of JSON,
// and the unit of times since 1970. The text stays the same until the data changes.
func (k *Keeper) Annotate(ctx context.Context, schema *database.Schema) *database.Schema {
	if len(k.Profile(ctx)) == 0 {
		return schema
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.annotated != nil && k.plain == schema {
		return k.annotated
	}
	k.plain = schema
	k.annotated = schema.Edited(func(name string, t *database.Table) (keep bool) {
		for i := range t.Columns {
			c := &t.Columns[i]
			examples, note := k.note(k.profile.Column(name, c.Name), c.Examples)
			if !strings.Contains(c.Comment, note) {
				c.Comment = strings.TrimSpace(c.Comment + " " + note)
			}
			c.Examples = examples
		}
		return true
	})
	return k.annotated
}

// note describes a column. The examples that it is given come from the table's first rows.
func (k *Keeper) note(c *Column, first []string) (examples []string, note string) {
	switch {
	case c == nil:
		return first, ""
	case c.Kind == Private:
		return nil, ""
	case c.Epoch > 0:
		return nil, EpochName(c.Epoch)
	case len(c.Keys) > 0:
		return nil, "JSON with the keys " + strings.Join(c.Keys, ", ")
	case c.Kind == Date, c.Kind == Time:
		return first[:min(1, len(first))], "" // for its form
	case c.Kind != Text:
		return first, ""
	}
	texts := Texts(c.Values)
	if !c.short() || !c.Repeats && len(texts) > maxListed/2 {
		return texts[:min(2, len(texts))], ""
	}
	slices.Sort(texts)
	if !c.Complete || strings.Contains(strings.Join(texts, ","), "  ") { // a note loses double spaces
		return texts, ""
	}
	return nil, "only " + Literals(k.db.Literal, texts)
}

// short reports whether the values are few enough to list.
func (c *Column) short() bool {
	return len(c.Values) > 0 && len(c.Values) <= maxListed && len(strings.Join(Texts(c.Values), "")) <= maxListBytes
}
