package database

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// A Schema is the visible tables and views of a database. It is shared and
// must not be changed. Its names, comments and examples are untrusted text.
type Schema struct {
	Tables []Table

	dialect *dialect
	pending int
	lookUp  func(name string) *Table
	index   func() *index // built on first use, as is the whole text
	whole   func() string
	compact func() string // the whole in short
}

func newSchema(d *dialect, tables []Table) *Schema {
	s := &Schema{Tables: tables, dialect: d, lookUp: finder(tables)}
	s.index = sync.OnceValue(func() *index { return newIndex(tables) })
	s.whole = sync.OnceValue(func() string { return strings.Join(mapped(tables, s.describe), "") })
	s.compact = sync.OnceValue(func() string { return strings.Join(mapped(tables, s.describeCompactly), "") })
	return s
}

// Pending is how many more tables are still being read from a large catalog.
func (s *Schema) Pending() int { return s.pending }

// Large reports whether there are too many tables for a question to do something for each of their columns.
func (s *Schema) Large() bool { return len(s.Tables)+s.pending > largeCatalog }

// A Table is a table or a view.
type Table struct {
	Name        string
	Comment     string
	View        bool
	Columns     []Column
	PrimaryKey  []string
	ForeignKeys []ForeignKey

	schema     string
	qualified  bool   // statements must name the schema
	layout     string // tells a model which filters make a scan of it cheaper
	stamp      string // changes when a warehouse's table is replaced
	caveat     caveat
	definition string   // of a view, or of a table that mirrors others; read only for the door
	triggers   []string // their bodies; read only for the door
	// sharesRows lists the schema and name of each table whose hidden parts are
	// hidden in this one too: the first of its sheet, or its parents and children.
	sharesRows [][2]string
}

// A Column is one column of a table.
type Column struct {
	Name, Type, Comment string

	// Examples are a few short stored values of a text or date column.
	Examples []string

	values  []string // the distinct short values that were sampled
	clock   clock
	formula string // that computes it; read only for the door
}

// A ForeignKey says that Columns refer to the columns To of Table.
type ForeignKey struct {
	Columns []string
	Table   string // as in [Schema.Names]
	To      []string

	id string
}

// fullName is the table's name in [Schema.Names].
func (t *Table) fullName() string {
	return t.sqlName(func(name string) string { return name })
}

func (t *Table) sqlName(write func(string) string) string {
	if t.qualified {
		return write(t.schema) + "." + write(t.Name)
	}
	return write(t.Name)
}

// Outline is the table's name with its columns' in brackets.
func (t *Table) Outline() string {
	return t.fullName() + "(" + strings.Join(mapped(t.Columns, func(c Column) string { return c.Name }), ", ") + ")"
}

func (t *Table) column(name string) *Column {
	return find(t.Columns, name, func(c *Column) string { return c.Name })
}

func (t *Table) hasColumns(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return t.column(name) == nil })
}

// addForeignKey adds one column of the key id. A key's columns come together.
func (t *Table) addForeignKey(id, column, table, to string) {
	if n := len(t.ForeignKeys); n == 0 || t.ForeignKeys[n-1].id != id {
		t.ForeignKeys = append(t.ForeignKeys, ForeignKey{Table: table, id: id})
	}
	k := &t.ForeignKeys[len(t.ForeignKeys)-1]
	k.Columns, k.To = append(k.Columns, column), append(k.To, to)
}

func findTable(tables []Table, name string) *Table {
	if t := find(tables, name, (*Table).fullName); t != nil {
		return t
	}
	return find(tables, name, func(t *Table) string { return t.schema + "." + t.Name })
}

// finder returns [findTable] for many look-ups among many tables.
func finder(tables []Table) func(name string) *Table {
	exact := sync.OnceValue(func() map[string]*Table {
		index := make(map[string]*Table, 2*len(tables))
		for _, nameOf := range []func(*Table) string{
			func(t *Table) string { return strings.ToLower(t.schema + "." + t.Name) },
			func(t *Table) string { return strings.ToLower(t.fullName()) }, (*Table).fullName,
		} {
			for i := range slices.Backward(tables) {
				index[nameOf(&tables[i])] = &tables[i]
			}
		}
		return index
	})
	return func(name string) *Table {
		return cmp.Or(exact()[name], exact()[strings.ToLower(name)], exact()[strings.ToLower(unquoter.Replace(strings.TrimSpace(name)))])
	}
}

var unquoter = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "")

// find prefers the exact name, but forgives case and quotes.
func find[T any](items []T, name string, nameOf func(*T) string) *T {
	var near *T
	bare := unquoter.Replace(strings.TrimSpace(name))
	for i := range items {
		switch own := nameOf(&items[i]); {
		case own == name:
			return &items[i]
		case near == nil && (strings.EqualFold(own, name) || strings.EqualFold(own, bare)):
			near = &items[i]
		}
	}
	return near
}

// Names lists the tables and views, each after its schema and a dot where a
// statement would need that.
func (s *Schema) Names() []string {
	return mapped(s.Tables, func(t Table) string { return t.fullName() })
}

// Describe writes the named tables, or all if none is named, as CREATE
// statements. Case and quotes in a name do not matter; an unknown name gets a
// comment that says so.
func (s *Schema) Describe(tables ...string) string {
	if len(tables) == 0 {
		return s.whole()
	}
	return strings.Join(mapped(tables, func(name string) string {
		if t := s.lookUp(name); t != nil {
			return s.describe(*t)
		}
		return fmt.Sprintf("-- there is no table %q\n", name)
	}), "")
}

// Bare writes every table as a CREATE statement, with no example values.
func (s *Schema) Bare() string {
	return strings.Join(mapped(s.Tables, func(t Table) string {
		t.Columns = mapped(t.Columns, func(c Column) Column { return Column{Name: c.Name, Type: c.Type, Comment: c.Comment} })
		return s.describe(t)
	}), "")
}

func (s *Schema) describe(t Table) string {
	type line struct{ code, note string }
	var lines []line
	for _, c := range t.Columns {
		lines = append(lines, line{s.columnCode(t, c), s.columnNote(c)})
	}
	if len(t.PrimaryKey) > 1 {
		lines = append(lines, line{code: "PRIMARY KEY " + s.list(t.PrimaryKey)})
	}
	for _, k := range t.ForeignKeys {
		if len(k.Columns) > 1 {
			lines = append(lines, line{code: "FOREIGN KEY " + s.list(k.Columns) + s.reference(k)})
		}
	}
	kind := "TABLE"
	if t.View {
		kind = "VIEW"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "CREATE %s %s (%s\n", kind, t.sqlName(s.dialect.ident), asComment(clip.Line(t.Comment, maxComment)))
	for i, l := range lines {
		if i < len(lines)-1 {
			l.code += ","
		}
		b.WriteString("  " + l.code + asComment(l.note) + "\n")
	}
	return b.String() + ");\n"
}

const maxComment = 300

func (s *Schema) columnCode(t Table, c Column) string {
	room := maxComment
	if s.dialect.nested(c) { // its fields are named nowhere else
		room *= 5
	}
	code := strings.TrimSpace(s.dialect.ident(c.Name) + " " + clip.Line(c.Type, room))
	if len(t.PrimaryKey) == 1 && t.PrimaryKey[0] == c.Name {
		code += " PRIMARY KEY"
	}
	for _, k := range t.ForeignKeys {
		if len(k.Columns) == 1 && strings.EqualFold(k.Columns[0], c.Name) {
			code += s.reference(k)
		}
	}
	return code
}

func (s *Schema) columnNote(c Column) string {
	note := clip.Line(c.Comment, maxComment)
	if len(c.Examples) > 0 {
		note += " e.g. " + strings.Join(mapped(c.Examples, s.dialect.literal), ", ")
	}
	return strings.TrimSpace(note)
}

func (s *Schema) reference(k ForeignKey) string {
	return " REFERENCES " + s.lookUp(k.Table).sqlName(s.dialect.ident) + s.list(k.To)
}

func (s *Schema) list(columns []string) string {
	return "(" + strings.Join(mapped(columns, s.dialect.ident), ", ") + ")"
}

func asComment(text string) string {
	if text == "" {
		return ""
	}
	return " -- " + text
}
