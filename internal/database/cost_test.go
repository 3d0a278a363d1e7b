package database_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
)

const (
	gb       = 1e9
	sumQuery = "SELECT sum(total) FROM orders"
)

// eachBilled runs a test on the engines whose estimates a test can set.
func eachBilled(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	for _, name := range []string{"bigquery", "snowflake"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, engines[name](t))
		})
	}
}

func (f *fixture) costs(bytes int64) {
	f.Estimate.Store(bytes)
	f.Scans.Store(bytes)
}

func wantRefusal(t *testing.T, err error, want database.ScanError) {
	t.Helper()
	if got, ok := errors.AsType[*database.ScanError](err); !ok || *got != want {
		t.Errorf("error = %v, want %+v", err, want)
	}
}

func TestAQueryOverTheLimitRunsOnlyByLeave(t *testing.T) {
	eachBilled(t, func(t *testing.T, f *fixture) {
		db := open(t, database.Config{URL: f.reader, Hide: []string{"customers.salary"}})
		limit := map[string]int64{"bigquery": 10 * gb, "snowflake": 100 * gb}[f.engine]
		f.costs(400 * gb)
		over := database.ScanError{Estimate: 400 * gb, Limit: limit}
		_, err := db.Query(t.Context(), sumQuery)
		wantRefusal(t, err, over)
		wantText(t, err.Error(), "400 GB", "partition")
		wantRefusal(t, db.Weigh(t.Context(), sumQuery, nil), over)
		_, err = db.Stream(t.Context(), sumQuery, nil, 10, db.Timeout(), func([]string, []any) error { return nil })
		wantRefusal(t, err, over)
		_, err = db.Query(database.AllowScan(t.Context(), "SELECT 1", 400*gb), sumQuery)
		wantRefusal(t, err, over)
		_, err = db.Query(database.AllowScan(t.Context(), sumQuery, 200*gb), sumQuery)
		wantRefusal(t, err, over)
		if ran := f.Ran(); len(ran) > 0 {
			t.Errorf("the server ran %q", ran)
		}
		result, err := db.Query(database.AllowScan(t.Context(), sumQuery, 400*gb), sumQuery)
		if err != nil || asJSON(result.Rows) != "[[742]]" || result.Scanned != 400*gb {
			t.Errorf("by leave: %+v, %v", result, err)
		}
	})
}

func TestQueriesSideBySideShareTheDaysLimit(t *testing.T) {
	eachBilled(t, func(t *testing.T, f *fixture) {
		db := f.open(t, database.Config{MaxScanBytesPerDay: 10 * gb})
		f.costs(3 * gb)
		for range 5 {
			must(t, db.Weigh(t.Context(), sumQuery, nil))
		}
		var queries sync.WaitGroup
		for range 6 {
			queries.Go(func() { _, _ = db.Query(t.Context(), sumQuery) })
		}
		queries.Wait()
		if len(f.Ran()) != 3 {
			t.Errorf("%d queries of 3 GB ran within 10 GB", len(f.Ran()))
		}
		_, err := db.Query(t.Context(), sumQuery)
		wantRefusal(t, err, database.ScanError{Estimate: 3 * gb, Limit: gb, Daily: true})
		f.costs(gb)
		wantRows(t, db, sumQuery, "[[742]]")
	})
}

func TestBigQueryIsChargedWhatItScansAndStoppedAtTheLimit(t *testing.T) {
	t.Parallel()
	f := newBigQuery(t)
	db := f.open(t, database.Config{MaxScanBytes: 5 * gb, MaxScanBytesPerDay: 7 * gb})
	f.Estimate.Store(5 * gb) // as for a clustered table, most of which is then skipped
	f.Scans.Store(gb)
	for range 3 {
		if result, err := db.Query(t.Context(), sumQuery); err != nil || result.Scanned != gb {
			t.Fatalf("%+v, %v", result, err)
		}
	}
	f.Estimate.Store(0) // as for a table with row-level security
	f.Scans.Store(50 * gb)
	_, err := db.Query(t.Context(), sumQuery)
	wantRefusal(t, err, database.ScanError{Limit: 4 * gb, Daily: true})
}

func TestBigQueryRunsOnlyWhatItsDryRunCallsASelect(t *testing.T) {
	t.Parallel()
	f := newBigQuery(t)
	db := f.open(t, database.Config{})
	f.Answer("/jobs", `{"statistics": {"query": {"statementType": "SCRIPT"}}}`)
	wantError(t, db, sumQuery, "read")
	wantNone(t, "the requests", f.Seen(), "jobTimeoutMs")
}

func TestTrinoIsLimitedByItsStatistics(t *testing.T) {
	t.Parallel()
	f := newTrino(t)
	tpch := fmt.Sprintf("trino://reader@%s/tpch/sf1", f.Host)
	db := f.open(t, database.Config{URL: tpch, MaxScanBytes: 1e6, Include: []string{"nation", "lineitem"}})
	_, err := db.Query(t.Context(), "SELECT sum(quantity) FROM lineitem")
	if over, ok := errors.AsType[*database.ScanError](err); !ok || over.Estimate < 6e6 {
		t.Errorf("error = %v, want an estimate for six million rows", err)
	}
	wantRows(t, db, "SELECT count(DISTINCT name) FROM nation", "[[25]]")
}

func TestNothingIsScannedUnasked(t *testing.T) {
	eachBilled(t, func(t *testing.T, f *fixture) {
		f.exec(t, "CREATE VIEW cities AS SELECT city FROM customers")
		db := open(t, database.Config{URL: f.reader, Hide: []string{"customers.salary"}})
		must(t, db.Check(t.Context()))
		text := schemaOf(t, db).Describe()
		found, err := db.FindValues(t.Context(), "customers", "city", "york")
		if f.engine == "bigquery" { // its previews are free
			wantText(t, text, "'Ada'")
			wantText(t, fmt.Sprint(found, err), "[York New York] <nil>")
			_, err = db.FindValues(t.Context(), "cities", "city", "york")
		}
		_, unasked := db.Query(database.Unasked(t.Context()), sumQuery)
		if !errors.Is(err, database.ErrBilled) || !errors.Is(unasked, database.ErrBilled) || len(f.Ran()) > 0 {
			t.Errorf("errors %v and %v; the server ran %q", err, unasked, f.Ran())
		}
	})
}
