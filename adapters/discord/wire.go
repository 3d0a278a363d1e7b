package discord

import (
	"cmp"
	"strconv"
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
	ID       string                `json:"id"`
	GuildID  string                `json:"guild_id"`
	Type     discordgo.ChannelType `json:"type"`
	Name     string                `json:"name"`
	ParentID string                `json:"parent_id"`
	NSFW     bool                  `json:"nsfw"`
	// LastMessageID and Metadata say when a thread was last used.
	LastMessageID string `json:"last_message_id"`
	Metadata      struct {
		Archived time.Time `json:"archive_timestamp"`
	} `json:"thread_metadata"`
	Overwrites []discordgo.PermissionOverwrite `json:"permission_overwrites"`
}

// isThread matters because the parent of any other channel is only a category.
func isThread(t discordgo.ChannelType) bool {
	return (&discordgo.Channel{Type: t}).IsThread()
}

// holdsOnlyThreads is true of a forum and of a media channel.
func (c channel) holdsOnlyThreads() bool {
	return c.Type == discordgo.ChannelTypeGuildForum || c.Type == discordgo.ChannelTypeGuildMedia
}

type role struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Permissions int64  `json:"permissions,string"`
	Tags        struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

type guild struct {
	ID      string `json:"id"`
	OwnerID string `json:"owner_id"`
	Roles   []role `json:"roles"`
}

type attachment struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	Size     int64  `json:"size"`
	URL      string `json:"url"`
}

type message struct {
	ID              string                 `json:"id"`
	ChannelID       string                 `json:"channel_id"`
	ChannelType     *discordgo.ChannelType `json:"channel_type"`
	GuildID         string                 `json:"guild_id"`
	WebhookID       string                 `json:"webhook_id"`
	Type            discordgo.MessageType  `json:"type"`
	Author          user                   `json:"author"`
	Member          *member                `json:"member"`
	Content         string                 `json:"content"`
	Mentions        []user                 `json:"mentions"`
	MentionRoles    []string               `json:"mention_roles"`
	MentionEveryone bool                   `json:"mention_everyone"`
	Attachments     []attachment           `json:"attachments"`
	Components      []component            `json:"components"`
	Embeds          []embed                `json:"embeds"`
	Poll            *poll                  `json:"poll"`
	Stickers        []struct {
		Name string `json:"name"`
	} `json:"sticker_items"`
	Snapshots []struct {
		Message message `json:"message"`
	} `json:"message_snapshots"`
	Flags      discordgo.MessageFlags     `json:"flags"`
	Reference  discordgo.MessageReference `json:"message_reference"`
	Referenced *message                   `json:"referenced_message"`
}

type embed struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Timestamp   string `json:"timestamp"`
	Author      struct {
		Name string `json:"name"`
	} `json:"author"`
	Fields []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"fields"`
	Footer struct {
		Text string `json:"text"`
	} `json:"footer"`
	Image *struct{} `json:"image"`
	Video *struct{} `json:"video"`
}

type component struct {
	Type        int         `json:"type"`
	Content     string      `json:"content"`
	Label       string      `json:"label"`
	URL         string      `json:"url"`
	Placeholder string      `json:"placeholder"`
	Options     []component `json:"options"`
	Components  []component `json:"components"`
	Accessory   *component  `json:"accessory"`
	Name        string      `json:"name"`
	Size        int64       `json:"size"`
	File        struct {
		ID  string `json:"attachment_id"`
		URL string `json:"url"`
	} `json:"file"`
}

type pollText struct {
	Text string `json:"text"`
}

type poll struct {
	Question pollText `json:"question"`
	Answers  []struct {
		ID    int      `json:"answer_id"`
		Media pollText `json:"poll_media"`
	} `json:"answers"`
	// Results is absent if Discord has not counted, which is not the same as no votes.
	Results *struct {
		Counts []struct {
			ID    int `json:"id"`
			Count int `json:"count"`
		} `json:"answer_counts"`
	} `json:"results"`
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
	Locale        string                    `json:"locale"`
	Message       struct {
		ID string `json:"id"`
	} `json:"message"`
	Data struct {
		Name     string `json:"name"`
		CustomID string `json:"custom_id"`
		TargetID string `json:"target_id"`
		Options  []struct {
			Type  discordgo.ApplicationCommandOptionType `json:"type"`
			Value any                                    `json:"value"`
		} `json:"options"`
		Resolved struct {
			Messages    map[string]*message   `json:"messages"`
			Attachments map[string]attachment `json:"attachments"`
		} `json:"resolved"`
	} `json:"data"`
}
