package general_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/general"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestASmallModelIsOfferedOnlyTheToolsThatAMessageCallsFor(t *testing.T) {
	for message, want := range map[string]string{
		"Write a short poem about tea.": "",
		"What is 17 times 23?":          "calculate",
		"매주 월요일에 가입자 수를 올려 줘":           "schedule",
		"Fix": "ask_user",
	} {
		server := modelsim.New(func(modelsim.Request) modelsim.Response { return modelsim.Response{Text: `{"answer": "Done."}`} })
		t.Cleanup(server.Close)
		m, err := model.New(model.Config{BaseURL: server.URL, Name: modelsim.Name, Tools: "schema"})
		if err != nil {
			t.Fatal(err)
		}
		e, err := general.New(general.Config{Model: m, Tools: []agents.Tool{agents.NewTool[struct{}]("schedule", "Schedules.", nil)}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := e.Ask(t.Context(), agents.Question{Text: message}); err != nil {
			t.Fatal(err)
		}
		for _, tool := range []string{"calculate", "schedule", "ask_user"} {
			if offered := strings.Contains(string(server.Requests()[0].Schema), tool); offered != (tool == want) {
				t.Errorf("%s: %s offered = %v", message, tool, offered)
			}
		}
	}
}
