package database

import "slices"

// Named returns the one table whose columns a question speaks of. It is empty if
// the question's words lead to any other table as well.
// A small model that is told this leaves out needless joins.
func (s *Schema) Named(question string) string {
	asked := stems(question)
	var best naming
	var all []naming
	for _, i := range s.index().rank(question) {
		n := nameIn(&s.Tables[i], asked)
		if len(n.words) > len(best.words) || len(n.words) == len(best.words) && n.byName && !best.byName {
			best = n
		}
		all = append(all, n)
	}
	for _, other := range all {
		unexplained := slices.ContainsFunc(other.words, func(word string) bool { return !slices.Contains(best.words, word) })
		rival := other.byName || !best.byName && len(other.words) == len(best.words)
		if unexplained || rival && other.table != best.table {
			return ""
		}
	}
	if !best.byColumn {
		return ""
	}
	return best.table.fullName()
}

// A naming is how a question speaks of one table.
type naming struct {
	table    *Table
	byName   bool
	byColumn bool
	words    []string // the question's stems that the table accounts for
}

func nameIn(t *Table, asked []string) naming {
	isAsked := func(name []string) bool {
		return len(name) > 0 && !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(asked, word) })
	}
	own := stems(t.Name)
	n := naming{table: t, byName: isAsked(own)}
	if n.byName {
		n.words = slices.Clone(own)
	}
	for _, c := range t.Columns {
		// In the table pets, "type" is enough to name pet_type, and "pet" is not.
		particular := slices.DeleteFunc(stems(c.Name), func(word string) bool { return slices.Contains(own, word) })
		if isAsked(particular) {
			n.byColumn, n.words = true, append(n.words, particular...)
		}
	}
	n.words = slices.Compact(slices.Sorted(slices.Values(n.words)))
	return n
}
