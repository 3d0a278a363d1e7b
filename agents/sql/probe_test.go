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
		if withdrawn := a.Queries[0].Doubts.Withdrawn; withdrawn != (warnings == 0) {
			t.Errorf("after %s: withdrawn = %v", next, withdrawn)
		}
		if len(a.Warnings) != warnings || warnings > 0 && a.Warnings[0].Kind != "spelling" {
			t.Errorf("after %s: warnings = %v", next, a.Warnings)
		}
	}
}

func TestAFollowUpKeepsTheNumberOfRowsThatWasAskedFor(t *testing.T) {
	for earlier, partial := range map[string]bool{"The two largest orders?": false, "The orders?": true} {
		r := start(t, shop(t), query("SELECT id FROM orders WHERE total > 100 ORDER BY total DESC LIMIT 2"), say("Done."))
		a := r.ask(t, agents.Scope{History: []agents.Turn{{Question: earlier, Answer: "Done."}}}, "And of those over 100?")
		if a.Queries[0].Truncated != partial {
			t.Errorf("after %q: partial = %v", earlier, !partial)
		}
	}
}
