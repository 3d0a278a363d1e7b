package figures_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

// Each answer is written as it should come back, with its marks.
var marked = []struct {
	name, sql, rows, answer string
	truncated               bool
}{
	{name: "no rows", rows: `[]`, answer: "We sold 1,200(?) units for $3.5M(?), or 12%(?)."},
	{name: "a limit is no count", rows: `[["a"],["b"],["c"]]`, truncated: true, answer: "There are 3(?). I show the first 3, so at least 3."},
	{name: "no total of a part", rows: `[[40],[17]]`, truncated: true, answer: "They add up to 57(?)."},
	{name: "a filter", sql: "SELECT count(*) FROM t WHERE total > 500", rows: `[[4]]`, answer: "4 are over $500. We made $500(?)."},
	{name: "an interval", sql: "SELECT count(*) FROM t WHERE d < date(e, '+90 days')", rows: `[[4]]`, answer: "4 came within 90 days."},
	{name: "magnitude", rows: `[[742]]`, answer: "742, not 742 million(?) or 742만(?)."},
	{name: "scaled in SQL", sql: "SELECT sum(x) / 1000000.0 FROM t", rows: `[[7.4]]`, answer: "7.4 million"},
	{name: "rounding", rows: `[[123.456]]`, answer: "123, 123.5, 123.46, about 120; not 120(?), 124(?) or 123.4(?)."},
	{name: "a date in a cell", rows: `[["2026-03-17"]]`, answer: "On March 17 we had 17(?) orders."},
	{name: "code", rows: `[]`, answer: "`LIMIT 5` and\n```sql\nSELECT 77\n```\ngive `88(?)`."},
	{name: "counts like years", rows: `[[412,98765.4]]`, answer: "We got 1950(?) orders last month. There were 2031(?) signups."},
	{name: "years", rows: `[[412]]`, answer: "In 2025 signups hit 412. 2024 was slow, 2023 sales too, and March 3, 2022 refunds."},
	{name: "counts like dates", rows: `[[412,98765.4]]`, answer: "In March 17(?) customers churned. Over the last quarter 31(?) orders were late."},
	{name: "dates", rows: `[[412]]`, answer: "On March 17 customers paid 412. In quarter 3 orders fell. May 5 was slow."},
	{name: "here are", rows: `[["a"],["b"]]`, truncated: true, answer: "Here are the 57(?) customers who churned. Here are 2 of them."},
	{name: "untagged fences", rows: `[[412]]`, answer: "```\n2026-03-01 | 412\n2026-03-02 | 977(?)\n```\nfrom\n```\nSELECT 77\n```\nand 55(?)"},
	{name: "multiples", rows: `[[9600],[4000]]`, answer: "It is 2.4x the other, not 3.4(?)x. We sold 2.4(?) crates."},
	{name: "other units", rows: `[[135]]`, answer: "2 hours 15 minutes, or 2.25 hours; not 3 hours 51(?) minutes, nor 2.25(?) crates."},
	{name: "odds", rows: `[[0.248]]`, answer: "1 in 4 orders, not 1(?) in 6(?)."},
	{name: "cents unsaid", rows: `[[184500]]`, answer: "$1,845(?)"},
	{name: "cents", sql: "SELECT sum(price_cents) FROM t", rows: `[[184500]]`, answer: "$1,845"},
	{name: "lists", rows: `[[4],[5],[6]]`, answer: "4,5,6 and 4,5,9(?)"},
}

func TestUnsupportedFiguresAreMarked(t *testing.T) {
	for _, c := range marked {
		t.Run(c.name, func(t *testing.T) {
			queries := result(t, c.rows)
			queries[0].SQL, queries[0].Truncated = c.sql, c.truncated
			text := strings.ReplaceAll(c.answer, "(?)", "")
			if got := figures.Mark(text, figures.Unsupported(text, figures.Support{Queries: queries})); got != c.answer {
				t.Errorf("got  %q\nwant %q", got, c.answer)
			}
		})
	}
}

func TestOnlyPeopleAndCheckedAnswersGiveSupport(t *testing.T) {
	scope := agents.Scope{Summary: "made 11", History: []agents.Turn{{Question: "is it 22?", Answer: "33", Checked: true}, {Answer: "44"}}}
	q := agents.Question{Text: "a model wrote 55", Original: "a person wrote 66", Context: "an earlier step said 77 and 88(?)"}
	a := agents.Answer{Text: "11, 22, 33, 44, 55, 66, 77, 88(?), 99", Evidence: agents.Evidence{Facts: []string{"99"}}}
	figures.Flag(t.Context(), &a, figures.Unsupported(a.Text, figures.SupportFor(scope, q, a.Evidence)))
	if want := "11(?), 22, 33, 44(?), 55(?), 66, 77, 88(?), 99"; a.Text != want || !a.Unchecked || len(a.Warnings) != 1 || a.Warnings[0].Kind != "figure" {
		t.Errorf("got %+v, want %q, unchecked and with a warning", a, want)
	}
}

func FuzzUnsupported(f *testing.F) {
	for _, c := range marked {
		f.Add(c.answer)
	}
	f.Add("1억 2천만 3,4.5 .5e3 1'000 ₹1,23,456 3,5 Mio. 1.2.3")
	data, err := os.ReadFile("testdata/results/tuned.txt")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(choice.ReplaceAllString(string(data), "$1")) {
		if answer, ok := strings.CutPrefix(line, "> "); ok {
			f.Add(strings.ReplaceAll(answer, `\n`, "\n"))
		}
	}
	f.Add("{{loads[Rotterdam] / sum(loads)}} {{")
	queries := []agents.Query{
		query(f, `depot,loads,lane_id ¦ [["Rotterdam",1840,7],["Antwerp",1325,19],["A_\u0130",null,2]]`),
		query(f, `month,income:USD:0.01,q2 ¦ [["2026-06",5120000,1],["2026-07",5513100,0]]`),
	}
	f.Fuzz(func(t *testing.T, text string) {
		support := figures.Support{Texts: []string{text[len(text)/2:]}, Queries: queries}
		text, support.Calculations = figures.Fill(text, "", queries)
		figures.AsksFor(text, 1)
		found := figures.Unsupported(text, support)
		end := 0
		for _, figure := range found {
			if figure.Start < end || figure.Text != text[figure.Start:figure.End] || figure.Text == "" {
				t.Fatalf("in %q: bad figure %+v", text, figure)
			}
			end = figure.End
		}
		if got := figures.Mark(text, found); utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("Mark cut a character: %q", got)
		}
	})
}

func BenchmarkUnsupported(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		text := strings.Repeat("On Dec 3 we sold 1,234 units (12.5%). ", n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				figures.Unsupported(text, figures.Support{Texts: []string{text}})
			}
		})
	}
}
