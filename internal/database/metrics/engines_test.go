package metrics_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func bikeDefinitions(t *testing.T) *definitions.Set {
	set, more := bikeshare.Definitions(t), parse(`
		metrics.rebates = { table = "invoices", sql = "SUM(rebate)" }
		metrics.mean_bill = { table = "invoices", sql = "AVG(gross)" }
		metrics.joiners = { table = "riders", sql = "COUNT(*)" }
		metrics.tinkering = { table = "repairs", sql = "SUM(minutes)" }
		dimensions.town.sql = "riders.town"
		dimensions.model.sql = "rides.bike"
		dimensions.offer.sql = "rides.promo"
		dimensions.size.sql = "stations.docks"
		dimensions.area.sql = "COALESCE(districts.title, 'none')"`)
	set.Metrics, set.Dimensions = append(set.Metrics, more.Metrics...), more.Dimensions
	set.Metrics = append(set.Metrics, &definitions.Metric{Name: "net", Formula: "takings + billed - rebates"})
	return set
}

// The wanted rows come from hand-written SQL on SQLite.
func TestEveryEngine(t *testing.T) {
	const (
		finished = ` FROM rides JOIN riders USING (rider_id) LEFT JOIN stations USING (station_id) LEFT JOIN districts d USING (district_id)
			WHERE NOT voided AND outcome < 3 AND kind <> 'staff' `
		began = "began_ms / 1000, 'unixepoch'"
	)
	list := func(names ...string) []string { return names }
	cases := map[string]metrics.Request{
		"SELECT SUM(fare) / 100.0, AVG(fare) / 100" + finished: {Metrics: list("takings", "mean_fare")},
		"SELECT NULL, 0": {Metrics: list("takings", "finished_rides"), Periods: during("2030-01-01", "2030-12-31")},
		"SELECT IFNULL(d.title, 'none'), COUNT(*)" + finished + "GROUP BY 1": {Metrics: list("finished_rides"), By: list("area")},
		"SELECT docks, COUNT(*)" + finished + "GROUP BY 1 ORDER BY 2, 1 LIMIT 2": {
			Metrics: list("finished_rides"), By: list("size"), Order: "asc", Limit: 2},
		"SELECT COUNT(*)" + finished + "AND docks > 15":                     {Metrics: list("finished_rides"), Where: where("size", ">", "15")},
		"SELECT COUNT(*)" + finished + "AND docks = 12":                     {Metrics: list("finished_rides"), Where: where("size", "=", "12")},
		"SELECT COUNT(*)" + finished + "AND lower(bike) = 'e-bike'":         {Metrics: list("finished_rides"), Where: where("model", "=", "E-BIKE")},
		"SELECT COUNT(*)" + finished + "AND promo IS NOT 'LOYAL'":           {Metrics: list("finished_rides"), Where: where("offer", "!=", "loyal")},
		"SELECT COUNT(*)" + finished + "AND d.title = '강남'":                 {Metrics: list("finished_rides"), Where: where("area", "contains", "강")},
		"SELECT COUNT(*) FROM riders WHERE kind <> 'staff' AND town ISNULL": {Metrics: list("joiners"), Where: where("town", "is null")},
		"SELECT strftime('%Y-%m', " + began + "), COUNT(*)" + finished + "AND date(" + began + ") BETWEEN '2024-02-10' AND '2024-04-30' GROUP BY 1": {
			Metrics: list("finished_rides"), By: list("month"), Periods: during("2024-02-10", "2024-04-30")},
		"SELECT date(done_on, '-' || ((strftime('%w', done_on) + 6) % 7) || ' days'), SUM(minutes) FROM repairs GROUP BY 1": {
			Metrics: list("tinkering"), By: list("week")},
		"SELECT '2024', '2024-Q3', done_on, SUM(minutes) FROM repairs WHERE done_on BETWEEN '2024-07-01' AND '2024-07-03' GROUP BY 3": {
			Metrics: list("tinkering"), By: list("year", "quarter", "day"), Periods: during("2024-07-01", "2024-07-03")},
		"SELECT substr(issued_at, 1, 7), AVG(gross) / 100 FROM invoices WHERE substr(issued_at, 6, 2) IN ('01', '03') GROUP BY 1": {
			Metrics: list("mean_bill"), Periods: slices.Concat(during("2024-01-01", "2024-01-31"), during("2024-03-01", "2024-03-31"))},
		`SELECT town, SUM(cents) / 100.0 FROM (SELECT town, fare AS cents` + finished + `UNION ALL
			SELECT town, gross * (state <> 'draft') - IFNULL(rebate, 0) FROM invoices JOIN riders USING (rider_id) WHERE kind <> 'staff')
			GROUP BY 1`: {Metrics: list("net"), By: list("town")},
	}
	reference := open(t, bikeshare.Create(t, "sqlite"), nil)
	for _, engine := range bikeshare.Engines {
		t.Run(engine, func(t *testing.T) {
			if engine == "clickhouse" {
				t.Skip("that server is too old for two joins in a statement; chdb stands for ClickHouse")
			}
			cfg := bikeshare.Create(t, engine)
			cfg.URL = strings.Replace(cfg.URL, "//default@", "//reader@", 1) // chdb takes no settings, and its reader is sent none
			w := open(t, cfg, bikeDefinitions(t))
			if err := w.Check(t.Context()); err != nil || w.misfits != nil {
				t.Fatal(err, w.misfits)
			}
			for sql, r := range cases {
				w.expect(t, r, reference.rows(t, sql))
			}

			// With approvers nothing is looked up, and values still match in any case.
			guarded := open(t, cfg, bikeDefinitions(t))
			guarded.db.RequireApproval()
			guarded.expect(t, metrics.Request{Metrics: list("joiners"), Where: where("town", "=", "ZÜRICH")},
				reference.rows(t, "SELECT COUNT(*) FROM riders WHERE kind <> 'staff' AND town = 'Zürich'"))

			// Summer time begins there on 10 March.
			cfg.Zone = must(time.LoadLocation("America/Los_Angeles"))
			zoned := open(t, cfg, bikeDefinitions(t))
			for metric, sql := range map[string]string{
				"finished_rides": "SELECT began_ms / 1000, 1" + finished,
				"billed":         "SELECT unixepoch(issued_at), gross / 100.0 FROM invoices WHERE state <> 'draft'",
			} {
				r := metrics.Request{Metrics: list(metric), By: list("day"), Periods: during("2024-03-01", "2024-03-20")}
				zoned.expect(t, r, byLocalDay(reference.rows(t, sql), cfg.Zone, "2024-03-01", "2024-03-20"))
			}
		})
	}
}

// byLocalDay sums rows of a Unix time and an amount.
func byLocalDay(rows [][]any, zone *time.Location, first, last string) (sums [][]any) {
	days := map[string]float64{}
	for _, row := range rows {
		day := time.Unix(must(row[0].(json.Number).Int64()), 0).In(zone).Format(time.DateOnly)
		if first <= day && day <= last {
			days[day] += must(row[1].(json.Number).Float64())
		}
	}
	for day, sum := range days {
		sums = append(sums, []any{day, sum})
	}
	return sums
}
