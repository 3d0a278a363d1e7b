package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/textfile"
	"github.com/switchboard/switchboard/internal/text/tomlfile"
)

type file struct {
	Tables map[string]*Table `toml:"tables"`
	Joins  []struct {
		From string `toml:"from"`
		To   string `toml:"to"`
	} `toml:"joins"`
	Metrics    map[string]*Metric    `toml:"metrics"`
	Dimensions map[string]*Dimension `toml:"dimensions"`
}

// LoadAll reads dbt's target folder, and then a definitions file, which adds to
// it and wins over it. Either path may be empty. The error lists every mistake
// that shows without the database, each with its line.
func LoadAll(path, dbt string) (set *Set, err error) {
	set = &Set{}
	if dbt != "" {
		set, err = loadDBT(dbt)
		if err != nil {
			return nil, fmt.Errorf("dbt: %w", err)
		}
	}
	if path == "" {
		return set, nil
	}
	text, err := textfile.Read(path)
	if err == nil {
		err = set.add(filepath.Base(path), text)
	}
	if err != nil {
		return nil, fmt.Errorf("definitions: %w", err)
	}
	return set, nil
}

// Parse is [LoadAll] for the text of a file with the given name.
func Parse(name, text string) (*Set, error) {
	set := &Set{}
	if err := set.add(name, text); err != nil {
		return nil, err
	}
	return set, nil
}

func (s *Set) add(name, text string) error {
	file, err := decode(name, text)
	if err != nil {
		return err
	}
	repeated := s.checkRepeats(file)
	s.overlay(file)
	return errors.Join(repeated, s.check(), s.checkSynonyms(file))
}

func decode(name, text string) (*Set, error) {
	text = norm.NFC.String(text) // a value with decomposed letters would match no row
	var f file
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return nil, explain(name, text, err)
	}
	lines := sectionLines(text)
	origin := func(section, key string) string {
		return fmt.Sprintf("%s:%d", name, cmp.Or(lines[[2]string{section, key}], lines[[2]string{section}]))
	}
	s := &Set{}
	for _, key := range inOrder(f.Tables, "tables", lines) {
		t := cmp.Or(f.Tables[key], &Table{})
		t.Name, t.Origin = key, origin("tables", key)
		maps.DeleteFunc(t.Columns, func(_ string, c *Column) bool { return c == nil })
		s.Tables = append(s.Tables, t)
	}
	for i, j := range f.Joins {
		join := Join{Origin: origin("joins", strconv.Itoa(i))}
		join.From, join.FromColumns = joinEnd(j.From)
		join.To, join.ToColumns = joinEnd(j.To)
		s.Joins = append(s.Joins, join)
	}
	for _, key := range inOrder(f.Metrics, "metrics", lines) {
		m := cmp.Or(f.Metrics[key], &Metric{})
		m.Name, m.Origin = key, origin("metrics", key)
		s.Metrics = append(s.Metrics, m)
	}
	for _, key := range inOrder(f.Dimensions, "dimensions", lines) {
		d := cmp.Or(f.Dimensions[key], &Dimension{})
		d.Name, d.Origin = key, origin("dimensions", key)
		s.Dimensions = append(s.Dimensions, d)
	}
	return s, nil
}

// joinEnd reads "table.a" or "table.a, table.b". The table is empty unless all agree on it.
func joinEnd(text string) (table string, columns []string) {
	for i, name := range strings.Split(text, ",") {
		own, column := SplitName(strings.TrimSpace(name))
		if i > 0 && own != table {
			return "", nil
		}
		table, columns = own, append(columns, column)
	}
	return table, columns
}

func inOrder[T any](entries map[string]T, section string, lines map[[2]string]int) []string {
	return slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(lines[[2]string{section, a}]-lines[[2]string{section, b}], strings.Compare(a, b))
	})
}

// sectionLines finds the line on which each section, and each entry of one, first appears.
func sectionLines(text string) map[[2]string]int {
	lines := map[[2]string]int{}
	var parser unstable.Parser
	var header []string
	joins, line, counted := 0, 1, 0
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		var path []string
		for key := node.Key(); key.Next(); {
			offset := int(key.Node().Raw.Offset)
			line, counted = line+strings.Count(text[counted:offset], "\n"), offset
			path = append(path, string(key.Node().Data))
		}
		switch node.Kind {
		case unstable.ArrayTable:
			path = append(path, strconv.Itoa(joins))
			header, joins = path, joins+1
		case unstable.Table:
			header = path
		default:
			path = slices.Concat(header, path)
		}
		var entry [2]string
		copy(entry[:], path)
		lines[entry] = cmp.Or(lines[entry], line)
	}
	return lines
}

func explain(name, text string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			all = append(all, fmt.Errorf("%s:%d: unknown key %s; docs/definitions.md lists the keys", name, line,
				strings.Join(e.Key(), ".")))
		}
		return errors.Join(all...)
	}
	wrong, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	n, line, fix := tomlfile.Explain(text, wrong, "docs/definitions.md")
	return fmt.Errorf("%s:%d: %s: %s", name, n, line, fix)
}
