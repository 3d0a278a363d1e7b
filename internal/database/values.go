package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// Sampling reads the first rows of a table and never sorts or scans it, so its
// cost does not grow with the data.
const (
	sampleRows     = 300
	sampleTime     = 2 * time.Second  // for one table
	sampleAllTime  = 15 * time.Second // for all of them
	maxValueLength = 40
	previewRows    = 5000 // searched for a value where scans are billed
	maxFound       = 20
)

var (
	// unsampledType matches types whose values say nothing that the type does not.
	unsampledType = regexp.MustCompile(`(?i)^(nullable\()?((u|big|small|tiny|medium)?int(eger|\d*)|float\d*|double|real|decimal\d*|(big)?numeric|bytes|number|bool|boolean|bit|\w*blob|bytea|\w*binary|uuid|enum\d*|geo\w+|vector|tsvector|aggregatefunction)\b`)
	secretName    = regexp.MustCompile(`(?i)passw|pwd|secret|token|api_?key|private_?key|credential|hash|salt|ssn|card_?num|cvv|비밀번호|주민`)
)

// sample fills in the tables' example values. A table that is slow or
// unreadable goes without.
func (db *DB) sample(caller context.Context, tables []*Table) error {
	if !db.ShowsValues() {
		return nil
	}
	ctx, cancel := context.WithTimeout(caller, sampleAllTime)
	defer cancel()
	for _, views := range []bool{false, true} { // views last: one may cost as much as any query
		for _, t := range tables {
			if t.View != views || ctx.Err() != nil {
				continue
			}
			if err := db.sampleTable(ctx, t); errors.Is(err, ErrUnavailable) {
				return err
			}
		}
	}
	return caller.Err()
}

func (db *DB) sampleTable(ctx context.Context, t *Table) error {
	var columns []*Column
	for i, c := range t.Columns {
		if !unsampledType.MatchString(c.Type) && !secretName.MatchString(c.Name) {
			columns = append(columns, &t.Columns[i])
		}
	}
	if len(columns) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, sampleTime)
	defer cancel()
	rows, err := db.firstRows(ctx, t, mapped(columns, func(c *Column) Column { return *c }))
	for i, c := range columns {
		if sample := mapped(rows, func(row []string) string { return row[i] }); !Private(c.Name, sample) {
			c.values, c.Examples = summarize(sample)
		}
	}
	return err
}

// firstRows reads a sample of some columns. A LIMIT does not make a billed scan cheaper, so there it takes a preview or nothing.
func (db *DB) firstRows(ctx context.Context, t *Table, columns []Column) ([][]string, error) {
	if _, previews := db.engine.(previewer); db.Billed() || previews && !t.View {
		rows, _, err := db.previewed(ctx, *t, columns, sampleRows)
		return rows, err
	}
	selected := mapped(columns, func(c Column) string { return db.shortText(c, maxValueLength+1) })
	return db.ask(ctx, fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(selected, ", "), t.sqlName(db.dialect.quote), sampleRows))
}

// nested reports whether a column holds values that the dialect cannot simply cast to text.
func (d *dialect) nested(c Column) bool {
	kind := strings.ToLower(c.Type)
	return d.nestedText != "" && slices.ContainsFunc([]string{"array", "map(", "row(", "struct", "json"},
		func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
}

// shortText is the SQL for a column's first n characters.
func (db *DB) shortText(c Column, n int) string {
	d := db.dialect
	asText := d.asText
	if d.nested(c) {
		asText = d.nestedText
	}
	return fmt.Sprintf(d.prefix, fmt.Sprintf(asText, d.quote(c.Name)), n)
}

func (db *DB) ask(ctx context.Context, sql string) ([][]string, error) {
	return readAll(func(out *collector) error {
		return db.run(ctx, func(ctx context.Context) error { return db.engine.query(ctx, sql, db.Zone(), out) })
	})
}

// summarize returns a sample's distinct short values, commonest first, and
// those to show: all of a small set of categories, otherwise two.
func summarize(sample []string) (values, examples []string) {
	counts := map[string]int{}
	for _, v := range sample {
		unfit := strings.ContainsFunc(v, func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError })
		if v == "" || unfit || utf8.RuneCountInString(v) > maxValueLength {
			continue
		}
		if counts[v]++; counts[v] == 1 {
			values = append(values, v)
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return counts[b] - counts[a] })
	if len(values) == 0 || len(values) <= 6 && counts[values[0]] > 1 {
		return values, values
	}
	return values, values[:min(2, len(values))]
}

// FindValues returns up to 20 values of a column that resemble text, closest
// first: those that contain it in any case, or failing that, those that share
// a word with it or are a slip of the pen away. Empty text lists any values.
func (db *DB) FindValues(ctx context.Context, table, column, text string) ([]string, error) {
	if !db.ShowsValues() {
		return nil, ErrNeedsApproval
	}
	schema, err := db.Schema(ctx)
	if err != nil {
		return nil, err
	}
	t := schema.lookUp(table)
	if t == nil {
		return nil, fmt.Errorf("there is no table %q", table)
	}
	c := t.column(column)
	if c == nil {
		return nil, fmt.Errorf("%s has no column %q; it has %s", t.fullName(), column,
			strings.Join(mapped(t.Columns, func(c Column) string { return c.Name }), ", "))
	}
	text = strings.ToLower(clip.Line(strings.ReplaceAll(textValue(text), "\x00", ""), 100))
	search, partial := func(parts ...string) ([]string, error) { return db.valuesHolding(ctx, t, *c, parts...) }, false
	if db.Billed() {
		rows, whole, err := db.previewed(ctx, *t, []Column{*c}, previewRows)
		if err != nil {
			return nil, err
		}
		search, partial = func(parts ...string) ([]string, error) { return holding(firstCells(rows), parts), nil }, !whole
	}
	found, err := search(text)
	if err == nil && len(found) == 0 && text != "" {
		found, err = search(fragments(text)...)
		found = slices.DeleteFunc(found, func(v string) bool { return Similarity(text, v) < 0.3 })
	}
	if len(found) == 0 && partial {
		return nil, fmt.Errorf("the first rows have no such value, and the rest were not searched: %w", ErrBilled)
	}
	scores := map[string]float64{}
	for _, v := range found {
		scores[v] = Similarity(text, v)
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return found[:min(len(found), maxFound)], err
}

// valuesHolding returns distinct values that hold any of the parts. Those with
// most parts, then the shortest, survive the limit.
func (db *DB) valuesHolding(ctx context.Context, t *Table, c Column, parts ...string) ([]string, error) {
	d := db.dialect
	tests := mapped(parts, func(part string) string { return "(" + fmt.Sprintf(d.contains, d.lower+"(v)", d.literal(part)) + ")" })
	counts := mapped(tests, func(test string) string { return "CASE WHEN " + test + " THEN 1 ELSE 0 END" })
	rows, err := db.ask(ctx, fmt.Sprintf(
		"SELECT v FROM (SELECT DISTINCT %s AS v FROM %s WHERE %s IS NOT NULL) AS found WHERE %s ORDER BY %s DESC, length(v), v LIMIT 200",
		db.shortText(c, 300), t.sqlName(d.quote), d.quote(c.Name), strings.Join(tests, " OR "), strings.Join(counts, " + ")))
	return mapped(rows, func(row []string) string { return row[0] }), err
}

// holding is valuesHolding among values that have been read.
func holding(values, parts []string) []string {
	values = slices.Compact(slices.Sorted(slices.Values(mapped(values, func(v string) string { return clip.Runes(v, 300) }))))
	return slices.DeleteFunc(values, func(v string) bool {
		return v == "" || !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(v), part) })
	})
}

// fragments returns the first pairs of neighbouring characters in text.
func fragments(text string) []string {
	pairs := bigrams(text)
	if len(pairs) == 0 {
		return []string{text}
	}
	return pairs[:min(len(pairs), 24)]
}

func bigrams(text string) []string {
	var pairs []string
	for runes := []rune(text); len(runes) > 1; runes = runes[1:] {
		if pair := string(runes[:2]); !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Similarity is the Dice coefficient of two texts' character pairs, from 0 to 1.
func Similarity(a, b string) float64 {
	left, right := bigrams(" "+strings.ToLower(a)+" "), bigrams(" "+strings.ToLower(b)+" ")
	shared := 0
	for _, pair := range left {
		if slices.Contains(right, pair) {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(left)+len(right))
}

// Clipped is the SQL for the first n characters of a column, as text.
func (db *DB) Clipped(c Column, n int) string { return db.shortText(c, n) }
