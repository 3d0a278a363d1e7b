package probe_test

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/probe"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

//go:embed testdata/queries.txt
var queries string

type labelled struct{ question, label, sql string }

func labelledQueries(engine string) (all []labelled) {
	day := map[string]string{
		"sqlite": "date($1 / 1000, 'unixepoch')", "postgres": "CAST(to_timestamp($1 / 1000) AS date)",
		"mysql": "DATE(FROM_UNIXTIME($1 / 1000))", "clickhouse": "toDate(toDateTime(intDiv($1, 1000)))",
		"trino": "date(from_unixtime($1 / 1000))", "bigquery": "DATE(TIMESTAMP_MILLIS($1))", "snowflake": "TO_DATE(TO_TIMESTAMP_NTZ($1, 3))",
	}[engine]
	var question string
	for line := range strings.Lines(queries) {
		head, sql, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch words := strings.Fields(head); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "?":
			question = strings.TrimSpace(line[1:])
		case len(words) == 1 || slices.Contains(words[1:], engine):
			all = append(all, labelled{question, words[0], regexp.MustCompile(`\bDAY\((\w+)\)`).ReplaceAllString(sql, day)})
		}
	}
	return all
}

// company returns a request about the bikeshare company that lacks only its query.
func company(t testing.TB, cfg database.Config) probe.Request {
	cfg.Timeout = 10 * time.Minute // a busy machine must not cut the probes short
	db, schema, defs := bikeshare.Open(t, cfg)
	keeper := profile.Keep(db, "")
	t.Cleanup(keeper.Close)
	r := probe.Request{DB: db, Schema: schema, Definitions: defs}
	for len(r.Profile) < len(schema.Tables) || !refined(r.Profile) {
		r.Profile = keeper.Profile(t.Context())
		time.Sleep(time.Millisecond)
	}
	return r
}

func refined(p profile.Profile) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(p)), func(t *profile.Table) bool { return !t.Refined })
}

func check(t testing.TB, r probe.Request, question, sql string) probe.Report {
	t.Helper()
	r.Question, r.SQL = question, sql
	c := probe.Start(t.Context(), r)
	defer c.Stop()
	result, err := r.DB.Query(database.Approved(t.Context(), sql), sql)
	if err != nil {
		t.Errorf("%s: %v", sql, err)
	}
	return c.Wait(result)
}

func TestWrongQueriesAreWarnedOfAndRightOnesAreNot(t *testing.T) {
	t.Parallel()
	for _, engine := range bikeshare.Engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			r := company(t, bikeshare.Create(t, engine))
			for _, q := range labelledQueries(bikeshare.Family(engine)) {
				if engine == "clickhouse" {
					if _, err := r.DB.Query(t.Context(), q.sql); err != nil || strings.Contains(q.sql, "JOIN") {
						continue // beyond so old a server
					}
				}
				report := check(t, r, q.question, q.sql)
				warned := slices.ContainsFunc(report.Findings, func(f probe.Finding) bool { return string(f.Kind) == q.label })
				other := slices.ContainsFunc(report.Findings, func(f probe.Finding) bool { return string(f.Kind) != q.label })
				if other || !warned && q.label != "right" || report.Unchecked != "" {
					t.Errorf("%s\n%s: %s\n%+v", q.question, q.label, q.sql, report)
				}
			}
		})
	}
}
