package database

import (
	"errors"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// SQLite knows only UTC and the zone of the process. So a statement's 'now',
// 'localtime' and 'utc' are handed to functions of ours, and everything else
// stays with SQLite's own, which are far quicker.

const sqliteTime = "2006-01-02 15:04:05.000"

func (e *sqliteEngine) inZone(Column, *time.Location) string { return "" }

func (e *sqliteEngine) zoneEdits(s statement, session *time.Location) (edits []edit) {
	for i, t := range s.tokens {
		switch {
		case t.is("current_date", "current_time", "current_timestamp") && !isUTC(session) && !s.at(i-1).is(".", "as"):
			function := strings.Replace(strings.TrimPrefix(t.text, "current_"), "timestamp", "datetime", 1)
			edits = append(edits, s.replace(i, i+1, function+"(utc_to_zone('now'))"))
		case t.is("date", "time", "datetime", "julianday", "unixepoch", "strftime") && s.at(i+1).is("("):
			edits = append(edits, dateCallEdits(s, i, !isUTC(session))...)
		}
	}
	return edits
}

// dateCallEdits edits the call of a date function at token i.
func dateCallEdits(s statement, i int, localNow bool) (edits []edit) {
	args := s.arguments(i + 1)
	literal := func(n int) string { // the text of an argument that is one literal
		if n+1 < len(args) && args[n+1] == args[n]+2 && s.at(args[n]).kind != word {
			return s.at(args[n]).text
		}
		return ""
	}
	inSeconds := s.at(i).is("unixepoch") // which are the same everywhere
	if s.at(i).is("strftime") && len(args) > 2 {
		inSeconds, args = literal(0) == "%s", args[1:]
	} else if s.at(i).is("strftime") {
		return nil
	}
	if len(args) < 2 {
		return nil
	}
	localNow = localNow && !inSeconds
	value := s.tokens[args[0]].start
	if s.at(args[0]).is(")") && localNow {
		return []edit{{value, value, "utc_to_zone('now')"}}
	}
	localNow = localNow && literal(0) == "now"
	opening := ""
	if localNow {
		edits = append(edits, s.replace(args[0], args[0]+1, "utc_to_zone('now')"))
	}
	for n := 1; n+1 < len(args); n++ {
		function := map[string]string{"localtime": "utc_to_zone(", "utc": "zone_to_utc("}[literal(n)]
		if function == "" {
			continue
		}
		closing := ")"
		switch {
		case localNow && literal(n) == "localtime":
			function, closing = "", ""
		case n > 1: // SQLite applies the modifiers before this one
			function, closing = function+"datetime(", ", 'subsec'))"
		}
		opening = function + opening
		edits = append(edits, s.replace(args[n]-1, args[n]+1, closing))
	}
	if opening != "" {
		edits = append(edits, edit{value, value, opening})
	}
	return edits
}

// registerZone adds the functions that edited statements call. They give NULL
// for what is no time, and a plain date is not moved into the zone.
func registerZone(conn *sqlite3.SQLiteConn, zone *time.Location) error {
	converter := func(from, to *time.Location) func(any) any {
		return func(value any) any {
			if text, ok := value.(string); ok && len(text) == len(time.DateOnly) && from == time.UTC {
				return text
			}
			if t, ok := parseSQLiteTime(value, from); ok {
				return t.In(to).Format(sqliteTime)
			}
			return nil
		}
	}
	return errors.Join(
		conn.RegisterFunc("utc_to_zone", converter(time.UTC, zone), true),
		conn.RegisterFunc("zone_to_utc", converter(zone, time.UTC), true))
}

// parseSQLiteTime reads what SQLite's date functions do: ISO text, or a Julian day.
func parseSQLiteTime(value any, zone *time.Location) (time.Time, bool) {
	text, isText := value.(string)
	if !isText {
		const unixEpoch, lastDay = 2440587.5, 5373484
		day := asFloat(value)
		t := time.UnixMilli(int64((day-unixEpoch)*86_400_000 + 0.5)).UTC()
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
		return t, day >= 0 && day <= lastDay
	}
	if text == "now" {
		return time.Now(), true
	}
	text = strings.Replace(strings.TrimSpace(text), "T", " ", 1)
	for _, layout := range []string{
		time.DateTime, time.DateTime + "Z07:00", time.DateTime + " Z07:00", "2006-01-02 15:04", "2006-01-02 15:04Z07:00", time.DateOnly,
	} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
