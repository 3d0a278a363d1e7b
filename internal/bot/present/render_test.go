package present_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/present"
)

func TestRender(t *testing.T) {
	query := func(truncated bool, rows ...[]any) agents.Query {
		return agents.Query{Database: "shop", SQL: "SELECT n", Columns: []string{"n"}, Rows: rows, Truncated: truncated}
	}
	ran := func(queries ...agents.Query) agents.Evidence { return agents.Evidence{Queries: queries} }
	const sql, header = "\n\n```sql\nSELECT n\n```", "| n |\n| --- |\n"
	for name, tc := range map[string]struct {
		evidence  agents.Evidence
		want, csv string
	}{
		"one row": {ran(query(false, []any{json.Number("12345.60")})), header + "| 12345.60 |\n\n1 row from shop:" + sql, ""},
		"no rows": {ran(query(false)), "No rows in shop matched:" + sql, ""},
		"a query that ran twice": {
			ran(query(false, []any{"old"}), query(false, []any{nil})), header + "| NULL |\n\n1 row from shop:" + sql, ""},
		"a partial result": {
			ran(query(true, []any{"a|b"}, []any{true})),
			header + "| a\\|b |\n| true |\n\n2 rows from shop (partial: the result reached a limit, and there are more):" + sql, ""},
		"more rows than fit": {
			ran(query(false, slices.Repeat([][]any{{"=1"}}, 11)...)),
			header + strings.Repeat("| =1 |\n", 10) + "\n11 rows from shop, shown in short here and attached as result.csv:" + sql,
			"\uFEFFn\n" + strings.Repeat("'=1\n", 11)},
		"warnings first and notes last": {
			agents.Evidence{
				Notes:    []string{"[a](b)"},
				Sources:  []agents.Source{{Title: "Leave"}, {Title: "Wiki", URL: "https://example.org/a (b)"}},
				Warnings: []agents.Warning{{Text: "In doubt."}},
			},
			"> ⚠️ In doubt.\n\n**Sources**\n1. Leave\n2. [Wiki](https://example.org/a%20%28b%29)\n\n> \\[a\\](b)", ""},
	} {
		reply := present.Render(t.Context(), agents.Answer{Text: "Yes.", Evidence: tc.evidence})
		if want := "Yes.\n\n" + tc.want; reply.Text != want {
			t.Errorf("%s: text =\n%s\nwant\n%s", name, reply.Text, want)
		}
		attached := ""
		for _, f := range reply.Files {
			attached += string(f.Data)
		}
		if attached != tc.csv {
			t.Errorf("%s: attached %q, want %q", name, attached, tc.csv)
		}
	}
}

func TestTheRowsOfAWithdrawnQueryAreNotShown(t *testing.T) {
	first := agents.Query{SQL: "SELECT 1", Columns: []string{"n"}, Rows: agents.Rows{{"wrong"}}, Doubts: &agents.Doubts{Withdrawn: true}}
	second := agents.Query{SQL: "SELECT 2", Columns: []string{"n"}, Rows: agents.Rows{{"right"}}}
	text := present.Render(t.Context(), agents.Answer{Evidence: agents.Evidence{Queries: []agents.Query{first, second}}}).Text
	if strings.Contains(text, "wrong") || !strings.Contains(text, "right") || !strings.Contains(text, "written again") {
		t.Error(text)
	}
}
