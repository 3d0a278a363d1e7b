package config_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryListOfIDsIsChecked(t *testing.T) {
	const (
		database = "[[databases]]\nname = 'a'\nurl = 'a'\n"
		folder   = "[[documents]]\nname = 'a'\npath = 'a'\n"
		server   = "[[mcp_servers]]\nname = 'a'\nurl = 'u'\ntools = ['x']\n"
	)
	for _, tc := range []struct{ key, text, good, bad string }{
		{"access.deny_users", "[access]\ndeny_users = [%q]", "U012AB3CD", "@ada"},
		{"access.allow_users", "[access]\nallow_users = [%q]", "80351110224678912", "ada@example.com"},
		{"access.admins", "[access]\nadmins = [%q]", "WABCDEFGH", "WILL"},
		{"access.allow_channels", "[access]\nallow_channels = [%q]", "G0123", "#general"},
		{"access.deny_channels", "[access]\ndeny_channels = [%q]", "C0123", "c0123"},
		{"access.allow_workspaces", "[access]\nallow_workspaces = [%q]", "T0123", "acme.slack.com"},
		{"access.deny_workspaces", "[access]\ndeny_workspaces = [%q]", "E0123", ""},
		{"access.allow_roles", "[access]\nallow_roles = [%q]", "77", "Moderator"},
		{"access.deny_roles", "[access]\ndeny_roles = [%q]", "77", "<@&77>"},
		{"databases[0].users", database + "users = [%q]", "U0123", "C0123"},
		{"databases[0].channels", database + "channels = [%q]", "C0123", "C0123, C0456"},
		{"databases[0].approvers", database + "approvers = [%q]", "U0123", "<@U0123>"},
		{"databases[0].reviewers", database + "reviewers = [%q]", "local", "민준"},
		{"documents[0].users", folder + "users = [%q]", "U0123", "U0123 "},
		{"documents[0].channels", folder + "channels = [%q]", "D0123", "hr"},
		{"mcp_servers[0].approvers", server + "approvers = [%q]", "U0123", "ada#1234"},
		{"channels[0].id", "[[channels]]\nid = %q", "C0123", "support"},
		{"channels[0].reviewers", "[[channels]]\nid = 'C1'\nreview_channel = 'C2'\nreviewers = [%q]", "U0123", "Ada"},
		{"channels[0].review_channel", "[[channels]]\nid = 'C1'\nreviewers = ['U1']\nreview_channel = %q", "C0123", "#desk"},
	} {
		for id, want := range map[string]string{tc.good: "<nil>", tc.bad: fmt.Sprintf("%s: %q is not a", tc.key, tc.bad)} {
			c, err := load(t, t.TempDir(), fmt.Sprintf(tc.text, id))
			if err != nil {
				t.Fatalf("%s = %q does not load: %v", tc.key, id, err)
			}
			if got := fmt.Sprint(c.CheckIDs(false)); !strings.HasPrefix(got, want) {
				t.Errorf("%s = %q: got %s, want %s", tc.key, id, got, want)
			}
		}
	}
}

func TestAnUnknownPlatformsIDsMayHaveAnyShape(t *testing.T) {
	c, err := load(t, t.TempDir(), "[access]\ndeny_users = ['ada', '@ada:example.org', '@ada']")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(c.CheckIDs(true)); strings.Count(got, "is not a") != 1 || !strings.Contains(got, `"@ada"`) {
		t.Errorf("CheckIDs = %s, want only @ada named", got)
	}
}

func TestAPlatformsVariablesAreNeededOnlyToConnect(t *testing.T) {
	c, err := load(t, t.TempDir(), "[slack]\nbot_token = '${NO_SUCH_VARIABLE}'\n[discord]\ntoken = '${NO_SUCH_VARIABLE}'")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"slack.bot_token", "discord.token"} {
		if got := fmt.Sprint(c.NeedPlatforms()); !strings.Contains(got, key+": the environment variable NO_SUCH_VARIABLE") {
			t.Errorf("NeedPlatforms = %s, want it to name %s", got, key)
		}
	}
}
