package slack_test

import (
	"encoding/json"
	"net/url"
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
