package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// Many a MySQL server has no time zone tables. It refuses a zone's name for a
// session, and CONVERT_TZ gives NULL. There the session takes the zone's
// present offset, and statements carry the zone's history with them.

// setZone puts a session in the zone, as nearly as the server can.
func (m *mysqlEngine) setZone(ctx context.Context, conn *sql.Conn, zone *time.Location) error {
	if !isUTC(zone) {
		_, err := conn.ExecContext(ctx, "SET time_zone = "+mysqlDialect.literal(zone.String()))
		const unknownZone = 1298
		if refusal, ok := errors.AsType[*mysql.MySQLError](err); !ok || refusal.Number != unknownZone {
			m.knowsZones.Store(err == nil)
			return err
		}
		m.knowsZones.Store(false)
	}
	_, err := conn.ExecContext(ctx, "SET time_zone = "+offsetLiteral(time.Now().In(zone)))
	return err
}

func offsetLiteral(t time.Time) string { return t.Format("'-07:00'") }

// inZone leaves a column alone, and so its index usable, if the zone's offset
// has stood since 2000.
func (m *mysqlEngine) inZone(c Column, zone *time.Location) string {
	since, until := time.Now().In(zone).ZoneBounds()
	steady := since.Year() < 2000 && (until.IsZero() || until.Year() > 2037)
	if m.knowsZones.Load() || steady || !mysqlDialect.isInstant(strings.ToLower(c.Type)) {
		return ""
	}
	name := mysqlDialect.quote(c.Name)
	return fmt.Sprintf("CONVERT_TZ(%s, @@time_zone, %s)", name, offsetAt(zone, "CONVERT_TZ("+name+", @@time_zone, '+00:00')", false))
}

// zoneEdits replaces the names of zones in calls of CONVERT_TZ.
func (m *mysqlEngine) zoneEdits(s statement, _ *time.Location) (edits []edit) {
	if m.knowsZones.Load() {
		return nil
	}
	for i, t := range s.tokens {
		if !t.is("convert_tz") || !s.at(i+1).is("(") {
			continue
		}
		args := s.arguments(i + 1)
		if len(args) != 4 || args[1] == args[0]+1 || args[2] == args[1]+1 {
			continue
		}
		value, from := s.written(args[0], args[1]-1), s.written(args[1], args[2]-1)
		if zone := s.zoneAt(args[1]); zone != nil {
			from = offsetAt(zone, value, true)
			edits = append(edits, s.replace(args[1], args[1]+1, from))
		}
		if zone := s.zoneAt(args[2]); zone != nil {
			edits = append(edits, s.replace(args[2], args[2]+1, offsetAt(zone, "CONVERT_TZ("+value+", "+from+", '+00:00')", false)))
		}
	}
	return edits
}

// zoneAt returns the zone that the string at token i names, or nil.
func (s statement) zoneAt(i int) *time.Location {
	if s.at(i).kind != quotedText {
		return nil
	}
	zone, err := time.LoadLocation(strings.Trim(s.written(i, i+1), `'"`))
	if err != nil {
		return nil
	}
	return zone
}

// offsetAt returns the SQL for the zone's offset at a time, which is in UTC or
// else local. It covers the years that CONVERT_TZ does on every server.
func offsetAt(zone *time.Location, value string, local bool) string {
	const secondsBefore1970 = 62_167_219_200 // as TO_SECONDS counts
	at := time.Unix(0, 0).In(zone)
	offsets, changes := []string{offsetLiteral(at)}, []string(nil)
	for {
		_, before := at.Zone()
		_, next := at.ZoneBounds()
		if next.IsZero() || next.Year() > 2037 || !next.After(at) {
			break
		}
		at = next
		seconds := at.Unix() + secondsBefore1970
		if local {
			seconds += int64(before)
		}
		if _, after := at.Zone(); after != before {
			offsets, changes = append(offsets, offsetLiteral(at)), append(changes, strconv.FormatInt(seconds, 10))
		}
	}
	if len(changes) == 0 {
		return offsets[0]
	}
	return fmt.Sprintf("ELT(INTERVAL(TO_SECONDS(%s), %s) + 1, %s)", value, strings.Join(changes, ","), strings.Join(offsets, ","))
}
