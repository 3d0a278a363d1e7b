package profile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/internal/database"
)

const (
	sampleRows = 1000
	cellRunes  = 200 // of a sampled cell, enough for the first keys of an object
	valueRunes = 60  // a longer text is prose, not a value
	maxValues  = 500 // kept of one column
	maxCodes   = 12
	maxKeys    = 20
)

// A reader reads one table.
type reader struct {
	db    *database.DB
	table database.Table
	name  string // as a statement writes it
}

func newReader(db *database.DB, t database.Table) reader { return reader{db, t, db.TableName(t)} }

// row runs a statement that gives one row, and returns its cells as text, with "" for NULL.
func (r reader) row(ctx context.Context, format string, args ...any) ([]string, error) {
	result, err := r.db.Query(ctx, fmt.Sprintf(format, args...))
	if err != nil {
		return nil, err
	}
	cells := make([]string, len(result.Columns))
	for _, row := range result.Rows {
		for i, cell := range row {
			cells[i] = fmt.Sprint(cmp.Or(cell, ""))
		}
	}
	return cells, nil
}

func (r reader) number(ctx context.Context, format string, args ...any) (int64, error) {
	cells, err := r.row(ctx, format, args...)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(cells[0], 10, 64)
}

// sketch describes a table from a random sample, which for a tiny one is all of it.
func (r reader) sketch(ctx context.Context) (*Table, error) {
	if r.db.Billed() {
		return r.glance(ctx)
	}
	rows, source, err := r.sample(ctx)
	if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(r.table.Columns), opaque)
	selected := []string{"1"}
	for _, c := range columns {
		selected = append(selected, r.db.Clipped(c, cellRunes))
	}
	// In random order, a sample that the limits on a result cut short is still fair.
	result, err := r.db.Query(ctx, fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", strings.Join(selected, ", "), source, r.random()))
	if err != nil {
		return nil, err
	}
	t := &Table{Rows: rows, Columns: map[string]*Column{}, Refined: source == r.name && !result.Truncated}
	for i, c := range columns {
		var values []string
		for _, row := range result.Rows {
			if row[i+1] != nil {
				values = append(values, fmt.Sprint(row[i+1]))
			}
		}
		t.Columns[c.Name] = describe(c, values, len(result.Rows), t.Refined)
	}
	if r.table.View {
		t.Definition = r.definition(ctx)
	}
	return t, nil
}

// random is the SQL for a number that is equally likely to be anything from 0 to 1.
func (r reader) random() string {
	return map[string]string{
		"SQLite": "(random() / 18446744073709551616.0 + 0.5)", "PostgreSQL": "random()",
		"MySQL": "RAND()", "ClickHouse": "(rand() / 4294967296)", "Trino": "random()", "BigQuery": "RAND()",
		"Snowflake": "(RANDOM() / 18446744073709551616 + 0.5)",
	}[r.db.Dialect()]
}

// sample returns about how many rows the table has, and what to select from for a
// sample of them all. Where the engine allows, a large table is not scanned for it.
func (r reader) sample(ctx context.Context) (rows int64, source string, err error) {
	rows, err = r.number(ctx, "SELECT COUNT(*) FROM (SELECT 1 AS one FROM %s LIMIT %d) AS head", r.name, SmallTable+1)
	if err != nil || rows <= sampleRows {
		return rows, r.name, err
	}
	if rows > SmallTable {
		if estimate, source := r.leap(ctx); estimate > SmallTable {
			return estimate, source, nil
		}
		if rows, err = r.number(ctx, "SELECT COUNT(*) FROM %s", r.name); err != nil {
			return 0, "", err
		}
	}
	return rows, fmt.Sprintf("%s WHERE %s < %.12f", r.name, r.random(), sampleRows/float64(max(rows, 1))), nil
}

// leap is sample by an engine's own means. Its estimate is zero where there are none.
func (r reader) leap(ctx context.Context) (estimate int64, source string) {
	switch dialect := r.db.Dialect(); {
	case r.table.View:
	case dialect == "PostgreSQL":
		estimate, _ = r.number(ctx, "SELECT CAST(reltuples AS bigint) FROM pg_class WHERE oid = to_regclass(%s)", r.db.Literal(r.name))
		// It samples whole pages, so many are taken, and a few rows of each.
		return estimate, fmt.Sprintf("%s TABLESAMPLE SYSTEM (%.9f) WHERE random() < 0.02",
			r.name, min(100, 5000.0*sampleRows/float64(estimate)))
	case dialect == "SQLite":
		estimate, _ = r.number(ctx, "SELECT (SELECT MAX(rowid) FROM %s) - (SELECT MIN(rowid) FROM %[1]s) + 1", r.name)
		source = fmt.Sprintf(`%s WHERE rowid IN (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d)
			SELECT (SELECT MIN(rowid) FROM %[1]s) + abs(random() %% %[3]d) FROM n)`, r.name, sampleRows, estimate)
		// Row ids that the application chose may be far apart.
		if hits, _ := r.number(ctx, "SELECT COUNT(*) FROM %s", source); hits > sampleRows/2 {
			return estimate, source
		}
	}
	return 0, ""
}

// definition returns a view's SELECT, or "" if it cannot be read or names what is hidden.
func (r reader) definition(ctx context.Context) string {
	name := r.db.Literal(r.table.Name)
	cells, err := r.row(ctx, "%s", map[string]string{
		"SQLite":     "SELECT substr(sql, instr(upper(sql), 'SELECT')) FROM sqlite_schema WHERE name = " + name,
		"PostgreSQL": "SELECT pg_get_viewdef(to_regclass(" + r.db.Literal(r.name) + "), true)",
		"MySQL":      "SELECT view_definition FROM information_schema.views WHERE table_schema = DATABASE() AND table_name = " + name,
		"ClickHouse": "SELECT as_select FROM system.tables WHERE database = currentDatabase() AND name = " + name,
		"Trino":      "SELECT view_definition FROM information_schema.views WHERE table_schema = current_schema AND table_name = " + name,
	}[r.db.Dialect()])
	if err != nil {
		return ""
	}
	text := strings.TrimSuffix(strings.TrimSpace(cells[0]), ";")
	// The database itself says whether a model may write this.
	if _, err := r.row(ctx, "SELECT 1 FROM (%s\n) AS v LIMIT 0", text); err != nil {
		return ""
	}
	return strings.Join(strings.Fields(text), " ")
}

// opaque reports whether a column's values are not worth reading as text.
func opaque(c database.Column) bool {
	return typeHas(c, "blob", "bytea", "bytes", "binary", "geo", "vector", "aggregatefunction", "struct<")
}

func typeHas(c database.Column, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(c.Type), part) })
}

// describe works out a column from the values, other than NULL, in a sample of so many rows.
func describe(of database.Column, sample []string, rows int, whole bool) *Column {
	c, counts := &Column{Nulls: float64(rows-len(sample)) / float64(max(rows, 1))}, map[string]int64{}
	for _, value := range sample {
		counts[value]++
	}
	distinct := slices.SortedFunc(maps.Keys(counts),
		func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	filled := slices.DeleteFunc(slices.Clone(distinct), func(value string) bool { return value == "" })
	c.Repeats = len(distinct) < len(sample)
	numeric := !typeHas(of, "enum") && typeHas(of, "int", "real", "floa", "doub", "dec", "num", "bool", "money")
	switch {
	case database.Private(of.Name, nil):
		c.Kind = Private
	case len(filled) == 0, c.readTimes(of.Name, filled), c.readKeys(filled):
	case numeric && len(distinct) <= maxCodes && len(sample) >= 4*len(distinct) && typeHas(of, "int"):
		c.Kind = Code
	case numeric, typeHas(of, "uuid", "[]", "array", "json", "map("):
	case database.Private(of.Name, filled):
		c.Kind = Private
	case fit(filled[0]):
		c.Kind = Text
	}
	if c.Kind == Text || c.Kind == Code {
		values := make([]Value, len(distinct))
		for i, text := range distinct {
			values[i].Text = text
			if whole {
				values[i].Rows = counts[text]
			}
		}
		c.keep(values, whole)
	}
	return c
}

// keep stores as many of the values as are fit to show.
func (c *Column) keep(values []Value, complete bool) {
	c.Values = slices.DeleteFunc(slices.Clone(values[:min(len(values), maxValues)]), func(v Value) bool { return !fit(v.Text) })
	c.Complete = complete && len(c.Values) == len(values)
}

func fit(value string) bool {
	return utf8.RuneCountInString(value) <= valueRunes &&
		!strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError })
}

// readKeys fills in c if all the values are JSON objects, perhaps cut short, and reports whether they are.
func (c *Column) readKeys(values []string) bool {
	counts := map[string]int{}
	for _, value := range values {
		if !strings.HasPrefix(value, "{") {
			return false
		}
		gjson.Parse(value).ForEach(func(key, _ gjson.Result) bool {
			counts[key.Str]++
			return true
		})
	}
	// The keys may be data themselves, as in a map from emails.
	maps.DeleteFunc(counts, func(key string, _ int) bool { return key == "" || !fit(key) || database.Private("", []string{key}) })
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	c.Kind, c.Keys = JSON, slices.Sorted(slices.Values(keys[:min(len(keys), maxKeys)]))
	return true
}
