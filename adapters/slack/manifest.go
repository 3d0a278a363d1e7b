package slack

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
)

const (
	resetCommand = "/reset"
	mainCommand  = "/switchboard"
)

// neededScopes lists what the bot token cannot do without.
func neededScopes() []string {
	return []string{"app_mentions:read", "channels:history", "chat:write", "commands", "files:read", "files:write",
		"groups:history", "im:history", "mpim:history", "users:read"}
}

// optionalScopes lists those that an app made from an older manifest lacks.
func optionalScopes() []string {
	return []string{"channels:read", "groups:read", "im:write", "mpim:read"}
}

// Manifest returns the JSON that describes the app to Slack. It declares /reset,
// and /switchboard for all the commands. Events go to requestURL or, if that is
// empty, over Socket Mode.
func Manifest(commands []adapters.Command, requestURL string) []byte {
	return manifest(commands, requestURL, false)
}

// AgentManifest is [Manifest] with Slack's agent view, which has suggested
// prompts and a stop button, and with a Home tab. See [Config.AgentView].
func AgentManifest(commands []adapters.Command, requestURL string) []byte {
	return manifest(commands, requestURL, true)
}

func manifest(commands []adapters.Command, requestURL string, agent bool) []byte {
	const description = "Answers from your databases, your documents and the web"
	// slack-go's manifest type omits a false that DMs depend on.
	type object = map[string]any
	var names []string
	for _, c := range commands {
		names = append(names, c.Name)
	}
	reset := object{"command": resetCommand, "description": "Erase what the bot remembers in this channel"}
	all := object{"command": mainCommand, "description": "Ask Switchboard a question, or run a command"}
	if len(names) > 0 {
		all["usage_hint"] = clip.Runes(strings.Join(names, " | "), 1000)
	}
	features := object{
		"app_home":       object{"home_tab_enabled": agent, "messages_tab_enabled": true, "messages_tab_read_only_enabled": false},
		"bot_user":       object{"display_name": "switchboard", "always_online": true},
		"slash_commands": []object{reset, all},
	}
	scopes := append(neededScopes(), optionalScopes()...)
	subscribed := []string{"app_mention", "message.channels", "message.groups", "message.im", "message.mpim"}
	if agent {
		features["agent_view"] = object{"agent_description": description}
		scopes, subscribed = append(scopes, agentScope), append(subscribed, "agent_session_stopped", "app_home_opened")
	}
	slices.Sort(scopes)
	events := object{"bot_events": subscribed}
	clicks := object{"is_enabled": true}
	if requestURL != "" {
		reset["url"], all["url"], events["request_url"], clicks["request_url"] = requestURL, requestURL, requestURL, requestURL
	}
	text, _ := json.MarshalIndent(object{ // strings and booleans always encode
		"display_information": object{"name": "Switchboard", "description": description},
		"features":            features,
		"oauth_config":        object{"scopes": object{"bot": scopes}},
		"settings": object{"event_subscriptions": events, "interactivity": clicks,
			"socket_mode_enabled": requestURL == "", "org_deploy_enabled": false, "token_rotation_enabled": false},
	}, "", "  ")
	return append(text, '\n')
}

// CreateLink returns the address at which Slack offers to make an app from a manifest.
func CreateLink(manifest []byte) string {
	var compact bytes.Buffer
	if json.Compact(&compact, manifest) == nil {
		manifest = compact.Bytes()
	}
	return "https://api.slack.com/apps?new_app=1&manifest_json=" + strings.ReplaceAll(url.QueryEscape(string(manifest)), "+", "%20")
}
