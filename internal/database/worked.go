package database

import (
	"fmt"
	"slices"
	"strings"
)

// A Worked is a made-up question about a schema, and the SQL that answers it.
type Worked struct{ Question, SQL string }

// Worked writes a question for each of the commonest shapes of query, on this
// schema's own tables. A small model imitates examples far better than it follows
// rules, and examples on other tables only confuse it. They hold no stored value.
func (s *Schema) Worked() (examples []Worked) {
	add := func(question, sql string, names ...any) {
		spoken := mapped(names, func(name any) any { return spell(name.(string)) })
		examples = append(examples, Worked{fmt.Sprintf(question, spoken...), fmt.Sprintf(sql, names...)})
	}
	d := s.dialect
	if i := slices.IndexFunc(s.Tables, func(t Table) bool { return t.label() != "" && t.measure() != "" }); i >= 0 {
		t := &s.Tables[i]
		table, label, measure := t.sqlName(d.ident), d.ident(t.label()), d.ident(t.measure())
		add("List the %[2]s of each %[1]s, sorted by %[3]s from highest to lowest.",
			"SELECT %[2]s FROM %[1]s ORDER BY %[3]s DESC;", table, label, measure)
		add("Which %[2]s is the most common for %[1]s?",
			"SELECT %[2]s FROM %[1]s GROUP BY %[2]s ORDER BY count(*) DESC LIMIT 1;", table, label)
		add("Show the %[2]s of each %[1]s with %[3]s above average.",
			"SELECT %[2]s FROM %[1]s WHERE %[3]s > (SELECT avg(%[3]s) FROM %[1]s);", table, label, measure)
		add("Of those, which has the lowest %[3]s?",
			"SELECT %[2]s FROM %[1]s WHERE %[3]s > (SELECT avg(%[3]s) FROM %[1]s) ORDER BY %[3]s LIMIT 1;", table, label, measure)
	}
	for i := range s.Tables {
		for _, k := range s.keysOf(i) {
			child, parent := &s.Tables[i], findTable(s.Tables, k.Table)
			if len(k.Columns) > 1 || parent == child || parent.label() == "" {
				continue
			}
			names := []any{parent.sqlName(d.ident), d.ident(parent.label()), child.sqlName(d.ident),
				d.ident(k.To[0]), d.ident(k.Columns[0])}
			add("What is the %[2]s of each %[1]s with no %[3]s?",
				"SELECT %[2]s FROM %[1]s WHERE %[4]s NOT IN (SELECT %[5]s FROM %[3]s WHERE %[5]s IS NOT NULL);", names...)
			add("What is the %[2]s of each %[1]s with at least two %[3]s?",
				"SELECT T1.%[2]s FROM %[1]s AS T1 JOIN %[3]s AS T2 ON T1.%[4]s = T2.%[5]s GROUP BY T1.%[4]s, T1.%[2]s HAVING count(*) >= 2;", names...)
			return examples
		}
	}
	return examples
}

// spell writes a name as words.
func spell(name string) string { return strings.ToLower(strings.Join(splitWords(name), " ")) }

// label is the column that best names a row, or "".
func (t *Table) label() (name string) {
	for _, c := range t.Columns {
		kind := strings.ToLower(c.Type)
		isText := strings.Contains(kind, "char") || strings.Contains(kind, "text") || strings.Contains(kind, "string")
		switch {
		case !isText || t.isKey(c):
		case strings.Contains(strings.ToLower(c.Name), "name"):
			return c.Name
		case name == "":
			name = c.Name
		}
	}
	return name
}

// measure is the first column of numbers that is no key, or "".
func (t *Table) measure() string {
	for _, c := range t.Columns {
		kind := strings.ToLower(c.Type)
		isNumber := slices.ContainsFunc([]string{"int", "real", "numeric", "decimal", "float", "double"}, func(part string) bool {
			return strings.Contains(kind, part)
		})
		if isNumber && !t.isKey(c) {
			return c.Name
		}
	}
	return ""
}

func (t *Table) isKey(c Column) bool {
	refers := slices.ContainsFunc(t.ForeignKeys, func(k ForeignKey) bool { return slices.Contains(k.Columns, c.Name) })
	return refers || slices.Contains(t.PrimaryKey, c.Name) || slices.Contains(stems(c.Name), "id")
}
