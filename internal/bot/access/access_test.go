package access_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/access"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/text/notice"
)

type (
	rules = config.Access
	ids   = []string
)

func inChannel(channel, parent string, roles ...string) adapters.Message {
	return adapters.Message{
		Conversation: adapters.Conversation{Workspace: "T1", Channel: channel}, Parent: parent,
		From: adapters.User{ID: "ada", Roles: roles},
	}
}

func TestRefusal(t *testing.T) {
	plain, thread, moderator := inChannel("C1", ""), inChannel("C9", "C1"), inChannel("C1", "", "mod", "new")
	outsider, dm := plain, plain
	outsider.From.External, dm.Direct = true, true
	bareDM := dm
	bareDM.Conversation.Workspace = ""

	for name, tc := range map[string]struct {
		rules rules
		roles bool // the platform has them
		m     adapters.Message
		want  notice.ID
	}{
		"no rules":                       {rules{}, false, plain, ""},
		"an outsider":                    {rules{}, false, outsider, notice.MembersOnly},
		"a welcome outsider":             {rules{ExternalUsers: true}, false, outsider, ""},
		"not on the list":                {rules{AllowUsers: ids{"olu"}}, false, plain, notice.UserDenied},
		"deny wins":                      {rules{AllowUsers: ids{"ada"}, DenyUsers: ids{"ada"}}, false, plain, notice.UserDenied},
		"every allow list":               {rules{AllowUsers: ids{"ada"}, AllowChannels: ids{"C2"}}, false, plain, notice.ChannelDenied},
		"another workspace":              {rules{AllowWorkspaces: ids{"T2"}}, false, plain, notice.WorkspaceDenied},
		"a thread of an allowed channel": {rules{AllowChannels: ids{"C1"}}, false, thread, ""},
		"a thread of a denied channel":   {rules{DenyChannels: ids{"C1"}}, false, thread, notice.ChannelDenied},
		"a needed role":                  {rules{AllowRoles: ids{"mod"}}, true, moderator, ""},
		"no role":                        {rules{AllowRoles: ids{"mod"}}, true, plain, notice.RoleDenied},
		"a platform without roles":       {rules{AllowRoles: ids{"mod"}}, false, plain, ""},
		"one denied role":                {rules{DenyRoles: ids{"new"}}, false, moderator, notice.RoleDenied},
		"DMs are off":                    {rules{}, false, dm, notice.DirectOff},
		"a DM is no channel":             {rules{DirectMessages: true, AllowChannels: ids{"C2"}}, false, dm, ""},
		"a DM hides roles":               {rules{DirectMessages: true, DenyRoles: ids{"new"}}, true, bareDM, notice.DirectHidesRoles},
		"an admin's DM":                  {rules{DirectMessages: true, DenyRoles: ids{"new"}, Admins: ids{"ada"}}, true, bareDM, ""},
	} {
		policy := access.Policy{Config: &config.Config{Access: tc.rules}, Roles: tc.roles}
		if got := policy.Refusal(tc.m); got != tc.want {
			t.Errorf("%s: refusal = %q, want %q", name, got, tc.want)
		}
		policy.Operator = true
		if got := policy.Refusal(tc.m); got != "" {
			t.Errorf("%s: the operator is refused with %q", name, got)
		}
	}
}

var withSources = access.Policy{Config: &config.Config{
	Databases: []config.Database{
		{Source: config.Source{Name: "shop"}},
		{Source: config.Source{Name: "hr", Channels: ids{"C1"}, Users: ids{"ada"}}},
	},
	Documents: []config.Documents{{Source: config.Source{Name: "minutes", Channels: ids{"C1"}}}},
}}

func TestSources(t *testing.T) {
	olu := inChannel("C1", "")
	olu.From.ID = "olu"
	for _, tc := range []struct {
		m    adapters.Message
		want string
	}{
		{inChannel("C1", ""), "[shop hr minutes] []"},
		{inChannel("C9", "C1"), "[shop hr minutes] []"},
		{inChannel("C2", ""), "[shop] [hr minutes]"},
		{olu, "[shop minutes] [hr]"},
	} {
		if got := fmt.Sprint(withSources.Sources(tc.m)); got != tc.want {
			t.Errorf("open and closed for %+v = %s, want %s", tc.m, got, tc.want)
		}
	}
}

func TestReach(t *testing.T) {
	for names, want := range map[string]access.Reach{
		"": access.Everywhere, "shop": access.Everywhere, "shop minutes": access.SomePlaces, "hr costs_file": access.OneConversation,
	} {
		if got := withSources.Reach(strings.Fields(names)); got != want {
			t.Errorf("Reach(%s) = %d, want %d", names, got, want)
		}
	}
}

func TestAChannelsSettingsGoOverTheBots(t *testing.T) {
	policy := access.Policy{Config: &config.Config{
		Bot:      config.Bot{Voice: config.Voice{Instructions: "Be brief.", Tone: "dry", Audience: "staff"}},
		Channels: []config.Channel{{ID: "C1", Voice: config.Voice{Instructions: "No jokes.", Tone: "formal"}}},
	}}
	own := config.Voice{Instructions: "Be brief.\nNo jokes.", Tone: "formal", Audience: "staff"}
	for _, tc := range []struct {
		m    adapters.Message
		want config.Voice
	}{
		{inChannel("C1", ""), own},
		{inChannel("C9", "C1"), own},
		{inChannel("C2", ""), config.Voice{Instructions: "Be brief.\n", Tone: "dry", Audience: "staff"}},
	} {
		if got := policy.Channel(tc.m).Voice; got != tc.want {
			t.Errorf("the voice for %+v = %+v, want %+v", tc.m, got, tc.want)
		}
	}
}
