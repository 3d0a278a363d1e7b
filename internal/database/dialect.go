package database

import (
	"regexp"
	"strings"
	"unicode"
)

// A dialect is what differs between the engines' SQL.
type dialect struct {
	name string

	starts     []string // the words that a reading statement may begin with
	banned     []string // functions that act, or reach outside the database
	asText     string   // format that casts a column to text
	nestedText string   // the same for an array, a map, a record or JSON, if that differs
	prefix     string   // format for the first n characters of a text
	lower      string   // function that lowers the case of a text
	quoting    string   // the character that quotes a name
	contains   string   // format that tests whether its first text holds its second
	keywords   string   // its own reserved words
	day        string   // format for the date of a time
	fromUTC    string   // the local time in ZONE_NAME of TIME_IN_UTC

	// isInstant reports whether a type, in lower case, holds times that follow the session's zone.
	isInstant func(kind string) bool

	// bind returns what stands for "IN (:name)", with any NOT before it, and args with the list's arguments added.
	bind    func(d *dialect, l list, args []any) (string, []any)
	longest int // the most bytes that the server takes in a statement, if bind may exceed them

	scans scanLimits // by default

	typedTimes     bool // a text is not compared with a date or a time
	raisesCase     bool // an unquoted name is read in upper case
	foldsCase      bool // an unquoted name is read in lower case
	backslashes    bool // a backslash escapes the next character of a string
	nameEscapes    bool // and of a quoted name
	googleQuotes   bool // only a backslash escapes a quote; three quotes open a string; `a.b` is two names
	slashComments  bool // // comment, and $$text$$
	loneReturns    bool // a carriage return may end a comment
	doubleIsString bool // "text" is a string
	backticks      bool // `name`
	brackets       bool // [name]
	dollars        bool // $tag$text$tag$
	hashComments   bool // # comment
	spacedDashes   bool // -- opens a comment only before a space
	nestedComments bool
	inTable        bool // x IN table
	branchLimits   bool // a LIMIT after a UNION belongs to the last branch
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// quote returns name as a quoted identifier.
func (d *dialect) quote(name string) string {
	if d.googleQuotes {
		return "`" + googleEscaper("`").Replace(name) + "`"
	}
	if d.nameEscapes {
		name = strings.ReplaceAll(name, `\`, `\\`)
	}
	return d.quoting + strings.ReplaceAll(name, d.quoting, d.quoting+d.quoting) + d.quoting
}

// ident returns name, quoted only if it has to be.
func (d *dialect) ident(name string) string {
	lower := strings.ToLower(name)
	refolded := d.foldsCase && name != lower || d.raisesCase && name != strings.ToUpper(name)
	if !plainName.MatchString(name) || refolded || reserved()[lower] || d.keywords != "" && d.refuses(lower) {
		return d.quote(name)
	}
	return name
}

// refuses reports whether a warehouse does not take a plain word as a bare name. None takes letters beyond ASCII.
func (d *dialect) refuses(word string) bool {
	return mentions(d.keywords, word) || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}

func googleEscaper(quote string) *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`, "\r", `\r`)
}

// literal returns text as a string literal.
func (d *dialect) literal(text string) string {
	if d.googleQuotes {
		return "'" + googleEscaper("'").Replace(text) + "'"
	}
	if d.backslashes {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Ident writes the name of a column or an alias, in quotes if it needs them.
func (db *DB) Ident(name string) string { return db.dialect.ident(name) }

// TableName writes the name of one of the schema's tables, after that of its
// own schema where a statement needs it.
func (db *DB) TableName(t Table) string { return t.sqlName(db.dialect.ident) }

// Literal writes text as a string literal.
func (db *DB) Literal(text string) string { return db.dialect.literal(text) }
