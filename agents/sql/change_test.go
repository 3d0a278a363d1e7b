package sql_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
)

func TestLikeIsComparedWithLike(t *testing.T) {
	cfg := kiosk(t)
	cfg.Databases[0].Definitions.Metric("takings").Synonyms = []string{"수입"}
	r := start(t, cfg)
	const februaries = "2025-02; 2026-02"
	for text, want := range map[string]string{
		"Why did takings drop in February compared with last year?":           februaries,
		"Why did takings drop last month compared with last year?":            februaries,
		"Why were takings in February lower than last year?":                  februaries,
		"Why were takings down on last year in February?":                     februaries,
		"작년 대비 2월 수입이 왜 줄었어?":                                                 februaries,
		"2월 수입이 작년에 비해 왜 줄었어?":                                                februaries,
		"Why were takings lower than February last year?":                     februaries,
		"Takings in February vs last year":                                    februaries,
		"Why are takings lower than last year?":                               "2025-01-01 to 2025-03-08; 2026-01-01 to 2026-03-08",
		"Takings vs last year":                                                "2025-01-01 to 2025-03-08; 2026-01-01 to 2026-03-08",
		"작년 대비 수입":                                                            "2025-01-01 to 2025-03-08; 2026-01-01 to 2026-03-08",
		"Why did takings drop from January to February?":                      "2026-01; 2026-02",
		"Why did takings drop between January and February?":                  "2026-01; 2026-02",
		"수입이 1월에서 2월로 왜 줄었어?":                                                 "2026-01; 2026-02",
		"Why did takings rise from December to February 2026?":                "2025-12; 2026-02",
		"Why did takings rise from last year to this year?":                   "2025-01-01 to 2025-03-08; 2026-01-01 to 2026-03-08",
		"Why did takings rise from January through February?":                 "2025-11-01 to 2025-12-31; 2026-01-01 to 2026-02-28",
		"수입이 1월에서 2월까지 왜 늘었어?":                                                "2025-11-01 to 2025-12-31; 2026-01-01 to 2026-02-28",
		"Why did takings drop from February 1 to February 10?":                "2026-01-22 to 2026-01-31; 2026-02-01 to 2026-02-10",
		"Takings from January to February":                                    "2026-01-01 to 2026-02-28",
		"How much did takings drop from January to February?":                 "2026-01; 2026-02",
		"By how much have takings grown in February compared with last year?": februaries,
		"How much did takings change last month?":                             "2026-01; 2026-02",
		"수입이 1월에서 2월로 얼마나 줄었어?":                                               "2026-01; 2026-02",
		"Why did takings drop last year?":                                     "2024; 2025",
		"Why did takings drop in February compared with January?":             "2026-01; 2026-02",
	} {
		a := r.askHeld(t, text)
		notes := strings.Join(a.Notes, "\n")
		before, after, _ := strings.Cut(want, "; ")
		if !strings.Contains(notes, want) && !strings.Contains(notes, after+"; "+before) || len(a.Warnings) > 0 {
			t.Errorf("%s: %s, warned %v; want %s", text, notes, a.Warnings, want)
		}
	}
	for _, text := range []string{"Why did takings drop this month vs 2025?", "Takings in February 2026 vs 2025"} {
		has(t, fmt.Sprint(r.askHeld(t, text).Warnings), "differ much in length")
	}
	earlier := agents.Turn{Question: "Takings in February", Note: "SQL on kiosk: SELECT 1"}
	has(t, fmt.Sprint(r.askHeld(t, "And compared with last year?", earlier).Queries[0].SQL), "2025-02-01", "2026-02-01")
}

func TestAChangeByADimensionIsABreakdownOnlyWhenWhyIsAsked(t *testing.T) {
	r := start(t, kiosk(t), takings("by", []string{"desk"}), say("Done."))
	r.askHeld(t, "Why did takings drop by desk from January to February?")
	if n := len(r.Requests()); n > 0 {
		t.Fatalf("why took %d calls", n)
	}
	a := r.askHeld(t, "How much did takings drop by desk from January to February?")
	if len(a.Queries) != 1 {
		t.Errorf("how much ran %+v", a.Queries)
	}
	has(t, lastRows(a), "north", "North", "south")
}

func TestAModelsLastYearIsTheSameDays(t *testing.T) {
	r := start(t, kiosk(t), call("explain_change", "metric", "takings", "period", "February", "against", "last year"), say("Done."))
	a, err := r.Ask(t.Context(), agents.Question{Text: "What happened?", Time: time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)})
	must(t, err)
	has(t, fmt.Sprint(a.Notes), "2025-02; 2026-02")
}
