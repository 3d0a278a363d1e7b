package figures_test

import (
	"encoding/json"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/figures"
)

func TestACalculationCountsOnlyOnSupportedOperands(t *testing.T) {
	rows := []agents.Query{{Columns: []string{"a", "b"}, Rows: agents.Rows{{json.Number("1520"), json.Number("980")}}}}
	for expression, counts := range map[string]bool{
		"round(1520 * 980 / 365, 1)": true, "1,520 * 980 / 1000": true, "1520 * 17%": true, "7777.7 * 2": true,
		"1250 * 980": false, "4081.1": false,
	} {
		e := agents.Evidence{Queries: rows, Calculations: []agents.Calculation{{Expression: "1520 * 5", Value: "7777.7"}, {Expression: expression, Value: "4081.1"}}}
		support := figures.SupportFor(agents.Scope{}, agents.Question{Text: "With 17% tax?"}, e)
		if got := len(figures.Unsupported("It is 4,081.1.", support)) == 0; got != counts {
			t.Errorf("%s counts as evidence = %t, want %t", expression, got, counts)
		}
	}
}
