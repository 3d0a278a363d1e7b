package definitions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/textfile"
)

// manifest is what matters here of dbt's manifest.json.
type manifest struct {
	Nodes   map[string]node `json:"nodes"`
	Sources map[string]node `json:"sources"`
}

// A node is a model, a seed, a snapshot, a source or a test.
type node struct {
	Relation    string   `json:"relation_name"` // empty unless it is in the database
	Schema      string   `json:"schema"`
	Alias       string   `json:"alias"`
	Identifier  string   `json:"identifier"`
	Description string   `json:"description"`
	PrimaryKey  []string `json:"primary_key"`
	Columns     map[string]struct {
		Description string `json:"description"`
	} `json:"columns"`

	Attached  string `json:"attached_node"`
	Column    string `json:"column_name"`
	DependsOn struct {
		Nodes []string `json:"nodes"`
	} `json:"depends_on"`
	Config struct {
		Where string `json:"where"`
	} `json:"config"`
	Test struct {
		Name      string `json:"name"`
		Arguments struct {
			Values any `json:"values"`
			Field  any `json:"field"`
		} `json:"kwargs"`
	} `json:"test_metadata"`
}

func (n node) table() string {
	return strings.TrimPrefix(n.Schema+"."+cmp.Or(n.Alias, n.Identifier), ".")
}

// loadDBT reads the artifacts in dbt's target folder. One of the two is enough.
func loadDBT(dir string) (*Set, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name dbt's target folder, which holds manifest.json", dir)
	}
	var m manifest
	var sm semanticManifest
	missing := 0
	for name, into := range map[string]any{"manifest.json": &m, semanticFile: &sm} {
		text, err := textfile.Read(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal([]byte(text), into)
		}
		if errors.Is(err, fs.ErrNotExist) {
			missing++
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if missing == 2 {
		return nil, fmt.Errorf("%s has no manifest.json; run `dbt parse`, and name its target folder", dir)
	}
	s := &Set{}
	sm.addTo(s)
	m.addTo(s)
	return s, nil
}

// entry returns the table of exactly that name, which it adds if need be.
func (s *Set) entry(name string) *Table {
	t := first(s.Tables, func(t *Table) bool { return strings.EqualFold(t.Name, name) })
	if t == nil {
		t = &Table{Name: name, Columns: map[string]*Column{}}
		s.Tables = append(s.Tables, t)
	}
	return t
}

func (t *Table) entry(column string) *Column {
	for name, c := range t.Columns {
		if strings.EqualFold(name, column) {
			return c
		}
	}
	t.Columns[column] = &Column{}
	return t.Columns[column]
}

// addJoin adds one, unless there is one from the same column to the same table.
func (s *Set) addJoin(j Join) {
	if !slices.ContainsFunc(s.Joins, func(own Join) bool {
		return own.From == j.From && own.To == j.To && strings.EqualFold(own.FromColumns[0], j.FromColumns[0])
	}) {
		s.Joins = append(s.Joins, j)
	}
}

// addTo adds descriptions, and what the tests say of keys and values. They get
// no Origin, since a reporting account seldom sees all of a project's tables.
func (m manifest) addTo(s *Set) {
	nodes := map[string]node{}
	maps.Copy(nodes, m.Nodes)
	maps.Copy(nodes, m.Sources)
	tables := map[string]*Table{}
	var tests []node
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		n := nodes[id]
		switch {
		case strings.HasPrefix(id, "test.") && n.Config.Where == "": // with one, it holds for only some rows
			tests = append(tests, n)
		case !strings.HasPrefix(id, "test.") && n.Relation != "":
			t := s.entry(n.table())
			t.Description, tables[id] = cmp.Or(n.Description, t.Description), t
			if len(n.PrimaryKey) == 1 {
				t.Key = cmp.Or(t.Key, n.PrimaryKey[0])
			}
			for name, c := range n.Columns {
				t.entry(name).Description = c.Description
			}
		}
	}
	unique := map[[2]string]bool{}
	for _, test := range tests {
		t := tables[test.subject()]
		switch values, _ := test.Test.Arguments.Values.([]any); {
		case t == nil || test.Column == "":
		case test.Test.Name == "unique":
			t.Key, unique[[2]string{t.Name, test.Column}] = cmp.Or(t.Key, test.Column), true
		case test.Test.Name == "accepted_values":
			for _, value := range values {
				t.entry(test.Column).Values = append(t.entry(test.Column).Values, fmt.Sprint(value))
			}
		}
	}
	for _, test := range tests {
		from, field := tables[test.subject()], fmt.Sprint(test.Test.Arguments.Field)
		for _, id := range test.DependsOn.Nodes {
			to := tables[id]
			if test.Test.Name != "relationships" || from == nil || to == nil || to == from {
				continue
			}
			if strings.EqualFold(to.Key, field) || unique[[2]string{to.Name, field}] { // or else it may repeat rows
				s.addJoin(Join{From: from.Name, To: to.Name, FromColumns: []string{test.Column}, ToColumns: []string{field}})
			}
		}
	}
}

// subject returns the id of what a test is on. A source's test does not name it, but depends on it last.
func (n node) subject() string {
	if on := n.DependsOn.Nodes; n.Attached == "" && len(on) > 0 {
		return on[len(on)-1]
	}
	return n.Attached
}

// overlay adds the definitions of a file, which win over s's own.
func (s *Set) overlay(file *Set) {
	before := &Set{Tables: slices.Clone(s.Tables)}
	for _, t := range file.Tables {
		own := before.Table(t.Name)
		if own == nil {
			s.Tables = append(s.Tables, t)
			continue
		}
		own.Description, own.Key, own.Time = cmp.Or(t.Description, own.Description), cmp.Or(t.Key, own.Key), cmp.Or(t.Time,
			own.Time)
		own.Always, own.Instead, own.Origin = t.Always, t.Instead, t.Origin
		for name, c := range t.Columns {
			if own.entry(name).Values != nil && c.Values == nil {
				c.Values = own.entry(name).Values
			}
			c.Description = cmp.Or(c.Description, own.entry(name).Description)
			*own.entry(name) = *c
		}
	}
	s.Joins = append(slices.DeleteFunc(s.Joins, func(own Join) bool {
		return slices.ContainsFunc(file.Joins, func(j Join) bool {
			return before.Table(j.From) == before.Table(own.From) && before.Table(j.To) == before.Table(own.To)
		})
	}), file.Joins...)
	s.Metrics = append(slices.DeleteFunc(s.Metrics, func(m *Metric) bool { return file.Metric(m.Name) != nil }), file.Metrics...)
	s.Dimensions = slices.DeleteFunc(s.Dimensions, func(d *Dimension) bool { return file.Dimension(d.Name) != nil })
	s.Dimensions = append(s.Dimensions, file.Dimensions...)
	maps.DeleteFunc(s.Unsupported, func(name, _ string) bool { return file.Metric(name) != nil })
}
