package e2e_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func TestEvalScoresOnePlainCallAsTheFloor(t *testing.T) {
	w := evalWorld(t)
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		if subject(r) == "revenue" && strings.Contains(r.LastUser(), "That failed") {
			return modelsim.Response{Text: `{"sql": "` + sumQuery + `"}`}, true
		}
		return modelsim.Response{Text: `{"sql": "SELECT sum(amount) FROM orders"}`}, true
	})
	w.write("sets/sql.jsonl", goldLine("revenue", sumQuery, "")+goldLine("costs", sumQuery, ""))
	if r := w.evaluate(2, 1, "--floor", "sets/sql.jsonl"); r.Errors != 1 {
		t.Errorf("report = %#v", r)
	}
	asked := w.server.Requests()
	if len(asked) != 4 || asked[0].Tools != nil || !strings.Contains(asked[0].System, "CREATE TABLE orders") {
		t.Errorf("%d calls, want two tries at each question; the first was %s", len(asked), asked[0].Body)
	}
}
