package think_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/think"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

// thinking plays a model whose second approach is its best.
func thinking(scores, padding string) func(modelsim.Request) modelsim.Response {
	return func(r modelsim.Request) modelsim.Response {
		round := 1 + strings.Count(r.LastUser(), "best reasoning so far")
		switch {
		case r.Schema != nil:
			return modelsim.Response{Text: scores}
		case strings.Contains(r.System, "write the final answer"):
			return modelsim.Response{Text: "It is five cents."}
		case strings.Contains(r.LastUser(), "different method"):
			return modelsim.Response{Text: fmt.Sprint("good", round, padding)}
		}
		return modelsim.Response{Text: fmt.Sprint("poor", round, padding)}
	}
}

func ask(t *testing.T, script func(modelsim.Request) modelsim.Response) (agents.Answer, []modelsim.Request, error) {
	t.Helper()
	server := modelsim.New(script, modelsim.Window(4096))
	defer server.Close()
	m, err := model.New(model.Config{BaseURL: server.URL, Name: modelsim.Name, ContextTokens: 4096, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	e, err := think.New(think.Config{Model: m})
	if err != nil {
		t.Fatal(err)
	}
	ctx := agents.WithScope(t.Context(), agents.Scope{History: []agents.Turn{{Question: "A bat and a ball cost 1.10.", Answer: "Noted."}}})
	a, err := e.Ask(ctx, agents.Question{Text: "공은 얼마인가요?"})
	return a, server.Requests(), err
}

func TestExtendsTheBestWithinItsBudget(t *testing.T) {
	for _, padding := range []string{"", strings.Repeat(" and so on", 3000)} {
		a, requests, err := ask(t, thinking(`{"scores":[2,9,4]}`, padding))
		if err != nil || a.Text != "It is five cents." || len(requests) != 9 || !strings.Contains(fmt.Sprint(a.Notes), "9 of a budget of 9") {
			t.Fatalf("got %+v, %v after %d calls", a, err, len(requests))
		}
		if last := requests[8].LastUser(); !strings.Contains(last, "good1") || !strings.Contains(last, "good2") || strings.Contains(last, "poor") {
			t.Errorf("the answer was written from %.300q, want the best of each round only", last)
		}
		for i, r := range requests {
			if r.Refused != "" || !strings.Contains(r.Messages[0].Text, "bat and a ball") || !strings.Contains(r.LastUser(), "공은") {
				t.Errorf("call %d lacks the history or the question, or was refused: %q", i, r.Refused)
			}
		}
	}
}

func TestMalformedScores(t *testing.T) {
	for _, scores := range []string{"the second", `{"scores":[]}`, `{"scores":[1,2,3,9]}`, `{"scores":["high"]}`} {
		a, _, err := ask(t, thinking(scores, ""))
		if err != nil || a.Text == "" || !strings.Contains(fmt.Sprint(a.Notes), "could not be scored") {
			t.Errorf("with the scores %s: %+v, %v", scores, a, err)
		}
	}
}

func TestFailedCalls(t *testing.T) {
	refusing := func(word string) func(modelsim.Request) modelsim.Response {
		return func(r modelsim.Request) modelsim.Response {
			if strings.Contains(r.LastUser(), word) {
				return modelsim.Response{Status: http.StatusForbidden, Text: "no"}
			}
			return thinking(`{"scores":[1,2]}`, "")(r)
		}
	}
	for word, want := range map[string]string{"counterexample": "explored: 4", "Your approach": "explored: 0"} {
		if a, _, err := ask(t, refusing(word)); err != nil || !strings.Contains(fmt.Sprint(a.Notes), want) {
			t.Errorf("refusing %q: %+v, %v; want %s", word, a, err, want)
		}
	}
	if a, _, err := ask(t, refusing("")); err == nil {
		t.Errorf("with no model at all the answer is %+v", a)
	}
}
