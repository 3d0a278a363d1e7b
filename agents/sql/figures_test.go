package sql_test

import (
	"slices"
	"testing"

	"github.com/switchboard/switchboard/agents"
)

func TestACitedCellIsPrinted(t *testing.T) {
	r := start(t, shop(t), query("SELECT count(*) AS n FROM orders WHERE city = 'Nowhere'"), say("{{n}} orders, then {{n + 1}}."))
	if a := r.ask(t, agents.Scope{}, "Orders?"); a.Text != "0 orders, then 1." || a.Unchecked {
		t.Errorf("answer = %+v", a)
	}
}

func TestTypedNumbersAreNoEvidence(t *testing.T) {
	r := start(t, shop(t), query("WITH t(n) AS (VALUES (276), (293)) SELECT sum(n) AS n FROM t"), say("It is 569."))
	a := r.ask(t, agents.Scope{}, "Orders?")
	if a.Text != "It is 569(?)." || !slices.ContainsFunc(a.Warnings, func(w agents.Warning) bool { return w.Kind == "figure" }) {
		t.Errorf("answer = %+v", a)
	}
}

func TestOnlyALimitThatNobodyAskedForIsPartial(t *testing.T) {
	for question, partial := range map[string]bool{"Top 3 cities?": false, "Which cities?": true} {
		r := start(t, shop(t), query("SELECT city FROM orders ORDER BY 1 LIMIT 3"), say("See the rows."))
		if a := r.ask(t, agents.Scope{}, question); a.Queries[0].Truncated != partial {
			t.Errorf("%s: partial = %t", question, !partial)
		}
	}
}
