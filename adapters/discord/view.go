package discord

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// maxLookups bounds the requests for names that one reading may make. Further ids stay as they are.
const maxLookups = 20

// The kinds of component. Those from 3 to 8, but for the input of a form, are menus.
const (
	actionRow, button, firstMenu, lastMenu = 1, 2, 3, 8
	section, textDisplay, thumbnail        = 9, 10, 11
	gallery, fileDisplay, separator        = 12, 13, 14
	container                              = 17
)

// A view is what a reader sees of one message.
type view struct {
	parts  []string
	files  []adapters.Attachment
	unread []notice.ID
}

func (s *view) add(parts ...string) {
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			s.parts = append(s.parts, part)
		}
	}
}

func (s *view) miss(what notice.ID) {
	if !slices.Contains(s.unread, what) {
		s.unread = append(s.unread, what)
	}
}

func (s *view) text() string { return strings.Join(s.parts, "\n") }

// line is the text with the names of the files.
func (s *view) line() string {
	parts := slices.Clip(s.parts)
	for _, f := range s.files {
		parts = append(parts, "[file: "+f.Name+"]")
	}
	return strings.Join(parts, "\n")
}

func (s *view) unreadIn(ctx context.Context) (names []string) {
	for _, id := range s.unread {
		names = append(names, id.Text(ctx))
	}
	return names
}

func (f attachment) file() adapters.Attachment {
	return adapters.Attachment{ID: f.ID, Name: f.Filename, Size: f.Size, URL: f.URL}
}

func quoted(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

// A viewer turns the messages of one guild, or of a DM, into text. It is not safe for concurrent use.
type viewer struct {
	a     *Adapter
	guild string
	// self and role are the bot's ids, whose mentions are left out.
	self, role string
	lookups    int
}

func (a *Adapter) viewer(guild, self, role string) *viewer {
	return &viewer{a: a, guild: guild, self: self, role: role}
}

// view is the one place where a message becomes text.
func (v *viewer) view(ctx context.Context, m *message) *view {
	s := &view{}
	if m.ID != "" && m.opensPost() {
		if post, err := v.a.channel(ctx, m.ChannelID); err == nil {
			s.add(post.Name)
		} else {
			s.miss(notice.DiscordTitle)
		}
	}
	body := &view{}
	body.add(strings.TrimRight(m.Content, markDigits))
	for _, f := range m.Attachments {
		body.files = append(body.files, f.file())
	}
	for _, e := range m.Embeds {
		body.embed(e)
	}
	own := m.Author.ID != "" && m.Author.ID == v.self
	if !own { // its own buttons say nothing
		body.components(m.Components)
	}
	if m.Poll != nil {
		body.poll(m.Poll)
	}
	for _, sticker := range m.Stickers {
		body.add("[sticker: " + sticker.Name + "]")
	}
	text := v.plain(ctx, body.text(), m.Mentions)
	s.add(text)
	s.files, s.unread = body.files, append(s.unread, body.unread...)
	if !own {
		s.files = append(s.files, pastedTables(m.ID, text)...)
	}
	for _, snapshot := range m.Snapshots {
		snapshot.Message.ID = m.ID // it has none, and its tables are named by one
		forwarded := v.view(ctx, &snapshot.Message)
		if line := forwarded.line(); line != "" {
			s.add("[forwarded]", quoted(line))
		} else if len(forwarded.unread) == 0 {
			s.miss(notice.DiscordWithheld)
		}
		s.files = append(s.files, forwarded.files...)
		for _, what := range forwarded.unread {
			s.miss(what)
		}
	}
	return s
}

func (s *view) embed(e embed) {
	s.add(e.Author.Name, e.Title, e.URL, e.Description)
	for _, field := range e.Fields {
		// An empty name or value is not allowed, so layouts fill them with a space that has no width.
		name, value := strings.Trim(field.Name, "\u200b :"), strings.Trim(field.Value, "\u200b ")
		if name != "" && value != "" {
			name += ": "
		}
		s.add(name + value)
	}
	s.add(e.Footer.Text, e.Timestamp)
	if e.Image != nil || e.Video != nil {
		s.miss(notice.DiscordMedia)
	}
}

func (s *view) components(all []component) {
	for _, c := range all {
		switch t := c.Type; {
		case t == textDisplay:
			s.add(c.Content)
		case t == button && c.Label != "":
			s.add("[button: " + strings.TrimSpace(c.Label+" "+c.URL) + "]")
		case t >= firstMenu && t <= lastMenu:
			var labels []string
			for _, option := range c.Options {
				labels = append(labels, option.Label)
			}
			s.add("[menu: " + strings.TrimSpace(c.Placeholder+" "+strings.Join(labels, ", ")) + "]")
		case t == fileDisplay:
			s.files = append(s.files, adapters.Attachment{ID: cmp.Or(c.File.ID, c.Name), Name: c.Name, Size: c.Size, URL: c.File.URL})
		case t == gallery:
			s.miss(notice.DiscordMedia)
		case !slices.Contains([]int{actionRow, button, section, thumbnail, separator, container}, t):
			s.miss(notice.DiscordPart)
		}
		s.components(c.Components)
		if c.Accessory != nil {
			s.components([]component{*c.Accessory})
		}
	}
}

func (s *view) poll(p *poll) {
	s.add("[poll] " + p.Question.Text)
	for _, answer := range p.Answers {
		line := "- " + answer.Media.Text
		if p.Results != nil {
			votes := 0
			for _, counted := range p.Results.Counts {
				if counted.ID == answer.ID {
					votes = counted.Count
				}
			}
			line += fmt.Sprintf(" (votes: %d)", votes)
		}
		s.add(line)
	}
}

// markup matches a mention or a time, each with the space after it, and then a custom emoji or a command.
var markup = regexp.MustCompile(`<(@[!&]?|#|t:)(-?\d+)(?::\w)?>( ?)|<(?:a?(:\w+:)|(/[^:<>]+):)\d+>`)

// plain returns text with names for ids, and no mention of the bot.
func (v *viewer) plain(ctx context.Context, text string, mentioned []user) string {
	return strings.TrimSpace(markup.ReplaceAllStringFunc(text, func(s string) string {
		match := markup.FindStringSubmatch(s)
		kind, id, space := match[1], match[2], match[3]
		var name string
		switch {
		case kind == "":
			return match[4] + match[5]
		case kind == "t:":
			if seconds, err := strconv.ParseInt(id, 10, 64); err == nil {
				return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04 UTC") + space
			}
		case id == v.self || id == v.role:
			return ""
		case kind == "#":
			name = v.channelName(ctx, id)
		case kind == "@&":
			name = v.roleName(ctx, id)
		default:
			name = v.userName(ctx, id, mentioned)
		}
		if name == "" {
			return s
		}
		return kind[:1] + name + space
	}))
}

// mayLookUp spends one of the viewer's requests.
func (v *viewer) mayLookUp() bool {
	v.lookups++
	return v.guild != "" && v.lookups <= maxLookups
}

// channelName tells nothing of another guild, or of a private thread.
func (v *viewer) channelName(ctx context.Context, id string) string {
	if !v.a.channels.Contains(id) && !v.mayLookUp() {
		return ""
	}
	if c, err := v.a.channel(ctx, id); err == nil && c.GuildID == v.guild && !c.private() {
		return c.Name
	}
	return ""
}

func (v *viewer) roleName(ctx context.Context, id string) string {
	if !v.a.roles.Contains(v.guild) && !v.mayLookUp() {
		return ""
	}
	roles, _ := v.a.rolesOf(ctx, v.guild) // the id will do
	if i := slices.IndexFunc(roles, func(r role) bool { return r.ID == id }); i >= 0 {
		return strings.TrimPrefix(roles[i].Name, "@")
	}
	return ""
}

// userName asks Discord about those whom the message does not list, as it does not for an embed.
func (v *viewer) userName(ctx context.Context, id string, mentioned []user) string {
	if i := slices.IndexFunc(mentioned, func(u user) bool { return u.ID == id }); i >= 0 {
		return mentioned[i].name()
	}
	name, known := v.a.names.Get(id)
	if known || !v.mayLookUp() {
		return name
	}
	found, err := v.a.member(ctx, v.guild, id)
	if err != nil {
		return ""
	}
	v.a.names.Add(id, found.User.name())
	return found.User.name()
}
