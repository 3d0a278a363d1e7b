package database

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A clock says what the time of day in a column means.
type clock int

const (
	noClock   clock = iota // it has none, or nothing is known of its zone
	zoneClock              // a query reads it in the reporting zone
	utcClock               // it is stored without a zone and is UTC, so a query must convert it
)

// clockOf tells a column's clock from its type or, in SQLite, from its sampled values.
func (db *DB) clockOf(c Column) clock {
	kind := strings.ToLower(c.Type)
	if db.dialect.isInstant != nil && db.dialect.isInstant(kind) {
		return zoneClock
	}
	hasTime := (strings.HasPrefix(kind, "datetime") || strings.HasPrefix(kind, "timestamp")) && !strings.HasSuffix(kind, "]")
	local := db.cfg.StoredTimes == "local"
	unknown := db.cfg.StoredTimes == "" && db.isSpreadsheet()
	if db.dialect == sqliteDialect && len(c.values) > 0 {
		parts := dateAndTime().FindStringSubmatch(c.values[0])
		hasTime = parts != nil
		if hasTime && parts[1] != "" { // SQLite turns a time with an offset into UTC
			local, unknown = false, false
		}
	}
	// Converting a date that is kept as midnight would move it to the day before.
	midnights := len(c.values) > 1 && !slices.ContainsFunc(c.values, func(v string) bool { return !strings.Contains(v, "00:00:00") })
	switch {
	case !hasTime || midnights || unknown:
		return noClock
	case local || isUTC(db.Zone()):
		return zoneClock
	}
	return utcClock
}

var dateAndTime = lazy.Regexp(`^\d{4}-\d\d-\d\d[ T]\d\d:[\d:.]+ ?(Z|[+-]\d\d:\d\d)?$`)

func isUTC(zone *time.Location) bool { return zone.String() == "UTC" || zone.String() == "Etc/UTC" }

// named returns zone under a name that servers know, which Go's "Local" is not.
func named(zone *time.Location) *time.Location {
	if zone != time.Local {
		return zone
	}
	name, set := os.LookupEnv("TZ")
	if !set {
		link, _ := os.Readlink("/etc/localtime") // without it, Go also takes UTC
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	if loaded, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
		return loaded
	}
	return time.UTC
}

// InZone returns the SQL for the local time, in the reporting zone, of expr,
// which names the schema's column c. That is expr itself unless c holds times
// that are stored without a zone and are UTC.
func (db *DB) InZone(c Column, expr string) string {
	if c.clock != utcClock {
		return expr
	}
	return strings.NewReplacer("TIME_IN_UTC", expr, "ZONE_NAME", db.Literal(db.Zone().String())).Replace(db.dialect.fromUTC)
}

// ZoneAdvice tells a model, in one line, the reporting zone and how to bucket
// by it. It is empty if the zone is UTC or no column has a time of day.
func (db *DB) ZoneAdvice(s *Schema) string {
	if isUTC(db.Zone()) {
		return ""
	}
	var inUTC []string
	inZone := ""
	for _, t := range s.Tables {
		for _, c := range t.Columns {
			name := db.Ident(c.Name)
			if !plainName.MatchString(c.Name) { // the line stands outside the delimiters that mark untrusted text
				name = "such_a_column"
			}
			if c.clock == utcClock && !slices.Contains(inUTC, name) {
				inUTC = append(inUTC, name)
			} else if c.clock == zoneClock && inZone == "" {
				inZone = name
			}
		}
	}
	if len(inUTC) == 0 && inZone == "" {
		return ""
	}
	if len(inUTC) == 0 {
		return fmt.Sprintf("Times are already in %s: the day of one is %s.", db.Zone(), fmt.Sprintf(db.dialect.day, inZone))
	}
	subject := strings.Join(inUTC, ", ")
	if len(inUTC) > 4 {
		subject = "Times without a zone"
	}
	local := db.InZone(Column{clock: utcClock}, inUTC[0])
	return fmt.Sprintf("%s: stored in UTC. Filter and group by %s time: %s.", subject, db.Zone(), local)
}
