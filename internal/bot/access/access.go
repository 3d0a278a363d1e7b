// Package access decides who may use the bot, where, and with which data.
package access

import (
	"cmp"
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A Policy applies a config's rules.
type Policy struct {
	Config *config.Config
	// Operator is for the terminal: whoever can read the config may do anything.
	Operator bool
	// Roles reports that the platform gives people roles, so that the role lists
	// apply even to someone who has none.
	Roles bool
}

// Refusal says why m may not be answered, or returns "". A deny list wins over
// an allow list, and every allow list that is set must be met.
func (p Policy) Refusal(m adapters.Message) notice.ID {
	a := p.Config.Access
	switch {
	case p.Operator:
	case m.From.External && !a.ExternalUsers:
		return notice.MembersOnly
	case !passes(a.AllowUsers, a.DenyUsers, m.From.ID):
		return notice.UserDenied
	case m.Direct && !a.DirectMessages:
		return notice.DirectOff
	case m.Direct && m.Conversation.Workspace == "":
		return p.refusalOutsideWorkspaces(m.From)
	case !passes(a.AllowWorkspaces, a.DenyWorkspaces, m.Conversation.Workspace):
		return notice.WorkspaceDenied
	case (p.Roles || len(m.From.Roles) > 0) && !passes(a.AllowRoles, a.DenyRoles, m.From.Roles...):
		return notice.RoleDenied
	case !m.Direct && !passes(a.AllowChannels, a.DenyChannels, channels(m)...):
		return notice.ChannelDenied
	}
	return ""
}

// refusalOutsideWorkspaces is for a DM that shows no workspace and no roles, as
// on Discord. It must not be a way round the lists of those.
func (p Policy) refusalOutsideWorkspaces(u adapters.User) notice.ID {
	a := p.Config.Access
	listsAreSet := len(a.AllowWorkspaces)+len(a.DenyWorkspaces)+len(a.AllowRoles)+len(a.DenyRoles) > 0
	if listsAreSet && !slices.Contains(a.AllowUsers, u.ID) && !p.IsAdmin(u) {
		return notice.DirectHidesRoles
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
	for _, s := range p.sources() {
		if p.Operator || passes(s.Channels, nil, channels(m)...) && passes(s.Users, nil, m.From.ID) {
			open = append(open, s.Name)
		} else {
			closed = append(closed, s.Name)
		}
	}
	return open, closed
}

func (p Policy) sources() (all []config.Source) {
	for _, db := range p.Config.Databases {
		all = append(all, db.Source)
	}
	for _, set := range p.Config.Documents {
		all = append(all, set.Source)
	}
	return all
}

// A Reach says how widely some sources are open.
type Reach int

// The reaches.
const (
	Everywhere      Reach = iota
	SomePlaces            // one of them is for certain channels or users
	OneConversation       // one of them is not in the config: it is an upload
)

// Reach says how widely all of the named sources are open together.
func (p Policy) Reach(names []string) (reach Reach) {
	sources := p.sources()
	for _, name := range names {
		i := slices.IndexFunc(sources, func(s config.Source) bool { return s.Name == name })
		if i < 0 {
			return OneConversation
		}
		if len(sources[i].Channels)+len(sources[i].Users) > 0 {
			reach = SomePlaces
		}
	}
	return reach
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
