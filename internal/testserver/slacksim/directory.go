package slacksim

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/testserver"
)

// Guest makes a person who sees only the channels that they are in.
func (s *Server) Guest(name string) string {
	return s.addUser(&user{name: name, team: Team, guest: true})
}

// SetLocale changes a person's language from en-US to, say, ko-KR.
func (s *Server) SetLocale(user, locale string) { s.do(func() { s.user(user).locale = locale }) }

// Rename gives a channel a name, in place of its id in lower case.
func (s *Server) Rename(p *testserver.Place, name string) {
	s.do(func() { s.channels[p.Channel].name = name })
}

// PrivateChannel makes a private channel of these people and the bot.
func (s *Server) PrivateChannel(members ...string) *testserver.Place {
	p := s.Channel()
	s.do(func() { s.channels[p.Channel].private = true })
	s.Join(p, members...)
	return p
}

// Share makes a channel one of Slack Connect.
func (s *Server) Share(p *testserver.Place) { s.do(func() { s.channels[p.Channel].shared = true }) }

// Join adds people to a channel, as writing in it does.
func (s *Server) Join(p *testserver.Place, users ...string) {
	s.do(func() {
		for _, id := range users {
			s.channels[p.Channel].members[id] = true
		}
	})
}

// Link returns what "Copy link" gives for a message.
func (s *Server) Link(p *testserver.Place, id string) string {
	link := workspaceURL + "archives/" + p.Channel + "/p" + strings.ReplaceAll(id, ".", "")
	s.do(func() {
		if thread := s.channels[p.Channel].byTS[id].thread; thread != "" {
			link += "?thread_ts=" + thread + "&cid=" + p.Channel
		}
	})
	return link
}

func (s *Server) account(id string, args object) object {
	u := s.users[id]
	out := object{"id": id, "team_id": u.team, "name": strings.ToLower(u.name), "real_name": u.name, "tz": "Asia/Seoul",
		"is_bot": u.app, "is_restricted": u.guest, "profile": object{"display_name": u.name}}
	if truthy(args["include_locale"]) {
		out["locale"] = cmp.Or(u.locale, "en-US")
	}
	return out
}

func (s *Server) usersInfo(_ *channel, args object) (object, string) {
	if s.users[first(args["user"])] == nil {
		return nil, "user_not_found"
	}
	return object{"user": s.account(first(args["user"]), args)}, ""
}

func (s *Server) usersList(_ *channel, args object) (object, string) {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.users)), func(id string) bool { return s.users[id].team != Team })
	return paged("members", ids, args, 1000, func(id string) any { return s.account(id, args) }), ""
}

// hidden reports whether the bot is not told that c exists.
func hidden(c *channel) bool { return c == nil || c.private && c.refusal == "not_in_channel" }

func (s *Server) channelInfo(c *channel, _ object) (object, string) {
	if hidden(c) {
		return nil, "channel_not_found"
	}
	return object{"channel": object{"id": c.id, "name": c.name, "is_private": c.private, "is_im": c.direct(), "is_ext_shared": c.shared}}, ""
}

func (s *Server) members(c *channel, args object) (object, string) {
	if hidden(c) {
		return nil, "channel_not_found"
	}
	return paged("members", append(slices.Sorted(maps.Keys(c.members)), BotUser), args, 1000, func(id string) any { return id }), ""
}

func (s *Server) openDM(_ *channel, args object) (object, string) {
	if s.users[first(args["users"])] == nil {
		return nil, "user_not_found"
	}
	return object{"channel": object{"id": s.dm(first(args["users"])).id}}, ""
}
