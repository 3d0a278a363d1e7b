package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

// ErrNeedsApproval marks the refusal to read stored values that nobody approved.
var ErrNeedsApproval = errors.New("reading this database needs approval, so only run_sql can do it")

// A door decides what of a source may leave it. The schema, every statement,
// its errors and a spreadsheet's report all pass through this file, and when
// the door cannot tell what is hidden, nothing does.
type door struct {
	hide    hidden
	include included
	guarded atomic.Bool           // a person must approve each query
	last    atomic.Pointer[sight] // nil until the catalog is seen, and while the door is shut
}

// A sight is one state of a source, as seen from outside the door.
type sight struct {
	tables []Table // without what is hidden

	all              []Table
	hidden           hidden       // the configured entries, and what would give them away
	listed           int          // how many of hidden are the configured entries
	names            []string     // of hidden tables and columns, unless something visible has the same
	edition, pending int          // the catalog's
	report           sheet.Report // as the reader wrote it
}

// RequireApproval says that a person must approve each query. From then on no
// stored value leaves the database, except from a query under [Approved].
func (db *DB) RequireApproval() {
	db.door.guarded.Store(true)
	db.cache.forget() // it may hold example values
}

// ShowsValues reports whether stored values may be read and shown without a
// person's approval.
func (db *DB) ShowsValues() bool { return !db.door.guarded.Load() }

type approvalKey struct{}

// Approved returns a context under which [DB.Query] runs this statement, and no
// other, on a database that needs approval.
func Approved(ctx context.Context, sql string) context.Context {
	return context.WithValue(ctx, approvalKey{}, sql)
}

// see takes in a source's catalog. An entry of hide that matches nothing shuts
// the door, since what it was meant to hide is there under another name.
func (d *door) see(dialect *dialect, found catalog) (*sight, error) {
	if s := d.last.Load(); s != nil && found.edition > 0 && found.edition == s.edition {
		return s, nil
	}
	all, listed := found.tables, d.hide.inSQL(found.book)
	if unknown := listed.unmatched(all); len(unknown) > 0 {
		d.last.Store(nil)
		return nil, fmt.Errorf("%w: hide: no readable table or column is named %s; correct or remove the entry",
			ErrUnavailable, strings.Join(unknown, ", "))
	}
	s := &sight{all: all, hidden: listed.spread(dialect, all), listed: len(listed), report: found.book.Report}
	s.edition, s.pending = found.edition, found.pending
	s.tables = s.hidden.filter(slices.DeleteFunc(slices.Clone(all), func(t Table) bool { return !d.include.has(t) }))
	s.names = hiddenNames(s.hidden, all, s.tables)
	for i := range s.tables {
		t := &s.tables[i]
		names := append(s.hidden.columnsOf(t), s.names...)
		censor(&t.Comment, names)
		t.Comment = strings.TrimSpace(t.caveat.String() + " " + t.Comment)
		for j := range t.Columns {
			censor(&t.Columns[j].Comment, names)
		}
	}
	d.last.Store(s)
	return s, nil
}

// shut reports whether what is hidden is not known, so that nothing may leave.
func (d *door) shut() bool { return len(d.hide) > 0 && d.last.Load() == nil }

// censor empties a comment that speaks of something hidden.
func censor(comment *string, names []string) {
	if slices.ContainsFunc(names, func(name string) bool { return mentions(*comment, name) }) {
		*comment = ""
	}
}

// admit decides whether a statement may run. On a server it also returns, for
// each table with hidden columns, the reading of it that leaves them out.
// SQLite's connections hide them by themselves, in [sqliteEngine.restrict].
func (db *DB) admit(ctx context.Context, sql string, stmt statement) ([]reading, error) {
	if !db.ShowsValues() && ctx.Value(approvalKey{}) != sql {
		return nil, ErrNeedsApproval
	}
	if db.Billed() && ctx.Value(unaskedKey{}) != nil {
		return nil, ErrBilled
	}
	if len(db.door.hide) == 0 {
		return nil, nil
	}
	if stmt.verb().is("explain", "show", "describe", "desc", "exists", "pragma") {
		return nil, errHidden // plans and listings name indexes and columns
	}
	if db.dialect == sqliteDialect {
		return nil, screenSQLite(stmt)
	}
	named := mapped(stmt.tableUses(), func(use tableUse) string { return use.schema + "." + use.table })
	s, err := db.survey(About(ctx, "", named...))
	if err != nil {
		return nil, err
	}
	return s.narrow(stmt)
}

// readsByName begin the names of functions that read a table named in a string or a pattern.
var readsByName = []string{
	"table_to_xml", "schema_to_xml", "database_to_xml", "query_to_xml", "ts_stat", "ts_rewrite", "crosstab", "connectby", "pg_get_",
	"merge", "cluster", "loop", "view", "dictionary", "dictget", "joinget", "identifier", "get_ddl",
}

// narrow lets a statement read only the schema's tables. That also keeps out
// partitions, and catalogs such as pg_stats, which quotes common values.
func (s *sight) narrow(stmt statement) (narrowed []reading, err error) {
	for i, t := range stmt.tokens {
		reads := slices.ContainsFunc(readsByName, func(prefix string) bool { return strings.HasPrefix(t.text, prefix) })
		if reads && t.isName() && stmt.at(i+1).is("(") && !stmt.declares(t.text) {
			return nil, errHidden
		}
	}
	for _, use := range stmt.tableUses() {
		stored, visible := use.among(s.all), use.among(s.tables)
		switch {
		case len(stored) == 0 && use.schema == "" && (use.table == "dual" || stmt.declares(use.table)):
		case len(stored) == 0 || len(stored) != len(visible):
			return nil, fmt.Errorf("the table %s is not available; use only those in the schema", use.table)
		case slices.ContainsFunc(stored, s.hidden.hasColumnOf):
			if len(stored) > 1 || use.afterIn { // names that differ only in case; no place for a subquery's alias
				return nil, errHidden
			}
			if !s.groupsPlainly(stmt, use, visible[0]) {
				narrowed = append(narrowed, reading{use, visible[0]})
			}
		}
	}
	return narrowed, nil
}

// groupsPlainly reports whether a PostgreSQL statement has a GROUP BY, and can
// reach only the visible columns of a table that it uses. It then runs as it is,
// since grouping by a key frees the table's other columns, but not a subquery's.
func (s *sight) groupsPlainly(stmt statement, use tableUse, t *Table) bool {
	if stmt.dialect != postgresDialect || stmt.at(use.end).is("(") || stmt.at(use.first-1).is("(") {
		return false
	}
	groups := false
	for i, word := range stmt.tokens {
		groups = groups || word.is("group")
		asRow := word.isName() && (word.text == use.table || word.text == use.alias) && (i < use.first || i >= use.end) &&
			(!stmt.at(i+1).is(".") || t.column(stmt.at(i+2).text) == nil)
		aliasesJoin := word.is("join") && word.depth > stmt.tokens[0].depth                   // (a JOIN b) AS j makes a row of both
		unnamed := asRow || aliasesJoin || stmt.isStar(i) || word.is("natural", "table", "&") // U&"…" spells a name in escapes
		if unnamed || s.hidden.has(t.schema, t.Name, word.text) {
			return false
		}
	}
	return groups
}

// excuse returns a statement's error, unless it names something hidden that
// the statement did not, as a server's "perhaps you meant" may.
func (d *door) excuse(sql string, err error) error {
	s := d.last.Load()
	if err == nil || s == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	if slices.ContainsFunc(s.names, func(name string) bool { return mentions(err.Error(), name) && !mentions(sql, name) }) && !ours(err) {
		return errHidden
	}
	return err
}

// ours reports whether err is in fixed words, which share a hidden name only by chance.
func ours(err error) bool {
	_, tooMuch := errors.AsType[*ScanError](err)
	return tooMuch || errors.Is(err, errOnlyWeighed) || errors.Is(err, errReadOnly) || errors.Is(err, errTimeLimit) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Report says how a spreadsheet was last read, without quoting what is hidden
// or unapproved. It is empty for other databases, for a configured file until
// its first use, and while an entry of Hide matches nothing.
func (db *DB) Report() sheet.Report {
	e, ok := db.engine.(*sqliteEngine)
	if !ok {
		return nil
	}
	s := db.door.last.Load()
	if len(db.door.hide) == 0 {
		s = &sight{report: e.book().Report}
	} else if s == nil {
		return nil
	}
	var shown sheet.Report
	for _, entry := range s.report {
		// Cells of no one column are titles and left-out rows, which may hold any column's values.
		anyHidden := s.hidden.touches(entry.Table) || entry.Table == "" && len(s.hidden) > 0
		if s.hidden.has("", entry.Table) || s.hidden.has("", entry.Table, entry.Column) {
			continue
		}
		if !db.ShowsValues() || anyHidden && entry.Column == "" {
			entry.Cells = nil
		}
		// A sheet that became no table is not in the schema, and cannot be listed in Hide.
		if entry.Table == "" && entry.Sheet != "" && (anyHidden || !db.ShowsValues()) {
			entry.Sheet = "…"
		}
		shown = append(shown, entry)
	}
	return shown
}

// Unfiltered returns the tables as last seen, before Hide and Include, or nil. It is for telling
// a misspelt name from a hidden one: nothing of it may reach a model or a chat.
// complete is false if there may be tables that have not been read.
func (db *DB) Unfiltered() (_ *Schema, complete bool) {
	s := db.door.last.Load()
	if s == nil {
		return nil, false
	}
	return newSchema(db.dialect, s.all), s.pending == 0 && (!db.Shelved() || len(db.door.include) == 0)
}
