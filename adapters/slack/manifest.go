package slack

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
)

const (
	resetCommand = "/reset"
	mainCommand  = "/switchboard"
)

// scopes lists what the bot token needs.
func scopes() []string {
	return []string{"app_mentions:read", "channels:history", "chat:write", "commands", "files:read", "files:write",
		"groups:history", "im:history", "mpim:history", "users:read"}
}

// Manifest returns the JSON that describes the app to Slack. It declares /reset,
// and /switchboard for all the commands. Events go to requestURL or, if that is
// empty, over Socket Mode.
func Manifest(commands []adapters.Command, requestURL string) []byte {
	// slack-go's manifest type omits a false that DMs depend on.
	type object = map[string]any
	var names []string
	for _, c := range commands {
		names = append(names, c.Name)
	}
	reset := object{"command": resetCommand, "description": "Erase what the bot remembers in this channel"}
	all := object{"command": mainCommand, "description": "Run a Switchboard command"}
	if len(names) > 0 {
		all["usage_hint"] = clip.Runes(strings.Join(names, " | "), 1000)
	}
	events := object{"bot_events": []string{"app_mention", "message.im"}}
	clicks := object{"is_enabled": true}
	if requestURL != "" {
		reset["url"], all["url"], events["request_url"], clicks["request_url"] = requestURL, requestURL, requestURL, requestURL
	}
	manifest, _ := json.MarshalIndent(object{ // strings and booleans always encode
		"display_information": object{"name": "Switchboard", "description": "Answers from your databases, your documents and the web"},
		"features": object{
			"app_home":       object{"home_tab_enabled": false, "messages_tab_enabled": true, "messages_tab_read_only_enabled": false},
			"bot_user":       object{"display_name": "switchboard", "always_online": true},
			"slash_commands": []object{reset, all},
		},
		"oauth_config": object{"scopes": object{"bot": scopes()}},
		"settings": object{"event_subscriptions": events, "interactivity": clicks,
			"socket_mode_enabled": requestURL == "", "org_deploy_enabled": false, "token_rotation_enabled": false},
	}, "", "  ")
	return append(manifest, '\n')
}

// CreateLink returns the address at which Slack offers to make an app from a manifest.
func CreateLink(manifest []byte) string {
	var compact bytes.Buffer
	if json.Compact(&compact, manifest) == nil {
		manifest = compact.Bytes()
	}
	return "https://api.slack.com/apps?new_app=1&manifest_json=" + strings.ReplaceAll(url.QueryEscape(string(manifest)), "+", "%20")
}
