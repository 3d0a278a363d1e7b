package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

var defaultSheet = lazy.Regexp(`(?i)^(sheet|tabelle|feuil|hoja|시트) ?\d*$`)

// reserved are the words that SQLite refuses as a bare table name.
const reserved = `add all alter and as autoincrement between case check collate commit constraint create default
	deferrable delete distinct drop else escape except exists foreign from group having in index insert intersect into
	is isnull join limit not nothing notnull null on or order primary references returning select set table then to
	transaction union unique update using values when where`

// identifier turns a file or sheet name into a table name.
func identifier(label string) string {
	words := strings.FieldsFunc(strings.ToLower(compose(label)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	id := cmp.Or(strings.Join(words, "_"), "data")
	if id[0] <= '9' || strings.HasPrefix(id, "sqlite_") || slices.Contains(strings.Fields(reserved), id) {
		return "t_" + id
	}
	return id
}

// names counts the uses of each name, ignoring case as SQL does.
type names map[string]int

func (n names) unique(name string) string {
	key := strings.ToLower(name)
	for candidate := name; ; candidate = fmt.Sprintf("%s_%d", name, n[key]) {
		if lower := strings.ToLower(candidate); n[lower] == 0 {
			n[lower] = 1
			return candidate
		}
		n[key]++
	}
}

// Resolve returns, in lower case, the SQL names of all that "table" or
// "table.column" can mean. Either part may be as in SQL or as the file writes it,
// in any case and spacing, so a repeated header means each of its columns.
func (b Book) Resolve(name string) (found []string) {
	fold := func(s string) string { return strings.ToLower(compose(clip.OneLine(s))) }
	name = fold(name)
	for _, t := range b.Tables {
		for _, table := range []string{t.Name, t.Label, t.Sheet} {
			if table != "" && name == fold(table) {
				found = append(found, t.Name)
			}
			column, ok := strings.CutPrefix(name, fold(table)+".")
			if !ok {
				continue
			}
			for _, c := range t.Columns {
				spellings := append([]string{c.Name, strings.Join(c.Headers, " ")}, c.Headers...)
				if slices.ContainsFunc(spellings, func(s string) bool { return s != "" && fold(s) == column }) {
					found = append(found, t.Name+"."+strings.ToLower(c.Name))
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
