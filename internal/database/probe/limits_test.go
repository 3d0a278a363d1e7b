package probe_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func TestAFindingSaysHowMuchIsAtStake(t *testing.T) {
	t.Parallel()
	report := check(t, company(t, bikeshare.Create(t, "sqlite")), "", "SELECT COUNT(*) AS n FROM rides WHERE NOT voided AND bike = 'e-bike'")
	want := "rides.bike also holds 'E-Bike' (61 rows), 'ebike' (54 rows), which this query leaves out. Otherwise n would be 512, not 404."
	if len(report.Findings) != 1 || report.Findings[0].Text != want {
		t.Errorf("report = %+v", report)
	}
}

func TestALargeTableIsSearchedForSpellingsThatItsSampleLacks(t *testing.T) {
	t.Parallel()
	for _, engine := range bikeshare.Engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			r := company(t, bikeshare.Create(t, engine))
			sample := &profile.Column{Kind: profile.Text, Values: []profile.Value{{Text: "classic"}, {Text: "e-bike"}}}
			r.Profile = profile.Profile{"rides": {Rows: profile.SmallTable + 1, Columns: map[string]*profile.Column{"bike": sample}}}
			for condition, want := range map[string]string{
				"bike = 'classic'":               "",
				"bike LIKE 'class%'":             "",
				"bike = 'e-bike'":                "also holds 'E-Bike' (61 rows)",
				"bike IN ('classic', 'scooter')": "No row has 'scooter'",
			} {
				report := check(t, r, "", "SELECT COUNT(*) FROM rides WHERE "+condition)
				var got string
				for _, f := range report.Findings {
					if f.Kind == probe.Spelling {
						got += f.Text
					}
				}
				if !strings.Contains(got, want) || want == "" && got != "" || report.Unchecked != "" {
					t.Errorf("%s: want %q, got %+v", condition, want, report)
				}
			}
		})
	}
}

func TestWithApproversOnlyWhatNeedsNoDataIsChecked(t *testing.T) {
	t.Parallel()
	db, schema, defs := bikeshare.Open(t, bikeshare.Create(t, "sqlite"))
	db.RequireApproval()
	report := check(t, probe.Request{DB: db, Schema: schema, Definitions: defs}, "", "SELECT COUNT(*) FROM rides WHERE bike = 'e-bike'")
	if len(report.Findings) != 1 || report.Findings[0].Kind != probe.Definition || strings.Contains(report.Findings[0].Text, "Otherwise") {
		t.Errorf("findings = %+v", report.Findings)
	}
	if !strings.Contains(report.Unchecked, "approval") || !strings.Contains(report.Unchecked, "spellings") {
		t.Errorf("unchecked = %q", report.Unchecked)
	}
}

func TestWhatCouldNotBeCheckedIsSaid(t *testing.T) {
	t.Parallel()
	cfg := bikeshare.Create(t, "sqlite")
	cfg.Timeout = 2 * time.Second
	db, schema, defs := bikeshare.Open(t, cfg)
	for sql, want := range map[string]string{
		"SELECT SUM(a.minutes) FROM repairs a, repairs b, repairs c, repairs d": "no time to check this query for: rows counted twice",
		"SELECT COUNT(*) FROM repairs NOT INDEXED":                              "could not be analysed",
		"SELECT 1" + strings.Repeat(" + 1", 5000):                               "could not be analysed",
	} {
		report := probe.Start(t.Context(), probe.Request{DB: db, Schema: schema, Definitions: defs, SQL: sql}).Wait(database.Result{})
		if len(report.Findings) > 0 || !strings.Contains(report.Unchecked, want) {
			t.Errorf("%.80s: %+v", sql, report)
		}
	}
}

func FuzzOutputs(f *testing.F) {
	_, schema, defs := bikeshare.Open(f, bikeshare.Create(f, "sqlite"))
	for _, q := range labelledQueries("mysql") {
		f.Add(q.sql)
	}
	f.Add("SELECT 0X0!0 A,0 A FROM(SELECT)A")
	f.Fuzz(func(t *testing.T, sql string) {
		for _, o := range probe.Outputs(schema, defs, sql) {
			if o.Typed && o.Table != "" {
				t.Errorf("%q: %+v is both typed and stored", sql, o)
			}
		}
	})
}

// BenchmarkTenMillionRows times queries alone and with their checks, when only a sample has been profiled.
func BenchmarkTenMillionRows(b *testing.B) {
	path := filepath.Join(b.TempDir(), "large.sqlite")
	admin, err := sql.Open("sqlite3", path+"?_sync=off&_journal=off")
	if err != nil {
		b.Fatal(err)
	}
	defer admin.Close()
	_, err = admin.ExecContext(b.Context(), `CREATE TABLE rides (bike TEXT, fare INTEGER, voided INTEGER, began TEXT);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 10000000)
		INSERT INTO rides SELECT CASE WHEN i % 3 THEN 'classic' WHEN i % 7 THEN 'cargo' ELSE 'Cargo' END, i % 900, i % 40 = 0,
			datetime(1704067200 + i * 3, 'unixepoch') FROM n`)
	if err != nil {
		b.Fatal(err)
	}
	db, _ := database.Open(database.Config{URL: path})
	defer db.Close()
	schema, _ := db.Schema(b.Context())
	defs, _ := (&definitions.Set{Tables: []*definitions.Table{{Name: "rides", Always: "voided = 0"}}}).For(schema)
	keeper := profile.Keep(db, "")
	r := probe.Request{DB: db, Schema: schema, Definitions: defs, Profile: keeper.Profile(b.Context())}
	keeper.Close()
	const march = "SELECT SUM(fare) FROM rides WHERE began >= '2024-03-01' AND began < '2024-04-01' AND "
	for _, q := range []struct {
		name, sql string
		findings  int
	}{
		{"right", march + "voided = 0 AND bike = 'classic'", 0},
		{"one fault", march + "voided = 0 AND bike = 'cargo'", 1},
		{"two faults", march + "bike = 'cargo'", 2},
	} {
		b.Run(q.name+"/unchecked", func(b *testing.B) {
			for b.Loop() {
				if _, err := db.Query(b.Context(), q.sql); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(q.name+"/checked", func(b *testing.B) {
			for b.Loop() {
				if report := check(b, r, "", q.sql); len(report.Findings) != q.findings || report.Unchecked != "" {
					b.Errorf("%+v", report)
				}
			}
		})
	}
}
