package database

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// included is Config.Include in lower case. Empty includes everything.
type included []string

func parseIncluded(patterns []string) (included, error) {
	in := included(mapped(patterns, func(pattern string) string { return strings.ToLower(strings.TrimSpace(pattern)) }))
	for _, pattern := range in {
		if _, err := path.Match(pattern, ""); err != nil || strings.Trim(pattern, ".") != pattern || pattern == "" {
			return nil, fmt.Errorf(`include: want a pattern such as "orders", "sales.*" or "*.dim_*", got %q`, pattern)
		}
	}
	return in, nil
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, strings.ToLower(name)) // parseIncluded has checked the pattern
	return ok
}

// has reports whether a table is included. A pattern without a schema is for the tables that need none.
func (in included) has(t Table) bool {
	return len(in) == 0 || slices.ContainsFunc(in, func(pattern string) bool {
		if schema, table, found := strings.Cut(pattern, "."); found {
			return matches(schema, t.schema) && matches(table, t.Name)
		}
		return !t.qualified && matches(pattern, t.Name)
	})
}

// reaches reports whether a pattern names the schema.
func (in included) reaches(schema string) bool {
	return slices.ContainsFunc(in, func(pattern string) bool {
		own, _, found := strings.Cut(pattern, ".")
		return found && matches(own, schema)
	})
}

// unmatched returns the patterns that include nothing.
func (in included) unmatched(tables []Table) []string {
	return slices.DeleteFunc(slices.Clone(in), func(pattern string) bool { return slices.ContainsFunc(tables, included{pattern}.has) })
}
