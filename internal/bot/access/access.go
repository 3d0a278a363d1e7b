// Package access decides who may use the bot, where, and with which data.
package access

import (
	"cmp"
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/config"
)

// A Policy applies a config's rules.
type Policy struct {
	Config *config.Config
	// Operator is for the terminal: whoever can read the config may do anything.
	Operator bool
}

// Refusal says why m may not be answered, or returns "". A deny list wins over
// an allow list, and every allow list that is set must be met.
func (p Policy) Refusal(m adapters.Message) string {
	a := p.Config.Access
	switch {
	case p.Operator:
	case m.From.External && !a.ExternalUsers:
		return "Sorry, I can only answer members of this workspace."
	case !passes(a.AllowUsers, a.DenyUsers, m.From.ID):
		return "Sorry, you do not have access to me. An admin can change that."
	case m.Direct && !a.DirectMessages:
		return "Sorry, direct messages are switched off. Please ask me in a channel."
	case m.Direct && m.Conversation.Workspace == "": // on Discord, where a DM shows no guild and no roles
		if len(a.AllowWorkspaces)+len(a.DenyWorkspaces)+len(a.AllowRoles)+len(a.DenyRoles) > 0 && !slices.Contains(a.AllowUsers, m.From.ID) && !p.IsAdmin(m.From) {
			return "Sorry, I cannot see your server or your roles in a direct message. Please ask me in a channel."
		}
	case !passes(a.AllowWorkspaces, a.DenyWorkspaces, m.Conversation.Workspace):
		return "Sorry, I am not enabled here."
	case m.Conversation.Platform == "discord" && !passes(a.AllowRoles, a.DenyRoles, m.From.Roles...):
		return "Sorry, your roles do not give you access to me."
	case !m.Direct && !passes(a.AllowChannels, a.DenyChannels, channels(m)...):
		return "Sorry, I am not enabled in this channel."
	}
	return ""
}

// passes reports whether one of ids is allowed and none is denied. An empty allow list allows all.
func passes(allow, deny []string, ids ...string) bool {
	in := func(list []string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(list, id) })
	}
	return (len(allow) == 0 || in(allow)) && !in(deny)
}

func channels(m adapters.Message) []string {
	return []string{m.Conversation.Channel, cmp.Or(m.Parent, m.Conversation.Channel)}
}

// Sources divides the databases and document sets into those that m's asker may use there, and the rest.
func (p Policy) Sources(m adapters.Message) (open, closed []string) {
	consider := func(s config.Source) {
		if p.Operator || passes(s.Channels, nil, channels(m)...) && passes(s.Users, nil, m.From.ID) {
			open = append(open, s.Name)
		} else {
			closed = append(closed, s.Name)
		}
	}
	for _, db := range p.Config.Databases {
		consider(db.Source)
	}
	for _, set := range p.Config.Documents {
		consider(set.Source)
	}
	return open, closed
}

// Channel returns the settings for m's channel, or for its parent, over those of [bot].
func (p Policy) Channel(m adapters.Message) (ch config.Channel) {
	for _, id := range channels(m) {
		if i := slices.IndexFunc(p.Config.Channels, func(c config.Channel) bool { return c.ID == id }); i >= 0 {
			ch = p.Config.Channels[i]
			break
		}
	}
	all := p.Config.Bot.Voice
	ch.Tone, ch.Audience = cmp.Or(ch.Tone, all.Tone), cmp.Or(ch.Audience, all.Audience)
	if all.Instructions != "" {
		ch.Instructions = all.Instructions + "\n" + ch.Instructions
	}
	return ch
}

// IsReviewChannel reports whether drafts are sent to m's channel.
func (p Policy) IsReviewChannel(m adapters.Message) bool {
	return slices.ContainsFunc(p.Config.Channels, func(c config.Channel) bool { return c.ReviewChannel == m.Conversation.Channel })
}

// Among reports whether u is one of the named users.
func (p Policy) Among(u adapters.User, named []string) bool {
	return p.Operator || slices.Contains(named, u.ID)
}

// IsAdmin reports whether u is an admin.
func (p Policy) IsAdmin(u adapters.User) bool { return p.Among(u, p.Config.Access.Admins) }

// Reviewers are those who can verify an answer from the named database.
func (p Policy) Reviewers(database string) []string {
	for _, db := range p.Config.Databases {
		if db.Name == database {
			return db.Reviewers
		}
	}
	return nil
}
