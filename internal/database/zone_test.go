package database_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	must(t, err)
	return zone
}

// moments lie on both sides of midnight in Seoul, and in New York in winter and in summer.
var moments = []string{
	"2026-02-28 14:59:00", "2026-02-28 23:00:00", "2026-03-01 06:00:00", "2026-01-15 04:30:00", "2026-07-15 04:30:00",
	"2026-03-08 06:59:59", "2026-03-08 07:00:00", "2026-11-01 05:30:00", "2026-11-01 06:30:00",
}

// addMoments makes the table events. Its column placed has a zone where the engine has such a type, and noted has none.
func (f *fixture) addMoments(t *testing.T) {
	f.exec(t, map[string]string{
		"sqlite":     "CREATE TABLE events (id INT, noted TEXT, due DATETIME)",
		"postgres":   "CREATE TABLE events (id int, placed timestamptz, noted timestamp, due date)",
		"mysql":      "CREATE TABLE events (id int, placed timestamp NULL, noted datetime, due date)",
		"clickhouse": "CREATE TABLE events (id Int32, placed DateTime, due Date) ENGINE = Memory",
		"trino":      "CREATE TABLE events (id int, placed timestamp(3) with time zone, noted timestamp(3), due date)",
		"bigquery":   "CREATE TABLE events (id INT64, placed TIMESTAMP, noted DATETIME, due DATE)",
		"snowflake":  "CREATE TABLE events (id int, placed timestamp_tz, noted timestamp_ntz, due date)",
	}[f.engine])
	for i, at := range moments {
		f.exec(t, fmt.Sprintf(map[string]string{
			"sqlite":     "INSERT INTO events VALUES (%d, '%s', '2026-03-01')",
			"postgres":   "INSERT INTO events VALUES (%d, '%s+00', '%[2]s', '2026-03-01')",
			"mysql":      "INSERT INTO events VALUES (%d, CONVERT_TZ('%s', '+00:00', @@time_zone), '%[2]s', '2026-03-01')",
			"clickhouse": "INSERT INTO events SELECT %d, toDateTime('%s', 'UTC'), toDate('2026-03-01')",
			"trino":      "INSERT INTO events VALUES (%d, TIMESTAMP '%s UTC', TIMESTAMP '%[2]s', DATE '2026-03-01')",
			"bigquery":   "INSERT INTO events VALUES (%d, TIMESTAMP '%s+00', DATETIME '%[2]s', DATE '2026-03-01')",
			"snowflake":  "INSERT INTO events VALUES (%d, '%s+00:00', '%[2]s', '2026-03-01')",
		}[f.engine], i, at))
	}
}

func TestTimesAreReadInTheReportingZone(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		f.addMoments(t)
		day := map[string]string{"sqlite": "date(%s)", "postgres": "%s::date", "mysql": "DATE(%s)", "clickhouse": "toDate(%s)",
			"trino": "date(%s)", "bigquery": "DATE(%s)", "snowflake": "TO_DATE(%s)"}[f.engine]
		for _, name := range []string{"Asia/Seoul", "America/New_York", "UTC"} {
			zone := zoneNamed(t, name)
			db := f.open(t, database.Config{Zone: zone, Hide: []string{"customers.salary"}})
			var want [][]string
			for _, at := range moments {
				moment, err := time.Parse(time.DateTime, at)
				must(t, err)
				want = append(want, []string{moment.In(zone).Format(time.DateOnly), moment.In(zone).Format(time.DateTime)})
			}
			for _, c := range schemaOf(t, db).Tables[1].Columns {
				local := db.InZone(c, "e."+c.Name)
				if strings.EqualFold(c.Name, "id") || strings.EqualFold(c.Name, "due") {
					if local != "e."+c.Name {
						t.Errorf("%s would be converted: %s", c.Name, local)
					}
					continue
				}
				result, err := db.Query(t.Context(), "SELECT "+fmt.Sprintf(day, local)+", "+local+" FROM events AS e ORDER BY id")
				must(t, err)
				for i, row := range result.Rows {
					if f.engine == "bigquery" && c.Name == "placed" { // the emulator ignores the session's zone
						wantText(t, f.Seen(), `{"key":"time_zone","value":"`+name+`"}`)
						row[0] = want[i][0]
					}
					row[1] = fmt.Sprintf("%.19s", row[1]) // PostgreSQL adds the offset
				}
				if got := asJSON(result.Rows); got != asJSON(want) {
					t.Errorf("%s in %s:\n got %s\nwant %s", local, name, got, asJSON(want))
				}
				wantText(t, asJSON(result.Notes), "are in "+name)
				wantNone(t, "the names of the columns", asJSON(result.Columns), "ELT(", "utc_to_zone")
			}
		}
	})
}

func TestADayBeginsInTheReportingZone(t *testing.T) {
	queries := map[string][]string{
		"sqlite": {"date(noted, 'localtime') = '2026-03-01'", "date(unixepoch(noted), 'unixepoch', 'localtime', 'start of month') = '2026-03-01' AND id < 3",
			"noted >= datetime('2026-03-01 00:00', 'utc') AND noted < datetime('2026-03-01', '+1 day', 'utc')",
			"noted >= datetime('2026-03-01', 'utc') AND id < 3", "date(noted, '+9 hours') = '2026-03-01'"},
		"postgres": {"placed::date = '2026-03-01'", "placed >= '2026-03-01' AND placed < '2026-03-02'"},
		"mysql": {"DATE(placed) = '2026-03-01'", "placed >= '2026-03-01' AND placed < '2026-03-02'",
			"noted >= CONVERT_TZ('2026-03-01', 'Asia/Seoul', 'UTC') AND id < 3"},
		"trino": {"date(placed) = DATE '2026-03-01'", "placed >= '2026-03-01' AND placed < '2026-03-02'", "due IN ('2026-03-01', '2026-03-02') AND id < 2",
			"date(placed) BETWEEN '2026-03-01' AND '2026-03-01'", "'2026-03-01' <= placed AND '2026-03-02' > CAST(placed AS date)",
			"noted BETWEEN '2026-02-28T23:00:00' AND '2026-03-01 06:00'"},
		"bigquery":   {"DATE(placed, 'Asia/Seoul') = '2026-03-01'"},
		"snowflake":  {"TO_DATE(placed) = '2026-03-01'", "placed >= '2026-03-01' AND placed < '2026-03-02'"},
		"clickhouse": {"toDate(placed) = '2026-03-01'", "placed >= toDateTime('2026-03-01 00:00:00') AND id < 3"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		f.addMoments(t)
		db := f.open(t, database.Config{Zone: zoneNamed(t, "Asia/Seoul")})
		for _, condition := range queries[f.engine] {
			wantRows(t, db, "SELECT count(*) FROM events WHERE "+condition, "[[2]]")
		}
	})
}

func TestTodayIsInTheReportingZone(t *testing.T) {
	queries := map[string][]string{
		"sqlite":   {"date('now')", "date('now', 'localtime')", "date()", "CURRENT_DATE", "strftime('%Y-%m-%d', 'now')", "date(strftime('%s', 'now'), 'unixepoch', 'localtime')"},
		"postgres": {"current_date"}, "mysql": {"CURDATE()"}, "clickhouse": {"today()", "toDate(now())"}, "trino": {"current_date"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		if f.emulated() {
			t.Skip("the emulators ignore the session's zone")
		}
		// These two never share a date, so one of them differs from UTC.
		for _, name := range []string{"Pacific/Tongatapu", "Pacific/Pago_Pago"} {
			zone := zoneNamed(t, name)
			db := f.open(t, database.Config{Zone: zone})
			for _, today := range queries[f.engine] {
				before := time.Now().In(zone).Format(time.DateOnly)
				result, err := db.Query(t.Context(), "SELECT "+today)
				must(t, err)
				if got := result.Rows[0][0]; got != before && got != time.Now().In(zone).Format(time.DateOnly) {
					t.Errorf("%s in %s = %v, want %s", today, name, got, before)
				}
				if f.engine == "sqlite" && result.Columns[0] != today {
					t.Errorf("the column %s is named %s", today, result.Columns[0])
				}
			}
		}
	})
}

func TestAnUnconvertedQueryKeepsOneClockAndSaysSo(t *testing.T) {
	recent := map[string][3]string{
		"sqlite":   {"datetime", "datetime('now')", "datetime('now', '-1 hour')"},
		"postgres": {"timestamp", "now() AT TIME ZONE 'UTC'", "now() - interval '1 hour'"},
		"mysql":    {"datetime", "UTC_TIMESTAMP()", "NOW() - INTERVAL 1 HOUR"},
		"trino":    {"timestamp(3)", "CAST(now() AT TIME ZONE 'UTC' AS timestamp(3))", "now() - INTERVAL '1' HOUR"},
	}
	eachEngine(t, func(t *testing.T, f *fixture) {
		parts, ok := recent[f.engine]
		if !ok {
			t.Skip("every time has a zone, or every session is in UTC")
		}
		f.exec(t, "CREATE TABLE visits (seen "+parts[0]+")", "INSERT INTO visits VALUES ("+parts[1]+")")
		db := f.open(t, database.Config{Zone: zoneNamed(t, "Asia/Seoul")})
		result, err := db.Query(t.Context(), "SELECT count(*) FROM visits WHERE seen > "+parts[2])
		must(t, err)
		wantText(t, asJSON(result), "[[1]]", "in UTC, not in Asia/Seoul")
		if result, _ := db.Query(t.Context(), "SELECT count(*) FROM visits"); strings.Contains(asJSON(result.Notes), "UTC") {
			t.Errorf("a query without times has the notes %q", result.Notes)
		}
	})
}

func TestTheModelIsToldOfTheZoneOnlyWhenItMatters(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		advice := func(cfg database.Config) string {
			db := f.open(t, cfg)
			return db.ZoneAdvice(schemaOf(t, db))
		}
		seoul := zoneNamed(t, "Asia/Seoul")
		if got := advice(database.Config{Zone: seoul}); got != "" {
			t.Errorf("without a column of times: %s", got)
		}
		f.addMoments(t)
		if got := advice(database.Config{}); got != "" {
			t.Errorf("in UTC: %s", got)
		}
		wantText(t, advice(database.Config{Zone: seoul}), "Asia/Seoul", map[string]string{
			"sqlite": "datetime(noted, 'localtime')", "postgres": "noted AT TIME ZONE 'UTC'", "mysql": "CONVERT_TZ(noted", "clickhouse": "toDate(placed)",
			"trino": "with_timezone(noted, 'UTC')", "bigquery": "TIMESTAMP(noted, 'UTC')", "snowflake": "'Asia/Seoul', NOTED)",
		}[f.engine])
		wantText(t, advice(database.Config{Zone: seoul, StoredTimes: "local"}), "already in Asia/Seoul")
	})
}

func TestASpreadsheetsTimesAreTakenAsWritten(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log.csv")
	must(t, os.WriteFile(path, []byte("seen,n\n2026-03-01 08:00,1\n2026-03-01 15:30,2\n"), 0o600))
	for stored, converts := range map[string]bool{"": false, "utc": true} {
		db := open(t, database.Config{URL: path, Zone: zoneNamed(t, "Asia/Seoul"), StoredTimes: stored})
		if advice := db.ZoneAdvice(schemaOf(t, db)); strings.Contains(advice, "localtime") != converts {
			t.Errorf("stored_times = %q: the advice is %q", stored, advice)
		}
	}
}
