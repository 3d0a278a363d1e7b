package database

import (
	"strings"
	"time"
)

// typeTimes puts DATE or TIMESTAMP before each text that is compared with a
// column of that type. Models leave it out, and Trino does not convert.
func (s statement) typeTimes(tables []Table) (edits []edit) {
	for i, t := range s.tokens {
		if t.kind != quotedText || len(t.text) < len(time.DateOnly) || s.at(i+1).is("|") {
			continue
		}
		if _, err := time.Parse(time.DateOnly, t.text[:len(time.DateOnly)]); err != nil {
			continue
		}
		kind := s.typeAt(s.comparedWith(i), tables)
		switch {
		case kind != "date" && !strings.HasPrefix(kind, "timestamp"):
		case len(t.text) == len(time.DateOnly):
			edits = append(edits, edit{t.start, t.start, " DATE "})
		default:
			edits = append(edits, s.replace(i, i+1, " TIMESTAMP "+strings.Replace(s.written(i, i+1), "T", " ", strings.Count(t.text[10:11], "t"))))
		}
	}
	return edits
}

// comparedWith returns the last token of the operand that the value at token i is compared with, or -1.
func (s statement) comparedWith(i int) int {
	at := i - 1
	switch {
	case s.at(at).is("=", "<", ">"):
		for s.at(at).is("=", "<", ">", "!") {
			at--
		}
		return at
	case s.at(at).is("and"):
		if at = i - 3; s.at(at).is("date", "timestamp") {
			at--
		}
	case s.at(at).is("(", ","):
		for s.at(at).is(",") || s.at(at).kind == quotedText {
			at--
		}
		if !s.at(at).is("(") {
			return -1
		}
		at--
	}
	if !s.at(at).is("between", "in") {
		return -1
	}
	if s.at(at - 1).is("not") {
		at--
	}
	return at - 1
}
