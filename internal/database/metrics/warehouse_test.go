package metrics_test

import (
	"testing"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func TestOnlyTheMetricItselfIsBilled(t *testing.T) {
	reference := open(t, bikeshare.Create(t, "sqlite"), nil)
	for _, engine := range []string{"bigquery", "snowflake"} {
		t.Run(engine, func(t *testing.T) {
			cfg, server := bikeshare.Warehouse(t, engine)
			set := bikeDefinitions(t)
			if engine == "snowflake" { // with no preview, nothing else tells
				set.Table("rides").Columns["began_ms"] = &definitions.Column{Unit: "milliseconds"}
			}
			w := open(t, cfg, set)
			if err := w.Check(t.Context()); err != nil {
				t.Error(err)
			}
			w.expect(t, metrics.Request{Metrics: []string{"joiners"}, Where: where("town", "=", "ZÜRICH")},
				reference.rows(t, "SELECT COUNT(*) FROM riders WHERE kind <> 'staff' AND town = 'Zürich'"))
			if len(server.Ran()) != 1 {
				t.Errorf("the server ran %q", server.Ran())
			}
		})
	}
}

func TestAPartOfACatalogIsJudgedByItsColumns(t *testing.T) {
	cfg, _ := bikeshare.Warehouse(t, "bigquery")
	cfg.Include = []string{"rides"}
	for text, want := range map[string]bool{`tables.riders.key = "id"`: false, `tables.rides.columns.nothing.scale = 0.01`: true} {
		set := parse(text)
		if w := open(t, cfg, set); w.misfits == nil || metrics.Mistaken(w.db, set, w.misfits) != want {
			t.Errorf("%s: want mistaken = %v for %v", text, want, w.misfits)
		}
	}
}
