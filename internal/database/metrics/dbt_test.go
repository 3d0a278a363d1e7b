package metrics_test

import (
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
)

// cinema loads the dbt project's seeds into SQLite.
func cinema(t *testing.T) database.Config {
	path := filepath.Join(t.TempDir(), "cinema.sqlite")
	db := must(sql.Open("sqlite3", path+"?_sync=off"))
	defer db.Close()
	for _, seed := range must(filepath.Glob("testdata/dbt/seeds/*.csv")) {
		rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(seed))))).ReadAll())
		table := strings.TrimSuffix(filepath.Base(seed), ".csv")
		must(db.ExecContext(t.Context(), "CREATE TABLE "+table+" ("+strings.Join(rows[0], " NUMERIC, ")+" NUMERIC)"))
		for _, row := range rows[1:] {
			values := strings.ReplaceAll("'"+strings.Join(row, "', '")+"'", "''", "NULL")
			must(db.ExecContext(t.Context(), "INSERT INTO "+table+" VALUES ("+values+")"))
		}
	}
	return database.Config{URL: path}
}

// The expected rows are MetricFlow's own, as testdata/dbt/record.py took them. It has none where it refused.
func TestAgreesWithMetricFlow(t *testing.T) {
	set := must(definitions.LoadAll("", "testdata/dbt/target"))
	w := open(t, cinema(t), set)
	if err := w.Check(t.Context()); err != nil {
		t.Error(err)
	}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/dbt/metricflow.jsonl")))) {
		var want struct {
			Metrics, By, Period []string
			Rows                [][]any
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		r := metrics.Request{Metrics: want.Metrics, By: want.By}
		if len(want.Period) > 0 {
			r.Periods = during(want.Period[0], want.Period[1])
		}
		if want.Rows != nil {
			w.expect(t, r, want.Rows)
		} else if q, err := w.Compile(t.Context(), r); err == nil {
			t.Errorf("%v by %v should be refused, but is:\n%s", r.Metrics, r.By, q.SQL)
		}
	}
	w.expect(t, metrics.Request{Metrics: []string{"child_share"}}, w.rows(t, "SELECT AVG(kind = 'child') FROM tickets"))
	if got := slices.Sorted(maps.Keys(set.Unsupported)); !slices.Equal(got, []string{"middle_price", "seat_growth", "seats_so_far"}) {
		t.Errorf("unsupported: %v", set.Unsupported)
	}
}

func TestFileAddsToDBT(t *testing.T) {
	path := filepath.Join(t.TempDir(), "more.toml")
	text := "[tables.tickets.columns.kind]\nunit = 'age'\n[tables.tickets]\nalways = 'price > 10'\n[metrics.pairs]\nformula = 'seats / 2'"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	w := open(t, cinema(t), must(definitions.LoadAll(path, "testdata/dbt/target")))
	w.expect(t, metrics.Request{Metrics: []string{"pairs"}}, w.rows(t, "SELECT COUNT(*) / 2.0 FROM tickets WHERE price > 10"))
	kind := w.Column("tickets", "kind")
	if kind.Unit != "age" || kind.Description != "Who the seat is for" || !slices.Contains(kind.Values, "senior") {
		t.Errorf("tickets.kind = %+v", kind)
	}
	if slices.ContainsFunc(w.MetricNames(), func(name string) bool { return strings.Contains(name, "__") }) {
		t.Errorf("a helper is offered: %v", w.MetricNames())
	}
}
