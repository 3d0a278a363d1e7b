package sql

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/change"
)

// explained returns the queries of a fall from 10 to 4, split by desk, where the whole scanned 100 bytes and the split 20.
func explained(t *testing.T) []agents.Query {
	c, err := change.Compare(nil, time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	result := agents.Result{Evidence: agents.Evidence{Queries: []agents.Query{{
		Columns: []string{"period", "takings"}, Meanings: make([]agents.Meaning, 2), ScannedBytes: 100,
		Rows: [][]any{{"2026-01", json.Number("10")}, {"2026-02", json.Number("4")}},
	}}}}
	split := database.Result{Columns: []string{"period", "desk", "takings"}, Scanned: 20, Rows: [][]any{
		{"2026-01", "north", json.Number("9")}, {"2026-01", nil, json.Number("1")}, {"2026-02", "north", json.Number("4")},
	}}
	breakdown{Comparison: c, dimensions: []string{"", "desk"}}.report(t.Context(), []run{{}, {Result: split}}, &result)
	return result.Queries
}

func TestABreakdownCountsEveryScan(t *testing.T) {
	var scanned int64
	for _, q := range explained(t) {
		scanned += q.ScannedBytes
	}
	if scanned != 120 {
		t.Errorf("scanned %d bytes, want 120", scanned)
	}
}

func TestARankingIsDrawnAsItsChanges(t *testing.T) {
	queries := explained(t)
	ranking := queries[len(queries)-1]
	if changes, _ := changesOf(ranking); fmt.Sprint(changes.Rows) != "[[desk: north -5] [desk: NULL -1]]" {
		t.Errorf("the chart's rows are %v", changes.Rows)
	}
	if drawn, err := new(expert).draw(t.Context(), drawing{}, ranking); err != nil || len(drawn.Notes) > 0 {
		t.Errorf("drawn with the notes %v and the error %v", drawn.Notes, err)
	}
}
