package database

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

type tokenKind int

const (
	noToken tokenKind = iota
	word              // a keyword, a bare name or digits
	quotedName
	quotedText
	symbol
)

// A token is sql[start:end]. Its text is in lower case, without quotes.
type token struct {
	kind       tokenKind
	text       string
	start, end int
	depth      int // parentheses around it; a pair has the depth of what is outside
}

// is reports whether t is one of the given keywords or symbols.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.Contains(texts, t.text)
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

var dollarTag = regexp.MustCompile(`^\$([A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

// lex splits sql as the dialect's server would, leaving out space and comments.
func lex(d *dialect, sql string) ([]token, error) {
	var tokens []token
	depth := 0
	for at := 0; at < len(sql); {
		kind, n, err := d.scan(sql[at:])
		if err != nil {
			return nil, err
		}
		if kind != noToken {
			t := token{kind: kind, text: unquote(kind, sql[at:at+n]), start: at, end: at + n}
			if t.is(")") {
				depth--
			}
			t.depth = depth
			if t.is("(") {
				depth++
			}
			if kind == quotedName && d.googleQuotes && strings.Contains(t.text, `\`) { // an escape could spell a hidden name
				return nil, errors.New("a quoted name holds a backslash; write the name itself")
			}
			tokens = append(tokens, t)
		}
		at += n
	}
	return tokens, nil
}

func unquote(kind tokenKind, raw string) string {
	if kind == quotedName || kind == quotedText {
		last := raw[len(raw)-1:]
		raw = strings.ReplaceAll(raw[1:len(raw)-1], last+last, last)
	}
	return strings.ToLower(raw)
}

// scan returns the kind and length of what s, which is not empty, begins with.
func (d *dialect) scan(s string) (kind tokenKind, n int, err error) {
	switch c := s[0]; {
	case c <= ' ':
		return noToken, 1, nil
	case d.opensLineComment(s):
		ends := "\n"
		if d == postgresDialect {
			ends = "\r\n"
		}
		if n = strings.IndexAny(s, ends); n < 0 {
			n = len(s)
		}
		if d.loneReturns && strings.Contains(strings.TrimRight(s[:n], "\r"), "\r") {
			return noToken, 0, errors.New("a comment holds a carriage return; remove it")
		}
		return noToken, n, nil
	case strings.HasPrefix(s, "/*"):
		n, err = d.scanComment(s)
		return noToken, n, err
	case d.googleQuotes && tripleQuoted(s):
		n, err = scanTriple(s)
		return quotedText, n, err
	case d.slashComments && strings.HasPrefix(s, "$$"):
		return scanUntil(quotedText, s, 2, "$$")
	case c == '\'', c == '"' && d.doubleIsString:
		n, err = scanQuoted(s, 1, c, d.backslashes)
		return quotedText, n, err
	case d == postgresDialect && (strings.HasPrefix(s, "E'") || strings.HasPrefix(s, "e'")):
		n, err = scanQuoted(s, 2, '\'', true)
		return quotedText, n, err
	case c == '"', c == '`' && d.backticks:
		n, err = scanQuoted(s, 1, c, d.nameEscapes)
		return quotedName, n, err
	case c == '[' && d.brackets:
		return scanUntil(quotedName, s, 1, "]")
	case c == '$' && d.dollars && dollarTag.MatchString(s):
		tag := dollarTag.FindString(s)
		return scanUntil(quotedText, s, len(tag), tag)
	}
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	if n == 0 {
		return symbol, 1, nil
	}
	return word, n, nil
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (d *dialect) opensLineComment(s string) bool {
	if strings.HasPrefix(s, "--") {
		return !d.spacedDashes || len(s) == 2 || s[2] <= ' ' || s[2] == 0x7f
	}
	return d.hashComments && s[0] == '#' || d.slashComments && strings.HasPrefix(s, "//")
}

func (d *dialect) scanComment(s string) (int, error) {
	if d.spacedDashes && (strings.HasPrefix(s, "/*!") || strings.HasPrefix(s, "/*M!")) {
		return 0, errors.New("the server would execute the /*! … */ comment; remove it")
	}
	depth := 1
	for i := 2; i+1 < len(s); i++ {
		switch {
		case s[i:i+2] == "*/":
			if depth--; depth == 0 {
				return i + 2, nil
			}
			i++
		case s[i:i+2] == "/*" && d.nestedComments:
			depth++
			i++
		}
	}
	return 0, errors.New("a /* comment is not closed")
}

var errOpenQuote = errors.New("a quoted string or name is not closed; inside one, write the quote twice")

func scanQuoted(s string, from int, quote byte, backslashes bool) (int, error) {
	for i := from; i < len(s); i++ {
		switch {
		case s[i] == '\\' && backslashes, s[i] == quote && i+1 < len(s) && s[i+1] == quote:
			i++
		case s[i] == quote:
			return i + 1, nil
		}
	}
	return 0, errOpenQuote
}

func tripleQuoted(s string) bool { return strings.HasPrefix(s, "'''") || strings.HasPrefix(s, `"""`) }

func scanTriple(s string) (int, error) {
	for i := 3; i < len(s); i++ {
		if s[i] == '\\' {
			i++
		} else if strings.HasPrefix(s[i:], s[:3]) {
			return i + 3, nil
		}
	}
	return 0, errOpenQuote
}

func scanUntil(kind tokenKind, s string, from int, closing string) (tokenKind, int, error) {
	n := strings.Index(s[from:], closing)
	if n < 0 {
		return kind, 0, errOpenQuote
	}
	return kind, from + n + len(closing), nil
}
