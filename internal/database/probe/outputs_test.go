package probe_test

import (
	"slices"
	"testing"

	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func TestOutputsTraceEachColumn(t *testing.T) {
	t.Parallel()
	_, schema, defs := bikeshare.Open(t, bikeshare.Create(t, "sqlite"))
	var (
		none, typed  = probe.Output{}, probe.Output{Typed: true}
		cents, euros = probe.Output{Table: "rides", Column: "fare", Factor: 1}, probe.Output{Table: "rides", Column: "fare", Factor: 0.01}
		gross        = probe.Output{Table: "invoices", Column: "gross", Factor: 1}
		fee          = probe.Output{Table: "plans", Column: "monthly_fee", Factor: 1}
	)
	for sql, want := range map[string][]probe.Output{
		"SELECT SUM(fare), ROUND(AVG(r.FARE) / 100.0, 2), 0.01 * MAX(`fare`), COUNT(fare) FROM rides r":  {cents, euros, euros, none},
		"SELECT SUM(fare) / 100.0 / COUNT(*), SUM(fare) / NULLIF(COUNT(*), 0) FROM rides":                {euros, cents},
		"SELECT SUM(fare) / COUNT(DISTINCT rider_id), SUM(fare) * 1.0 / MAX(fare) FROM rides":            {cents, none},
		"SELECT SUM(CASE WHEN voided THEN 0 ELSE fare END), SUM(CASE WHEN voided THEN 1 END) FROM rides": {cents, none},
		"WITH d(x) AS (SELECT CAST(fare AS REAL) / 100 FROM rides) SELECT * FROM (SELECT SUM(x) FROM d)": {euros},
		"SELECT gross - COALESCE(rebate, 0), gross + rider_id FROM invoices":                             {gross, none},
		"SELECT docks * monthly_fee FROM plans, stations LIMIT 1, 2":                                     {fee},
		"SELECT (SELECT SUM(fare) FROM rides) user, 1234, date('now') FROM plans":                        {cents, typed, none},
		"WITH v(n) AS (VALUES (12), (30)) SELECT SUM(n), COUNT(*) FROM v":                                {typed, typed},
		"SELECT SUM(n) / 2 FROM (SELECT 5 AS n UNION ALL SELECT 7)":                                      {typed},
		"SELECT fare FROM rides UNION ALL SELECT fare / 100.0 FROM rides":                                {none},
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3) SELECT i FROM n":        {none},
		"PRAGMA table_info(rides)": nil,
	} {
		if got := probe.Outputs(schema, defs, sql); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", sql, got, want)
		}
	}
}
