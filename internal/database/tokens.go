package database

import "strings"

// A Token is a word, a quoted name or text, or one character of punctuation,
// at sql[Start:End]. A number with a point in it is three Tokens.
type Token struct {
	Start, End int
	// Name and Text say that it is a quoted name or a quoted text.
	Name, Text bool
	// Value is the token as written, without its quotes and their escapes.
	Value string
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)

// Tokens splits sql as the database would, leaving out space and comments.
func (s *Schema) Tokens(sql string) ([]Token, error) {
	tokens, err := lex(s.dialect, sql)
	return mapped(tokens, func(t token) Token {
		out := Token{Start: t.start, End: t.end, Name: t.kind == quotedName, Text: t.kind == quotedText, Value: sql[t.start:t.end]}
		if !out.Name && !out.Text {
			return out
		}
		raw, escapes := out.Value, s.dialect.backslashes
		if raw[0] == '$' {
			tag := len(dollarTag.FindString(raw))
			out.Value = raw[tag : len(raw)-tag]
			return out
		}
		if raw[0] == 'E' || raw[0] == 'e' {
			raw, escapes = raw[1:], true
		}
		if s.dialect.googleQuotes && tripleQuoted(raw) {
			raw = raw[2 : len(raw)-2]
		}
		quote := raw[len(raw)-1:]
		out.Value = strings.ReplaceAll(raw[1:len(raw)-1], quote+quote, quote)
		if escapes {
			out.Value = unescaper.Replace(out.Value)
		}
		return out
	}), err
}
