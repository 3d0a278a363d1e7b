package discordsim

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
)

func (s *Server) guild() object {
	return object{"id": GuildID, "name": "Simulated", "owner_id": "900000000000000005", "roles": append([]object{
		{"id": GuildID, "name": "@everyone", "permissions": fmt.Sprint(ViewChannel | ReadMessageHistory)},
		{"id": RoleID, "name": "switchboard", "permissions": "0", "managed": true, "tags": object{"bot_id": BotID}},
	}, s.roles...)}
}

// ownGuilds gives the bot the permissions of the plain invite link.
func (s *Server) ownGuilds(*call) *response {
	return ok([]object{{"id": GuildID, "name": "Simulated", "permissions": "274878008320"}})
}

func (s *Server) application(*call) *response {
	flags := 0
	if s.content {
		flags = 1 << 19
	}
	return ok(object{"id": BotID, "name": "switchboard", "flags": flags})
}

func (s *Server) member(c *call) *response {
	if u := s.users[c.PathValue("user")]; u != nil {
		return ok(u.member())
	}
	return unknownMember
}

func (s *Server) typing(c *call) *response {
	if c.channel.denied&Send != 0 {
		return noPermission
	}
	return noContent
}

func (s *Server) history(c *call) *response {
	query := c.URL.Query()
	after, before := number(query.Get("after")), cmp.Or(number(query.Get("before")), math.MaxUint64)
	limit := int(cmp.Or(number(query.Get("limit")), 50))
	if limit > 100 {
		return invalidBody
	}
	if c.channel.kind == typeForum {
		return wrongChannel
	}
	page, order := []object{}, slices.Backward(c.channel.messages)
	if query.Has("after") {
		order = slices.All(c.channel.messages)
	}
	for _, m := range order {
		if len(page) == limit || c.channel.denied&ReadHistory != 0 {
			break
		}
		if id := number(m.id); id > after && id < before && !m.deleted && m.public() {
			page = append(page, s.render(m, s.content))
		}
	}
	if query.Has("after") {
		slices.Reverse(page)
	}
	return ok(page)
}

func (s *Server) create(c *call) *response {
	var d draft
	if !c.decode(&d) {
		return invalidBody
	}
	if c.channel.denied&Send != 0 || c.channel.denied&Attach != 0 && len(c.files) > 0 {
		return noPermission
	}
	m := &message{channel: c.channel, author: s.users[BotID], quiet: true}
	if d.Nonce != nil {
		m.nonce = fmt.Sprint(d.Nonce)
	}
	if first := s.nonces[m.nonce]; first != nil && d.EnforceNonce && s.now().Sub(first.created) < nonceLife {
		return ok(s.render(first, true))
	}
	if ref := d.Reference; ref != nil {
		switch to := s.messages[ref.MessageID]; {
		case c.channel.denied&ReadHistory != 0:
			return failure(http.StatusForbidden, 160002, "Cannot reply without permission to read message history")
		case to != nil && !to.deleted && to.channel == c.channel:
			m.replyTo = to
		case ref.FailIfNotExists == nil || *ref.FailIfNotExists:
			return invalidBody
		}
	}
	if refusal := s.apply(m, d, c.files); refusal != nil {
		return refusal
	}
	if s.add(m); m.nonce != "" {
		s.nonces[m.nonce] = m
	}
	return ok(s.render(m, true))
}

func (s *Server) channelMessage(c *call) *response {
	switch m := s.messages[c.PathValue("message")]; {
	case c.Method == http.MethodGet && c.channel.denied&ReadHistory != 0:
		return noAccess
	case c.Method == http.MethodPatch && c.channel.denied&Send != 0:
		return noPermission
	case m == nil || m.channel != c.channel || !m.public():
		return unknownMessage
	default:
		return s.onMessage(c, m)
	}
}

// onMessage reads, edits or deletes m.
func (s *Server) onMessage(c *call, m *message) *response {
	var d draft
	switch {
	case m == nil || m.deleted:
		return unknownMessage
	case c.Method == http.MethodGet:
		return ok(s.render(m, s.content))
	case m.author.id != BotID:
		return failure(http.StatusForbidden, 50005, "Cannot edit a message authored by another user")
	case c.Method == http.MethodDelete:
		s.remove(m)
		return noContent
	case !c.decode(&d):
		return invalidBody
	}
	if refusal := s.apply(m, d, c.files); refusal != nil {
		return refusal
	}
	s.announce("MESSAGE_UPDATE", m)
	return ok(s.render(m, true))
}
