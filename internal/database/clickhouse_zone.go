package database

import (
	"fmt"
	"strings"
	"time"
)

// A read-only ClickHouse account may not set session_timezone, old servers lack
// it, and a column with a zone of its own ignores it. So the statement says
// the zone wherever the server would take its own.

func (c *clickhouseEngine) inZone(column Column, zone *time.Location) string {
	name := clickhouseDialect.literal(zone.String())
	hasOwn := strings.Contains(column.Type, "'")
	already := strings.Contains(column.Type, name) || !hasOwn && c.runsIn(zone)
	if already || !clickhouseDialect.isInstant(strings.ToLower(column.Type)) {
		return ""
	}
	return fmt.Sprintf("toTimeZone(%s, %s)", clickhouseDialect.quote(column.Name), name)
}

// runsIn reports whether the account's sessions were last seen in the zone.
func (c *clickhouseEngine) runsIn(zone *time.Location) bool {
	own, _ := c.zone.Load().(string)
	return own == zone.String() || isUTC(zone) && (own == "" || own == "Etc/UTC")
}

func (c *clickhouseEngine) zoneEdits(s statement, zone *time.Location) (edits []edit) {
	if c.runsIn(zone) {
		return nil
	}
	name := clickhouseDialect.literal(zone.String())
	now := "toTimeZone(now(), " + name + ")"
	clocks := map[string]string{
		"now": now, "current_timestamp": now,
		"today": "toDate(" + now + ")", "current_date": "toDate(" + now + ")", "yesterday": "(toDate(" + now + ") - 1)",
	}
	for i, t := range s.tokens {
		if t.kind != word || !s.at(i+1).is("(") {
			continue
		}
		args := s.arguments(i + 1)
		switch {
		case clocks[t.text] != "" && s.at(i+2).is(")"):
			edits = append(edits, s.replace(i, i+3, clocks[t.text]))
		case t.is("todatetime", "parsedatetimebesteffort") && len(args) == 2, t.is("todatetime64") && len(args) == 3:
			end := s.tokens[args[len(args)-1]-1].start
			edits = append(edits, edit{end, end, ", " + name})
		}
	}
	return edits
}
