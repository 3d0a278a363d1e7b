package database_test

import (
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
	"github.com/switchboard/switchboard/internal/text/tokens"
)

const largeQuestion = "What was the weekly amount of partner refunds in Canada?"

func TestTheFirstQuestionDoesNotWaitForALargeCatalog(t *testing.T) {
	t.Parallel()
	catalog, now, later := dbtest.NewLargeCatalog(t), make(chan struct{}), make(chan struct{})
	close(now)
	catalog.Held = func(table string) <-chan struct{} {
		if strings.HasPrefix(table, "hiring_ticket_raw") {
			return later
		}
		return now
	}
	db := open(t, database.Config{URL: catalog.URL, Timeout: 5 * time.Minute})
	schema, err := db.Schema(database.About(t.Context(), largeQuestion, "main.sales_order_raw_us"))
	must(t, err)
	_, picked, whole := schema.Pick(largeQuestion, 8000, tokens.Count)
	if whole || picked[0] != "partner_refund_weekly_canada" || schema.Pending() != 10_000-len(schema.Tables) {
		t.Errorf("picked %q of %d tables, with %d pending", picked, len(schema.Tables), schema.Pending())
	}
	wantText(t, schema.Describe("sales_order_raw_us"), "CREATE TABLE")
	result, err := db.Query(t.Context(), "SELECT count(*) FROM partner_refund_weekly_canada")
	must(t, err)
	wantText(t, asJSON(result), "[[742]]", "still being read")

	close(later)
	await(t, "the catalog is whole", func() bool { return len(schemaOf(t, db).Tables) == 10_000 })
	if result, err := db.Query(t.Context(), "SELECT 1"); err != nil || result.Notes != nil {
		t.Errorf("afterwards: %+v, %v", result, err)
	}
}

// BenchmarkPickAmong10000Tables is what a question spends on its tables, once the catalog is read.
func BenchmarkPickAmong10000Tables(b *testing.B) {
	db, err := database.Open(database.Config{URL: dbtest.NewLargeCatalog(b).URL})
	must(b, err)
	defer db.Close()
	pick := func() (tables int) {
		schema, err := db.Schema(database.About(b.Context(), largeQuestion))
		must(b, err)
		schema.Pick(largeQuestion, 8000, tokens.Count)
		return len(schema.Tables)
	}
	began := time.Now()
	pick()
	first := time.Since(began)
	for pick() < 10_000 {
		time.Sleep(100 * time.Millisecond)
	}
	for b.Loop() {
		pick()
	}
	b.ReportMetric(float64(first.Milliseconds()), "ms-at-first")
}
