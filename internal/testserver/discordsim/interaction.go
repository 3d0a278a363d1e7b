package discordsim

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/testserver"
)

const (
	interactionCommand = 2
	interactionClick   = 3

	respondMessage  = 4
	respondDeferred = 5
	respondNothing  = 6
)

type command struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Options     []command `json:"options"`
	Installs    []int     `json:"integration_types"`
	Contexts    []int     `json:"contexts"`
}

var commandName = regexp.MustCompile(`^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$`)

func (c command) valid() bool {
	for _, option := range c.Options {
		if !option.valid() {
			return false
		}
	}
	return commandName.MatchString(c.Name) && c.Description != "" && utf8.RuneCountInString(c.Description) <= 100
}

type interaction struct {
	kind     int
	channel  *channel
	created  time.Time
	answered bool
	original *message
}

func (s *Server) register(c *call) *response {
	var list []command
	if c.PathValue("app") != BotID {
		return noAccess
	}
	if !c.decode(&list) || len(list) > 100 {
		return invalidBody
	}
	commands := map[string]command{}
	for _, command := range list {
		if !command.valid() {
			return invalidBody
		}
		commands[command.Name] = command
	}
	s.commands = commands
	return ok(list)
}

// Reach lists where a registered command is offered, for an application that people may also add to their accounts.
func (s *Server) Reach(name string) (places []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.commands[name]
	allows := func(list []int, n int) bool { return list == nil || slices.Contains(list, n) }
	for place, offered := range map[string]bool{
		"the bot's guilds": allows(c.Installs, 0) && allows(c.Contexts, 0),
		"the bot's DMs":    allows(c.Contexts, 1),
		"other guilds":     allows(c.Installs, 1) && allows(c.Contexts, 0),
		"other DMs":        allows(c.Installs, 1) && allows(c.Contexts, 2),
	} {
		if offered {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return places
}

// Slash runs a command. What follows its name goes into its first option, if it has one.
func (s *Server) Slash(p *testserver.Place, user, command string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, argument, _ := strings.Cut(command, " ")
	registered, ok := s.commands[name]
	if !ok {
		return false
	}
	data := object{"name": name, "type": 1}
	if argument != "" && len(registered.Options) > 0 {
		data["options"] = []object{{"name": registered.Options[0].Name, "type": 3, "value": argument}}
	}
	s.interact(&interaction{kind: interactionCommand, channel: s.channels[p.Channel]}, user, data)
	return true
}

// Click presses a button of m.
func (s *Server) Click(m testserver.Message, user, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := &interaction{kind: interactionClick, channel: s.channels[m.Channel], original: s.messages[m.ID]}
	s.interact(in, user, object{"custom_id": m.Buttons[label], "component_type": 2})
}

func (s *Server) interact(in *interaction, user string, data object) {
	id := s.newID()
	token := "secret" + id
	in.created, s.interactions[token] = s.now(), in
	event := object{
		"id": id, "application_id": BotID, "type": in.kind, "token": token, "data": data,
		"channel_id": in.channel.id, "channel": in.channel.json(),
	}
	if in.channel.kind == typeDM {
		event["user"] = s.users[user].json()
	} else {
		event["guild_id"], event["member"] = GuildID, s.users[user].member()
	}
	if in.original != nil {
		event["message"] = s.render(in.original, true)
	}
	s.broadcast(in.channel, "INTERACTION_CREATE", 0, func(bool) object { return event })
}

func (s *Server) callback(c *call) *response {
	var body struct {
		Type int   `json:"type"`
		Data draft `json:"data"`
	}
	in := s.interactions[c.PathValue("token")]
	switch {
	case in != nil && in.answered:
		return failure(http.StatusBadRequest, 40060, "Interaction has already been acknowledged")
	case in == nil || s.now().Sub(in.created) > responseLife:
		return failure(http.StatusNotFound, 10062, "Unknown interaction")
	case !c.decode(&body):
		return invalidBody
	}
	switch m := s.newResponse(in, body.Data); {
	case body.Type == respondNothing && in.kind == interactionClick:
	case body.Type == respondDeferred:
		m.flags |= flagLoading
		s.add(m)
		in.original = m
	case body.Type == respondMessage:
		if refusal := s.apply(m, body.Data, c.files); refusal != nil {
			return refusal
		}
		s.add(m)
		in.original = m
	default:
		return invalidBody
	}
	in.answered = true
	return noContent
}

func (s *Server) newResponse(in *interaction, d draft) *message {
	m := &message{channel: in.channel, author: s.users[BotID], via: in}
	if d.Flags != nil {
		m.flags = *d.Flags & flagEphemeral
	}
	return m
}

func (s *Server) webhook(c *call) *response {
	in, id := s.interactions[c.PathValue("token")], c.PathValue("message")
	var d draft
	switch {
	case in == nil || !in.answered || c.PathValue("app") != BotID:
		return failure(http.StatusNotFound, 10015, "Unknown Webhook")
	case s.now().Sub(in.created) > tokenLife:
		return failure(http.StatusUnauthorized, 50027, "Invalid Webhook Token")
	case id == "@original":
		return s.onMessage(c, in.original)
	case s.messages[id] != nil && s.messages[id].via == in:
		return s.onMessage(c, s.messages[id])
	case id != "":
		return unknownMessage
	case !c.decode(&d):
		return invalidBody
	}
	m := s.newResponse(in, d)
	if refusal := s.apply(m, d, c.files); refusal != nil {
		return refusal
	}
	s.add(m)
	return ok(s.render(m, true))
}
