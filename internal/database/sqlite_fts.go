package database

import (
	"fmt"
	"slices"
	"strings"
)

// shadowSuffixes end the names of the tables where a full-text or R*Tree table
// keeps its content.
var shadowSuffixes = strings.Fields("_config _content _data _docsize _idx _node _parent _rowid _segdir _segments _stat")

// A sqliteEntry is a table or view in a file's own catalog.
type sqliteEntry struct{ name, kind, definition string }

func (e sqliteEntry) isVirtual() bool { return strings.HasPrefix(e.definition, "CREATE VIRTUAL TABLE") }

// owner returns the virtual table whose content e stores, or "". SQLite tells
// that only for the modules that it was built with.
func (e sqliteEntry) owner(entries []sqliteEntry) string {
	for _, suffix := range shadowSuffixes {
		name, ok := strings.CutSuffix(e.name, suffix)
		// A full-text module writes the name of a table that it creates as a string.
		made := strings.HasPrefix(e.definition, "CREATE TABLE '") || e.kind == "shadow"
		if ok && made && slices.ContainsFunc(entries, func(other sqliteEntry) bool { return other.name == name && other.isVirtual() }) {
			return name
		}
	}
	return ""
}

// fts5Columns returns the columns of an FTS5 table that keeps its own text.
// This build lacks the module, but the text is in a plain table beside it.
func (e sqliteEntry) fts5Columns() (columns []string) {
	if !e.isVirtual() {
		return nil
	}
	tokens, _ := lex(sqliteDialect, e.definition)
	s := statement{sql: e.definition, tokens: tokens}
	using := slices.IndexFunc(tokens, func(t token) bool { return t.is("using") })
	if s.at(using+1).text != "fts5" || !s.at(using+2).is("(") {
		return nil
	}
	args := s.arguments(using + 2)
	for _, i := range args[:max(len(args)-1, 0)] {
		switch {
		case s.at(i).text == "content" && s.at(i+1).is("="):
			return nil
		case s.at(i).kind != symbol && !s.at(i+1).is("="):
			columns = append(columns, strings.Trim(s.written(i, i+1), "\"'`[]"))
		}
	}
	return columns
}

// fts5View returns the statement that puts a view of that text in the table's place.
func (e sqliteEntry) fts5View(columns []string) string {
	stored := make([]string, len(columns))
	for i, name := range columns {
		stored[i] = fmt.Sprintf("c%d AS %s", i, sqliteDialect.quote(name))
	}
	return fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT %s FROM main.%s",
		sqliteDialect.quote(e.name), strings.Join(stored, ", "), sqliteDialect.quote(e.name+"_content"))
}
