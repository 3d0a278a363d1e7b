package discordsim

import (
	"cmp"
	"maps"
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

	commandOnMessage     = 3
	optionAttachment     = 11
	messageCommandAnswer = 20

	respondMessage  = 4
	respondDeferred = 5
	respondNothing  = 6
)

type command struct {
	Type         int               `json:"type"`
	Required     bool              `json:"required"`
	Names        map[string]string `json:"name_localizations"`
	Descriptions map[string]string `json:"description_localizations"`
	Name         string            `json:"name"`
	Description  string            `json:"description"`
	Options      []command         `json:"options"`
	Installs     []int             `json:"integration_types"`
	Contexts     []int             `json:"contexts"`
}

var commandName = regexp.MustCompile(`^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$`)

func (c command) valid() bool {
	for i, option := range c.Options {
		if !option.valid() || option.Required && i > 0 && !c.Options[i-1].Required {
			return false
		}
	}
	return commandName.MatchString(c.Name) && fits(c.Description, c.Descriptions, 100)
}

func (c command) validOnMessage() bool {
	return c.Description == "" && len(c.Options) == 0 && fits(c.Name, c.Names, 32)
}

func fits(text string, translations map[string]string, limit int) bool {
	return !slices.ContainsFunc(append(slices.Collect(maps.Values(translations)), text), func(s string) bool {
		return s == "" || utf8.RuneCountInString(s) > limit
	})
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
		if onMessage := command.Type == commandOnMessage; onMessage && !command.validOnMessage() || !onMessage && !command.valid() {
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
	return s.SlashWithFile(p, user, command, nil)
}

// SlashWithFile is Slash with a file, unless that is nil, for the command's option that takes one.
func (s *Server) SlashWithFile(p *testserver.Place, user, command string, file *testserver.File) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	name, argument, _ := strings.Cut(command, " ")
	registered, ok := s.commands[name]
	if !ok {
		return false
	}
	data := object{"name": name, "type": 1}
	var options []object
	for i, option := range registered.Options {
		switch {
		case i == 0 && argument != "":
			options = append(options, object{"name": option.Name, "type": option.Type, "value": argument})
		case option.Type == optionAttachment && file != nil:
			holder := &message{id: s.newID(), files: []testserver.File{*file}}
			s.messages[holder.id] = holder
			attachment := s.attachments(holder)[0]
			options = append(options, object{"name": option.Name, "type": option.Type, "value": attachment["id"]})
			data["resolved"] = object{"attachments": object{attachment["id"].(string): attachment}}
		}
	}
	if options != nil {
		data["options"] = options
	}
	s.interact(&interaction{kind: interactionCommand, channel: s.channels[p.Channel]}, user, data)
	return true
}

// RunOn runs a command from the menu of a message. It reports false while the bot has not registered it.
func (s *Server) RunOn(id, user, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.commands[name].Type != commandOnMessage {
		return false
	}
	target := s.messages[id]
	s.interact(&interaction{kind: interactionCommand, channel: target.channel}, user, object{
		"name": name, "type": commandOnMessage, "target_id": id, "resolved": object{"messages": object{id: s.render(target, true)}},
	})
	return true
}

// Described returns a command's name and description, and then those of its options, as a locale shows them.
func (s *Server) Described(name, locale string) (texts []string) {
	s.do(func() {
		for _, c := range append([]command{s.commands[name]}, s.commands[name].Options...) {
			texts = append(texts, cmp.Or(c.Names[locale], c.Name), cmp.Or(c.Descriptions[locale], c.Description))
		}
	})
	return texts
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
	if locale := s.users[user].locale; locale != "" {
		event["locale"] = locale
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
	if first := in.original; first != nil && !first.deleted && first.flags&flagLoading != 0 {
		c.Method = http.MethodPatch // a follow-up straight after a deferral fills that, and cannot hide it
		return s.onMessage(c, first)
	}
	m := s.newResponse(in, d)
	if refusal := s.apply(m, d, c.files); refusal != nil {
		return refusal
	}
	s.add(m)
	return ok(s.render(m, true))
}
