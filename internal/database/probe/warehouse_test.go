package probe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func TestABilledTableIsCheckedWithoutAScan(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"bigquery", "snowflake"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			cfg, w := bikeshare.Warehouse(t, engine)
			db, schema, defs := bikeshare.Open(t, cfg)
			r := probe.Request{DB: db, Schema: schema, Definitions: defs}
			if profile.Possible(db, schema) {
				r = company(t, cfg)
			}
			r.Definitions.Table("invoices").Columns["state"] = &definitions.Column{Values: []string{"draft", "paid", "sent"}}
			cases := map[string]string{
				"SELECT COUNT(*) FROM invoices WHERE state = 'setled'":                        "'paid'",
				"SELECT COUNT(*) FROM rides":                                                  "voided",
				"SELECT SUM(gross) FROM invoices JOIN rides USING (rider_id) WHERE gross > 0": "billed, this query was not checked for",
			}
			if engine == "bigquery" { // from its preview
				cases["SELECT COUNT(*) FROM riders WHERE town = 'zürich'"] = "'Zürich'"
			}
			for sql, want := range cases {
				if report := fmt.Sprint(check(t, r, "", sql)); !strings.Contains(report, want) {
					t.Errorf("%s: %q is missing from %s", sql, want, report)
				}
			}
			if len(w.Ran()) != len(cases) {
				t.Errorf("the server ran %q", w.Ran())
			}
		})
	}
}
