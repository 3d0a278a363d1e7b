package discord

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
)

// What Discord sends is decoded into these types, because discordgo's fail on a
// whole page of messages if one holds a kind of component that they do not know.

// A snowflake is an id. It starts with its time of creation, so ids sort by age.
type snowflake uint64

const epoch = 1420070400000

// parseID returns 0 for what is not an id.
func parseID(id string) snowflake {
	n, err := strconv.ParseUint(id, 10, 64)
	if err != nil {
		return 0
	}
	return snowflake(n)
}

func idAt(t time.Time) snowflake    { return snowflake(max(0, t.UnixMilli()-epoch)) << 22 }
func (s snowflake) time() time.Time { return time.UnixMilli(int64(s>>22) + epoch).UTC() }
func (s snowflake) String() string  { return strconv.FormatUint(uint64(s), 10) }

type user struct {
	ID         string `json:"id"`
	Username   string `json:"username"`
	GlobalName string `json:"global_name"`
	Bot        bool   `json:"bot"`
}

func (u user) name() string { return cmp.Or(u.GlobalName, u.Username) }

type member struct {
	User  user     `json:"user"`
	Nick  string   `json:"nick"`
	Roles []string `json:"roles"`
}

type channel struct {
	Type     discordgo.ChannelType `json:"type"`
	ParentID string                `json:"parent_id"`
}

// isThread matters because the parent of any other channel is only a category.
func isThread(t discordgo.ChannelType) bool {
	return (&discordgo.Channel{Type: t}).IsThread()
}

type attachment struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	Size     int64  `json:"size"`
	URL      string `json:"url"`
}

type message struct {
	ID           string                 `json:"id"`
	ChannelID    string                 `json:"channel_id"`
	ChannelType  *discordgo.ChannelType `json:"channel_type"`
	GuildID      string                 `json:"guild_id"`
	WebhookID    string                 `json:"webhook_id"`
	Type         discordgo.MessageType  `json:"type"`
	Author       user                   `json:"author"`
	Member       *member                `json:"member"`
	Content      string                 `json:"content"`
	Mentions     []user                 `json:"mentions"`
	MentionRoles []string               `json:"mention_roles"`
	Attachments  []attachment           `json:"attachments"`
	Components   []struct{}             `json:"components"`
	Embeds       []struct {
		Title       string `json:"title"`
		Description string `json:"description"`
	} `json:"embeds"`
	Reference  discordgo.MessageReference `json:"message_reference"`
	Referenced *message                   `json:"referenced_message"`
}

type interaction struct {
	ID            string                    `json:"id"`
	ApplicationID string                    `json:"application_id"`
	Token         string                    `json:"token"`
	Type          discordgo.InteractionType `json:"type"`
	GuildID       string                    `json:"guild_id"`
	ChannelID     string                    `json:"channel_id"`
	Channel       *channel                  `json:"channel"`
	Member        *member                   `json:"member"`
	User          user                      `json:"user"`
	Message       struct {
		ID string `json:"id"`
	} `json:"message"`
	Data struct {
		Name     string `json:"name"`
		CustomID string `json:"custom_id"`
		Options  []struct {
			Value any `json:"value"`
		} `json:"options"`
	} `json:"data"`
}

// markup matches the mention of a user or role, and a custom emoji.
var markup = regexp.MustCompile(`<@[!&]?(\d+)> ?|<a?(:\w+:)\d+>`)

// text returns the content with names for ids, and no mention of self or role.
func (m *message) text(self, role string) string {
	return strings.TrimSpace(markup.ReplaceAllStringFunc(m.Content, func(s string) string {
		match := markup.FindStringSubmatch(s)
		id, emoji := match[1], match[2]
		if emoji != "" || id == self || id == role {
			return emoji
		}
		for _, u := range m.Mentions {
			if u.ID == id {
				return "@" + u.name() + s[strings.IndexByte(s, '>')+1:]
			}
		}
		return s
	}))
}
