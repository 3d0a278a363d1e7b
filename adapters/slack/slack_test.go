package slack_test

import (
	"encoding/json"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"testing"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func TestNewNamesTheKey(t *testing.T) {
	for want, cfg := range map[string]slack.Config{
		"slack.bot_token":         {BotToken: "xapp-hunter2", AppToken: "xoxb-hunter2"},
		"slack.signing_secret":    {BotToken: "xoxb-hunter2"},
		"slack.app_token: not an": {BotToken: "xoxb-hunter2", AppToken: "xoxb-hunter2"},
		"slack.api_url":           {BotToken: "xoxb-hunter2", SigningSecret: "hunter2", APIURL: "hunter2"},
	} {
		_, err := slack.New(cfg)
		says(t, err, want)
		equal(t, "error shows a secret", strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestCheckAndRunNameTheKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for want, cfg := range map[string]slack.Config{
		"slack.bot_token": {BotToken: "xoxb-wrong", AppToken: slacksim.AppToken},
		"slack.app_token": {BotToken: slacksim.BotToken, AppToken: "xapp-wrong"},
		"slack.api_url":   {BotToken: slacksim.BotToken, AppToken: slacksim.AppToken, APIURL: w.APIURL() + "v2"},
	} {
		says(t, w.adapter(cfg).Check(t.Context()), want)
		says(t, w.adapter(cfg).Run(t.Context(), w.inbox), want)
	}
	must(t, w.bot.Check(t.Context()))
	w.Revoke("files:read", "im:history")
	says(t, w.bot.Check(t.Context()), "missing scopes files:read, im:history;")
}

func TestCheckSaysWhatANewerManifestAdds(t *testing.T) {
	t.Parallel()
	check := func(agentView bool, options ...slacksim.Option) (string, error) {
		var log strings.Builder
		a, err := slack.New(slack.Config{BotToken: slacksim.BotToken, AppToken: slacksim.AppToken, AgentView: agentView,
			APIURL: newWorld(t, options...).APIURL(), Logger: slog.New(slog.NewTextHandler(&log, nil))})
		must(t, err)
		err = a.Check(t.Context())
		return log.String(), err
	}
	log, err := check(false, slacksim.OldManifest())
	must(t, err)
	holds(t, log, "newer manifest", "without a mention", "channels:read, groups:read, im:write, mpim:read")
	log, err = check(false, slacksim.AgentView())
	must(t, err)
	holds(t, log, "set slack.agent_view")
	log, err = check(true, slacksim.AgentView())
	must(t, err)
	equal(t, "log", log, "")
	_, err = check(true)
	says(t, err, "--agent-view")
}

func TestOnlyTheAgentManifestChangesDMs(t *testing.T) {
	for agent, text := range map[bool][]byte{false: slack.Manifest(nil, ""), true: slack.AgentManifest(nil, "")} {
		var m slackgo.Manifest
		must(t, json.Unmarshal(text, &m))
		events := m.Settings.EventSubscriptions.BotEvents
		equal(t, "hears threads", slices.Contains(events, "message.channels") && slices.Contains(events, "message.groups"), true)
		equal(t, "the agent's parts", [...]bool{strings.Contains(string(text), `"agent_view"`), m.Features.AppHome.HomeTabEnabled,
			slices.Contains(m.OAuthConfig.Scopes.Bot, "assistant:write"), slices.Contains(events, "agent_session_stopped"),
			slices.Contains(events, "app_home_opened")}, [...]bool{agent, agent, agent, agent, agent})
	}
}

func TestManifest(t *testing.T) {
	for _, requestURL := range []string{"", "https://bot.example.com/slack/events"} {
		link, err := url.Parse(slack.CreateLink(slack.Manifest([]adapters.Command{{Name: "help"}, {Name: "memory"}}, requestURL)))
		must(t, err)
		text := link.Query().Get("manifest_json")
		var m slackgo.Manifest
		must(t, json.Unmarshal([]byte(text), &m))
		commands := m.Features.SlashCommands
		equal(t, "commands", commands[0].Command+" "+commands[1].Command+" "+commands[1].UsageHint, "/reset /switchboard help | memory")
		equal(t, "Socket Mode", m.Settings.SocketModeEnabled, requestURL == "")
		equal(t, "URLs", strings.Count(text, "bot.example.com"), 4*min(1, len(requestURL)))
		equal(t, "DMs are writable", strings.Contains(text, `"messages_tab_read_only_enabled":false`), true)
	}
}
