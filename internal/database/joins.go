package database

import (
	"slices"
	"strings"
)

// A link joins one table to another by a foreign key, in either direction.
type link struct {
	from, to    *Table
	left, right []string // the columns of from, and those of to
}

// linksFrom lists the ways to join t to other tables.
func (s *Schema) linksFrom(t *Table) (links []link) {
	for i := range s.Tables {
		owner := &s.Tables[i]
		if owner != t && !slices.ContainsFunc(s.index().links[i], func(j int) bool { return &s.Tables[j] == t }) {
			continue
		}
		for _, k := range s.keysOf(i) {
			target := s.lookUp(k.Table)
			if owner == t && target != t {
				links = append(links, link{t, target, k.Columns, k.To})
			} else if target == t && owner != t {
				links = append(links, link{t, owner, k.To, k.Columns})
			}
		}
	}
	return links
}

// keysOf returns a table's foreign keys or, if it declares none, those that its
// columns' names imply: customer_id refers to the key of customers.
func (s *Schema) keysOf(i int) (keys []ForeignKey) {
	t := &s.Tables[i]
	if len(t.ForeignKeys) > 0 {
		return t.ForeignKeys
	}
	for _, j := range s.index().links[i] {
		other := &s.Tables[j]
		for _, c := range t.Columns {
			if !slices.Equal(stems(c.Name), append(stems(other.Name), "id")) {
				continue
			}
			for _, key := range []*Column{other.column("id"), other.column(c.Name)} {
				if key != nil {
					keys = append(keys, ForeignKey{Columns: []string{c.Name}, Table: other.fullName(), To: []string{key.Name}})
					break
				}
			}
		}
	}
	return keys
}

// shortestPaths returns the shortest chains of links from any of the starts to a table that is wanted.
func (s *Schema) shortestPaths(starts []*Table, wanted func(*Table) bool) (found [][]link) {
	const longest, widest = 3, 200
	seen := slices.Clone(starts)
	paths := mapped(starts, func(t *Table) []link { return []link{{to: t}} })
	for length := 1; length <= longest && len(found) == 0; length++ {
		var next [][]link
		for _, path := range paths[:min(len(paths), widest)] {
			for _, l := range s.linksFrom(path[len(path)-1].to) {
				if !slices.Contains(seen, l.to) {
					next = append(next, append(slices.Clip(path), l))
				}
			}
		}
		for _, path := range next {
			end := path[len(path)-1].to
			seen = append(seen, end)
			if wanted(end) {
				found = append(found, path[1:])
			}
		}
		paths = next
	}
	return found
}

// joinSQL writes the joins along a path. first is what the statement calls the
// path's start. last, if set, is what it calls the end, which then gets only its condition.
func (s *Schema) joinSQL(path []link, first, last string) (joins, condition string) {
	for i, l := range path {
		name := l.to.sqlName(s.dialect.ident)
		named := i == len(path)-1 && last != ""
		if named {
			name = last
		}
		var equalities []string
		for j := range l.left {
			equalities = append(equalities, first+"."+s.dialect.ident(l.left[j])+" = "+name+"."+s.dialect.ident(l.right[j]))
		}
		condition, first = strings.Join(equalities, " AND "), name
		if !named {
			joins += "JOIN " + name + " ON " + condition + " "
		}
	}
	return joins, condition
}
