package agents_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestArgumentsOfANearTypeAreAccepted(t *testing.T) {
	type order struct {
		ID    string   `json:"id"`
		Count int      `json:"count,omitempty"`
		Rush  bool     `json:"rush,omitempty"`
		Items []string `json:"items,omitempty"`
	}
	echo := agents.NewTool("order", "Orders.", func(_ context.Context, _ agents.Work, o order) (agents.Result, error) {
		return agents.Result{Text: fmt.Sprint(o)}, nil
	})
	for arguments, want := range map[string]string{
		`{"id": 12345678901234567890, "count": " 5", "rush": "true", "items": "tea"}`: "{12345678901234567890 5 true [tea]}",
		`{"id": ["a"], "count": null, "items": "[\"tea\", 2]", "extra": 1}`:           "{a 0 false [tea 2]}",
		`"{\"id\": \"a\"}"`:            "{a 0 false []}",
		`{"id": "a", "count": "many"}`: "do not fit",
		`{"id": "a", "count": 1.5}`:    "do not fit",
		`{"id": ["a", "b"]}`:           "do not fit",
		`{"id": null}`:                 "do not fit",
	} {
		sim := modelsim.New(thenEcho(modelsim.Response{Calls: []model.ToolCall{modelsim.Call("order", arguments)}}))
		answer, err := ask(t.Context(), t, sim, 8000, agents.Config{Tools: []agents.Tool{echo}})
		if err != nil || !strings.Contains(answer.Text, want) {
			t.Errorf("%s: %q, %v; want %q", arguments, answer.Text, err, want)
		}
	}
}
