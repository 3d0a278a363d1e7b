package figures_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

func cited(t *testing.T) []agents.Query {
	t.Helper()
	return []agents.Query{
		query(t, `COUNT(*),order_id,rate ¦ [[9007199254740993,48213,0.043712]]`),
		query(t, `depot,year,billed:USD:0.01,건수 ¦ [["Le Havre",2025,18961380,12],["Le Havre",2026,20000000,30],["Hi {{name}}",2026,-50,null]]`),
	}
}

func TestCitationsArePrintedAndSupported(t *testing.T) {
	for text, want := range map[string]string{
		"{{COUNT(*)}}":                                         "9,007,199,254,740,993",
		"Order {{ order_id }}":                                 "Order 48213",
		"{{rate}}, or {{rate*100}}%":                           "0.0437, or 4.37%",
		"${{billed[le havre, 2025]}}":                          "$189,613.80",
		"{{depot[#2]}}: {{건수[#2]}}건":                           "Le Havre: 30건",
		"${{billed[#2] - billed[#1]}} more":                    "$10,386.20 more",
		"${{billed[#1] / 100}}":                                "$189,613.80",
		"${{sum(billed[Le Havre])}}":                           "$389,613.80",
		"{{round(billed[2025] / sum(billed) * 100, 1)}}%":      "48.7%",
		"{{round(100 * billed[2025] / sum(\"billed\"), 1)}}%":  "48.7%",
		"```sql\nFROM {{ ref('loads') }}\n```":                 "```sql\nFROM {{ ref('loads') }}\n```",
		"The template is Hi {{name}}, and {this} is no figure": "The template is Hi {{name}}, and {this} is no figure",
	} {
		got, calculations := figures.Fill(text, "", cited(t))
		if got != want {
			t.Errorf("%s became %q, want %q", text, got, want)
		}
		if found := figures.Unsupported(got, figures.Support{Queries: cited(t), Calculations: calculations}); found != nil {
			t.Errorf("%s: %v is unsupported", text, found)
		}
	}
}

func TestACitationCannotVouchForAnInvention(t *testing.T) {
	for text, want := range map[string]string{
		"{{billed[Genoa]}}": "…(?)", "{{billed}}": "…(?)", "{{profit}}": "…(?)", "{{}}": "…(?)",
		"{{7731}}": "7,731(?)", "{{건수[#1] + 7731}}": "7,743(?)",
	} {
		got, calculations := figures.Fill(text, "", cited(t))
		a := agents.Answer{Text: got}
		figures.Flag(t.Context(), &a, figures.Unsupported(got, figures.Support{Queries: cited(t), Calculations: calculations}))
		if a.Text != want || len(a.Warnings) != 1 {
			t.Errorf("%s became %q with warnings %v, want %q and one", text, a.Text, a.Warnings, want)
		}
	}
}

func TestADraftOnlyGrowsAndShowsNoCitation(t *testing.T) {
	const text = "It was ${{billed[#1]}}, then ${{billed[#2]}}."
	last := ""
	for end := range len(text) + 1 {
		draft, _ := figures.Fill(text[:end], "", cited(t))
		if !strings.HasPrefix(draft, last) || strings.ContainsAny(draft, "{}[]") {
			t.Fatalf("after %q came %q", last, draft)
		}
		last = draft
	}
}

func TestAsksFor(t *testing.T) {
	for _, c := range []struct {
		question string
		rows     int
		want     bool
	}{
		{"Top 3 depots?", 3, true}, {"Top 3 depots?", 5, false}, {"top-10 days", 10, true},
		{"Which five drivers drove the most?", 5, true}, {"The 7 latest loads", 7, true}, {"Who is our best driver?", 1, true},
		{"가장 많이 팔린 상품 5개", 5, true}, {"상위 3개 지점", 3, true}, {"제일 바쁜 지점은?", 1, true},
		{"List the drivers", 10, false}, {"List the drivers", 1, false}, {"Loads in the last 3 days", 3, false},
		{"Loads in the last three months", 3, false}, {"Who drove last month?", 1, false},
		{"Drivers with at least 5 loads", 5, false}, {"Drivers with at least one load", 1, false}, {"Top 3 depots", 1, false},
	} {
		if got := figures.AsksFor(c.question, c.rows); got != c.want {
			t.Errorf("AsksFor(%q, %d) = %t", c.question, c.rows, got)
		}
	}
}

func TestStoredUnit(t *testing.T) {
	for column, want := range map[[2]string]string{
		{"price_cents"}: "cents", {"costMicros"}: "micros", {"total", "In US cents."}: "cents", {"total", "금액(센트 단위)"}: "센트",
		{"wait_seconds"}: "seconds", {"total", "Dollars and cents"}: "", {"fee", "Due in 30 days"}: "", {"tax", "Ten per cent"}: "",
		{"birth_month"}: "", {"cost_per_kg"}: "", {"centre"}: "",
	} {
		if got := figures.StoredUnit(column[0], column[1]); got != want {
			t.Errorf("StoredUnit(%q) = %q, want %q", column, got, want)
		}
	}
}
