// Package profile knows what a database holds: how many rows, which values in
// which spellings, over which dates, and with how many NULLs.
//
// A [Keeper] builds a [Profile] in the background, in two steps for each table:
// a sketch from a random sample (sketch.go), and then exact counts (refine.go).
// It keeps the result in a file. The model is told the little of it that helps:
// what holds for every question in the schema's text ([Keeper.Annotate]), and the
// rest only when it bears on the question ([Keeper.Hints]).
//
// All reading goes through [database.DB.Query], so what is hidden stays so.
package profile

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// SmallTable is the most rows that can be scanned while a person waits.
const SmallTable = 200_000

// A Profile holds the tables that have been read so far, by their names in the
// schema. It is shared and must not be changed. A nil Profile knows nothing.
type Profile map[string]*Table

// A Table is what is known of a table or a view.
type Table struct {
	// Rows is an estimate for a large table until it is Refined.
	Rows    int64              `json:"rows"`
	Columns map[string]*Column `json:"columns"`
	// Definition is the SELECT of a view.
	Definition string `json:"definition,omitempty"`

	// Refined reports that exact counts have been made, or tried.
	Refined bool          `json:"refined"`
	Made    time.Time     `json:"made"`
	Took    time.Duration `json:"took"`
	Shape   string        `json:"shape"` // a digest of its entry in the schema
}

// A Column is what is known of a column.
type Column struct {
	Kind Kind `json:"kind,omitempty"`
	// Nulls is the share of rows that are NULL.
	Nulls float64 `json:"nulls,omitempty"`
	// Repeats reports that some value was seen twice.
	Repeats bool `json:"repeats,omitempty"`

	// Values are those of a Text or Code column, the commonest first.
	Values []Value `json:"values,omitempty"`
	// Complete reports that there are no other Values.
	Complete bool `json:"complete,omitempty"`

	// First and Last bound the times that were seen, as a clock shows them, whatever their zone.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Epoch is the unit of a time that is stored as a number since 1970.
	Epoch time.Duration `json:"epoch,omitempty"`

	// Keys are the outermost keys of JSON objects.
	Keys []string `json:"keys,omitempty"`
}

// A Kind is what a column's values turned out to be. The zero Kind is none of these.
type Kind string

// The kinds of column.
const (
	Text    Kind = "text"    // short text
	Code    Kind = "code"    // a few whole numbers
	Date    Kind = "date"    // days, with no time of day
	Time    Kind = "time"    // moments
	JSON    Kind = "json"    // objects
	Private Kind = "private" // emails and the like, of which none is kept
)

// A Value is a stored value, and how many rows hold it. Rows is zero where only a sample has been read.
type Value struct {
	Text string `json:"text"`
	Rows int64  `json:"rows,omitempty"`
}

// Column returns what is known of a column, or nil.
func (p Profile) Column(table, column string) *Column {
	if p[table] == nil {
		return nil
	}
	return p[table].Columns[column]
}

// Large reports whether a table is known to be too large to scan while a person waits.
func (p Profile) Large(table string) bool { return p[table] != nil && p[table].Rows > SmallTable }

// Fold gives the same text for the spellings of one value: those that differ in
// case, width, accents, outer space, or the marks between words. A mark that may
// carry meaning, as in "A-", "C++" or "1.2", is kept.
func Fold(value string) string {
	runes := []rune(norm.NFD.String(terms.Fold(strings.TrimSpace(value))))
	var b strings.Builder
	for i, r := range runes {
		afterLetter := i > 0 && (unicode.In(runes[i-1], unicode.Letter, unicode.Mark) || runes[i-1] == '.' || runes[i-1] == ' ')
		switch {
		case i > 0 && unicode.Is(unicode.Mn, r) && unicode.Is(unicode.Latin, runes[i-1]):
		case afterLetter && (r == '.' || unicode.IsSpace(r)):
		case afterLetter && (r == '-' || r == '_') && i+1 < len(runes):
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Spellings returns the groups of two or more values that are spellings of one, in the order given.
func Spellings(values []Value) (groups [][]Value) {
	index := map[string]int{}
	for _, v := range values {
		folded := Fold(v.Text)
		if _, seen := index[folded]; !seen {
			index[folded], groups = len(groups), append(groups, nil)
		}
		groups[index[folded]] = append(groups[index[folded]], v)
	}
	return slices.DeleteFunc(groups, func(group []Value) bool { return len(group) < 2 })
}

// Texts returns the values without their counts.
func Texts(values []Value) (texts []string) {
	for _, v := range values {
		texts = append(texts, v.Text)
	}
	return texts
}

// Literals writes values as a list of SQL strings, by a database's way of quoting.
func Literals(literal func(string) string, texts []string) string {
	written := make([]string, len(texts))
	for i, text := range texts {
		written[i] = literal(text)
	}
	return strings.Join(written, ", ")
}
