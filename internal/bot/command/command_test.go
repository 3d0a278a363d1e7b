package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/model"
)

func TestParse(t *testing.T) {
	snapshot := &handler.Snapshot{Models: map[string]model.Model{"large": &model.Client{}}}
	const asks = "(a question)"
	for _, tc := range []struct {
		kind       adapters.Kind
		text, want string
	}{
		{"", " Reset! ", "reset"},
		{"", "/help", "help"},
		{"", "reset my password, how?", asks},
		{"", "How many orders?", asks},
		{"", "", asks},
		{"", "vote", asks},
		{"", "model large", "model large"},
		{"", "model default", "model default"},
		{"", "model trains", asks},
		{"", "Summarise week dense", "summarize week dense"},
		{"", "summarize notes.pdf", "summarize notes.pdf"},
		{"", "summarize the plot of Hamlet", asks},
		{"", "unschedule 12-2", "unschedule 12-2"},
		{"", "unschedule the Monday one", asks},
		{adapters.Slash, "model trains", "model trains"},
		{"", "요약 오늘", "summarize day"},
		{"", "초기화 방법을 알려 줘", asks},
		{adapters.Slash, "", "help"},
		{adapters.Slash, "사용량", "usage"},
		{adapters.Slash, "fly away", asks},
		{adapters.Slash, "vote 1:yes", asks},
		{adapters.Slash, "reset my password, how?", asks},
		{adapters.Slash, "model trains sold in May?", asks},
		{adapters.Slash, "summarize week in French", "summarize week in French"},
		{adapters.Slash, "summarize the plot of Hamlet", asks},
		{adapters.Click, "vote:1:yes", "vote 1:yes"},
		{adapters.Click, "pause:1:yes", ""},
	} {
		got := asks
		if call, ok := Parse(snapshot, adapters.Message{Kind: tc.kind, Text: tc.text}); ok {
			got = strings.TrimSpace(call.command.name + " " + call.argument)
		}
		if got != tc.want {
			t.Errorf("Parse(%s %q) = %q, want %q", tc.kind, tc.text, got, tc.want)
		}
	}
}

func TestTheReleasedCommandsAreRegistered(t *testing.T) {
	var names []string
	for _, c := range Describe(t.Context()) {
		if c.Argument != "" {
			c.Name += " …"
		}
		names = append(names, c.Name)
	}
	for _, want := range []string{"help", "reset", "memory", "stop", "usage", "model …", "summarize …", "schedules", "unschedule …"} {
		if !slices.Contains(names, want) {
			t.Errorf("the commands %q lack %q", names, want)
		}
	}
}

func TestACommandNeedsItsRights(t *testing.T) {
	cfg := config.Default()
	cfg.Access.Admins, cfg.Access.OnlyAdminsReset = []string{"olu"}, true
	for _, tc := range []struct {
		user string
		kind adapters.Kind
		want handler.Extent
	}{{"ada", "", 0}, {"ada", adapters.Slash, 0}, {"olu", "", handler.Conversation}, {"olu", adapters.Slash, handler.Channel}} {
		r := &handler.Request{Policy: access.Policy{Config: cfg}}
		r.Message = adapters.Message{Kind: tc.kind, From: adapters.User{ID: tc.user}, Text: "reset"}
		call, _ := Parse(nil, r.Message)
		if result, err := call.Handle(t.Context(), r); err != nil || result.Erase != tc.want {
			t.Errorf("%s's %s reset erases %d, %v; want %d", tc.user, tc.kind, result.Erase, err, tc.want)
		}
	}
}
