package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// A caveat is a reason why a plain SELECT of a table may mislead.
type caveat struct {
	rowSecurity bool   // PostgreSQL filters its rows for this account
	merging     string // the ClickHouse engine that keeps old versions of rows until it merges them
}

// String is what the model is told, in front of the table's comment.
func (c caveat) String() string {
	switch {
	case c.rowSecurity:
		return "Row-level security may hide some or all of its rows."
	case c.merging != "":
		return c.merging + ": rows repeat unless you write FINAL after the table."
	}
	return ""
}

// caveatNotes tells the person of the caveats that bear on a statement.
func caveatNotes(ctx context.Context, s statement, tables []Table) (notes []string) {
	for _, use := range s.tableUses() {
		for _, t := range use.among(tables) {
			switch {
			case t.caveat.rowSecurity:
				notes = append(notes, notice.RowSecurity.Text(ctx, t.Name))
			case t.caveat.merging != "" && !slices.ContainsFunc(s.tokens, func(word token) bool { return word.is("final") }):
				notes = append(notes, notice.Unmerged.Text(ctx, t.Name, t.caveat.merging))
			}
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// checkRowSecurity reports the tables that hold data of which the account can see no row.
func (db *DB) checkRowSecurity(ctx context.Context, tables []Table) error {
	var blank []string
	for _, t := range tables {
		if !t.caveat.rowSecurity {
			continue
		}
		name := t.sqlName(db.dialect.quote)
		rows, err := db.ask(ctx, fmt.Sprintf(`SELECT 1 FROM pg_class WHERE oid = %s::regclass
			AND (relkind = 'p' OR pg_relation_size(oid) > 0) AND NOT EXISTS (SELECT FROM %s)`, db.Literal(name), name))
		if err != nil {
			return fmt.Errorf("read %s under row-level security: %w", t.fullName(), err)
		}
		if len(rows) > 0 {
			blank = append(blank, t.sqlName(db.dialect.ident))
		}
	}
	if len(blank) == 0 {
		return nil
	}
	return fmt.Errorf("row-level security hides every row of %s from the account; list such a table in hide, or give it a policy:\n"+
		"  CREATE POLICY switchboard ON %s FOR SELECT TO <account> USING (true);", strings.Join(blank, ", "), blank[0])
}

// Remarks tells the operator what is left out of the schema without being
// listed in Hide, as of the last look at the database.
func (db *DB) Remarks() (remarks []string) {
	s := db.door.last.Load()
	if s == nil {
		return nil
	}
	if derived := s.hidden[s.listed:]; len(derived) > 0 {
		remarks = append(remarks, "also hidden, being made from what is: "+strings.Join(derived, ", "))
		if db.dialect == mysqlDialect && slices.ContainsFunc(s.all, func(t Table) bool { return t.View && t.definition == "" }) {
			remarks = append(remarks, "without the SHOW VIEW privilege no view can be checked, so all are hidden")
		}
	}
	if db.Billed() {
		limit := func(n int64) string { return map[bool]string{true: Bytes(n), false: "without limit"}[n > 0] }
		remarks = append(remarks, fmt.Sprintf("a query may scan %s, and all of a day's %s; checks that need a scan are not made",
			limit(db.scans.query), limit(db.scans.day)))
	}
	var unreadable []string
	for _, t := range s.all {
		if len(t.Columns) == 0 && !s.hidden.has(t.schema, t.Name) {
			unreadable = append(unreadable, t.Name)
		}
	}
	if len(unreadable) > 0 {
		remarks = append(remarks, "cannot be read, being broken, not granted or in need of a SQLite module: "+strings.Join(unreadable, ", "))
	}
	return remarks
}
