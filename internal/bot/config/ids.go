package config

import (
	"errors"
	"fmt"
	"regexp"
)

// An idKind is what a list of ids is meant to hold.
type idKind struct {
	noun string
	// slack holds the letters that such an id starts with on Slack. On Discord every id is a number.
	slack string
	// example is one of each.
	example string
}

var (
	userIDs      = idKind{"user", "UW", "U012AB3CD or 80351110224678912"}
	channelIDs   = idKind{"channel", "CDG", "C012AB3CD or 41771983423143937"}
	workspaceIDs = idKind{"workspace", "TE", "T012AB3CD or 41771983423143937"}
	roleIDs      = idKind{"role", "", "41771983423143936"}
)

// pattern matches the ids of Slack, of Discord and of the terminal's one user.
func (k idKind) pattern() *regexp.Regexp {
	shapes := `\d+|local`
	if k.slack != "" {
		// A short word in capitals, such as WILL, is a name.
		shapes += `|[` + k.slack + `](?:[A-Z]*\d[A-Z\d]*|[A-Z]{8,})`
	}
	return regexp.MustCompile(`^(?:` + shapes + `)$`)
}

// CheckIDs reports each entry of a list of ids that is no id, and so matches
// nobody. Such a config still works, which is why Load accepts it. With
// anyShape, for a platform whose ids are unknown, it reports only what is
// written as a mention or holds a space.
func (c *Config) CheckIDs(anyShape bool) error {
	k := &checker{}
	c.eachIDList(func(key string, kind idKind, ids ...string) {
		if len(ids) == 0 {
			return
		}
		pattern := kind.pattern()
		if anyShape {
			pattern = regexp.MustCompile(`^[^@#<\s]\S*$|^@\S+:\S+$`) // the second is an address such as @ada:example.org
		}
		for _, id := range ids {
			k.need(pattern.MatchString(id), key, "%q is not a %s id such as %s; docs/configuration.md says how to find one",
				id, kind.noun, kind.example)
		}
	})
	return errors.Join(k.problems...)
}

func (c *Config) eachIDList(visit func(key string, kind idKind, ids ...string)) {
	a := c.Access
	visit("access.allow_users", userIDs, a.AllowUsers...)
	visit("access.deny_users", userIDs, a.DenyUsers...)
	visit("access.admins", userIDs, a.Admins...)
	visit("access.allow_channels", channelIDs, a.AllowChannels...)
	visit("access.deny_channels", channelIDs, a.DenyChannels...)
	visit("access.allow_workspaces", workspaceIDs, a.AllowWorkspaces...)
	visit("access.deny_workspaces", workspaceIDs, a.DenyWorkspaces...)
	visit("access.allow_roles", roleIDs, a.AllowRoles...)
	visit("access.deny_roles", roleIDs, a.DenyRoles...)
	for i, right := range []*Right{a.Model, a.Reset, a.Schedules} {
		if key := []string{"access.model", "access.reset", "access.schedules"}[i]; right != nil {
			visit(key+".users", userIDs, right.Users...)
			visit(key+".roles", roleIDs, right.Roles...)
		}
	}
	if c.Bot.FeedbackChannel != "" {
		visit("bot.feedback_channel", channelIDs, c.Bot.FeedbackChannel)
	}
	if c.Discord != nil {
		visit("discord.forums", channelIDs, c.Discord.Forums...)
	}
	for i, db := range c.Databases {
		key := fmt.Sprintf("databases[%d].", i)
		visit(key+"channels", channelIDs, db.Channels...)
		visit(key+"users", userIDs, db.Users...)
		visit(key+"approvers", userIDs, db.Approvers...)
		visit(key+"scan_approvers", userIDs, db.ScanApprovers...)
		visit(key+"reviewers", userIDs, db.Reviewers...)
	}
	for i, set := range c.Documents {
		key := fmt.Sprintf("documents[%d].", i)
		visit(key+"channels", channelIDs, set.Channels...)
		visit(key+"users", userIDs, set.Users...)
	}
	for i, server := range c.MCPServers {
		visit(fmt.Sprintf("mcp_servers[%d].approvers", i), userIDs, server.Approvers...)
	}
	for i, ch := range c.Channels {
		key := fmt.Sprintf("channels[%d].", i)
		visit(key+"id", channelIDs, ch.ID)
		visit(key+"reviewers", userIDs, ch.Reviewers...)
		if ch.ReviewChannel != "" {
			visit(key+"review_channel", channelIDs, ch.ReviewChannel)
		}
	}
}
