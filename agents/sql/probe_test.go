package sql_test

import (
	"testing"

	"github.com/switchboard/switchboard/agents"
)

func TestAFindingStandsUntilItsQueryIsCorrected(t *testing.T) {
	wrong, right := sum+" WHERE city = 'busan'", sum+" WHERE city = 'Busan'"
	for next, warnings := range map[string]int{right: 0, "SELECT DISTINCT city FROM orders": 1} {
		r := start(t, shop(t), query(wrong), query(next), say("Done."))
		a := r.ask(t, agents.Scope{}, "Sales in busan?")
		if len(a.Warnings) != warnings || warnings > 0 && a.Warnings[0].Kind != "spelling" {
			t.Errorf("after %s: warnings = %v", next, a.Warnings)
		}
	}
}
