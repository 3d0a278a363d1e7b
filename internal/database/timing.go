package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// A timing is how one statement deals with times.
type timing struct {
	session     *time.Location // the zone of "now", and of columns that have one
	touches     bool           // it reads a time of day, or the clock
	unconverted bool           // it takes columns in UTC as they are
	instants    []reading      // the tables whose zoned columns it reads
}

var nowWords = strings.Fields(`now today yesterday curdate curtime sysdate current_date current_time current_timestamp
	localtime localtimestamp`)

// timingOf gives a statement one clock. One that takes columns in UTC as they
// are, or shifts times by hand, gets "now" in UTC too: otherwise
// created_at > now() - '1 hour' would be hours out.
func (db *DB) timingOf(s statement, tables []Table) timing {
	words, texts, star := map[string]bool{}, map[string]bool{}, false
	for i, t := range s.tokens {
		words[t.text] = words[t.text] || t.isName()
		texts[t.text] = texts[t.text] || t.kind == quotedText || s.sql[t.start] == '"'
		star = star || s.isStar(i) || t.is("table")
	}
	reads := func(t *Table, kind clock) bool {
		return slices.ContainsFunc(t.Columns, func(c Column) bool {
			return c.clock == kind && (star || words[strings.ToLower(c.Name)])
		})
	}
	m := timing{session: db.Zone()}
	readsUTC := false
	for _, use := range s.tableUses() {
		for _, t := range use.among(tables) {
			readsUTC = readsUTC || reads(t, utcClock)
			if reads(t, zoneClock) {
				m.instants = append(m.instants, reading{use, t})
			}
		}
	}
	asksNow := texts["now"] || slices.ContainsFunc(nowWords, func(word string) bool { return words[word] })
	m.touches = readsUTC || len(m.instants) > 0 || asksNow || texts["localtime"]

	converts := texts["localtime"] || texts["utc"] || texts["+00:00"]
	shifts := !converts && texts[offsetModifier(db.Zone())]
	m.unconverted = readsUTC && !converts && !shifts
	if (m.unconverted || shifts) && len(m.instants) == 0 {
		m.session = time.UTC
	}
	return m
}

// offsetModifier is how SQLite's users shift a time into a zone by hand, as in
// '+9 hours'. Where the offset changes during the year, no such shift is right.
func offsetModifier(zone *time.Location) string {
	now := time.Now().In(zone)
	_, offset := now.Zone()
	if _, later := now.AddDate(0, 6, 0).Zone(); later != offset || offset == 0 {
		return "\x00"
	}
	return fmt.Sprintf("%+g hours", float64(offset)/3600)
}

// notes says which zone the statement's times are in, if it has any.
func (m timing) notes(ctx context.Context, zone *time.Location) []string {
	switch {
	case m.unconverted:
		return []string{notice.TimesInUTC.Text(ctx, zone.String())}
	case m.touches:
		return []string{notice.TimesInZone.Text(ctx, zone.String())}
	}
	return nil
}

// A zoneless engine cannot always put its session in a zone, and makes up for
// that in the statement.
type zoneless interface {
	// inZone returns the SQL that reads a column in the zone, or "" if it is read so anyway.
	inZone(c Column, zone *time.Location) string
	// zoneEdits makes the statement's functions use the zones that they should.
	zoneEdits(s statement, session *time.Location) []edit
}

// rewrite returns the statement that runs: hidden columns are left out of the
// narrowed tables, and times are in the session's zone.
func (db *DB) rewrite(s statement, narrowed []reading, m timing, edits ...edit) edited {
	convert := func(Column) string { return "" }
	if e, ok := db.engine.(zoneless); ok {
		edits = append(edits, e.zoneEdits(s, m.session)...)
		convert = func(c Column) string { return e.inZone(c, m.session) }
	}
	readings := slices.Clone(narrowed)
	for _, r := range m.instants {
		listed := slices.ContainsFunc(readings, func(other reading) bool { return other.use == r.use })
		lags := slices.ContainsFunc(r.table.Columns, func(c Column) bool { return convert(c) != "" })
		if lags && !listed && !r.use.afterIn && !s.declares(r.use.table) {
			readings = append(readings, r)
		}
	}
	for _, r := range readings {
		edits = append(edits, r.subquery(s, func(c Column) string {
			if local := convert(c); local != "" {
				return local + " AS " + db.dialect.quote(c.Name)
			}
			return db.dialect.quote(c.Name)
		}))
	}
	return s.apply(edits)
}
