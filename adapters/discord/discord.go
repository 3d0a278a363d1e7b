// Package discord connects the bot to Discord: events over the gateway, and
// everything else over REST.
//
// Discord neither waits for acknowledgements nor delivers twice, so the adapter
// saves its place in the event stream, never ahead of what the inbox has stored.
// A restart resumes from there. When that is too late, it reads the history of
// the channels where it has been addressed before.
package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/bwmarrin/discordgo"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
)

const platform = "discord"

// Config holds an Adapter's settings. Only Token is required.
type Config struct {
	// Token is the bot's token, from the Bot page of the developer portal.
	Token string
	// APIURL is the REST address without a version. Zero means https://discord.com/api/.
	APIURL string
	// MessageContent asks for the privileged intent that shows messages which
	// do not mention the bot. It must be switched on in the portal first.
	MessageContent bool
	// ShardID and ShardCount choose this process's share of the guilds. Zero means all.
	ShardID, ShardCount int
	// Replica says that other live processes share the inbox. Each then logs in
	// by itself and catches up, instead of resuming a saved session.
	Replica bool
	// Commands, if any, replace the application's slash commands when Run starts.
	Commands []adapters.Command
	// Ask adds /ask, which takes a question and a file, and "Ask about this" on the menu of
	// every message. Both arrive as an [adapters.Slash] whose Text is just the question.
	Ask bool
	// Translations holds the Commands as described in other languages, by BCP 47 tag.
	Translations map[string][]adapters.Command
	// Threads opens a thread for each question that is asked in a channel.
	Threads bool
	// Forums are the channels whose new posts are answered without a mention. They need MessageContent.
	Forums []string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// An Adapter is one bot on Discord.
type Adapter struct {
	cfg  Config
	log  *slog.Logger
	rest *client

	self     atomic.Pointer[string]       // the bot's user id, once known
	channels *lru.Cache[string, channel]  // without their overwrites, which are always read afresh
	roles    *lru.Cache[string, []role]   // by guild, for their names
	names    *lru.Cache[string, string]   // of users
	deleted  *lru.Cache[string, struct{}] // the bot's messages that are known to be gone
	// setbacks counts, by key, the tries at a post that failed for no stated reason.
	setbacks *lru.Cache[string, int]
}

var (
	_ adapters.Adapter    = (*Adapter)(nil)
	_ adapters.Typer      = (*Adapter)(nil)
	_ adapters.Roster     = (*Adapter)(nil)
	_ adapters.Reader     = (*Adapter)(nil)
	_ adapters.Downloader = (*Adapter)(nil)
	_ chat.Browser        = (*Adapter)(nil)
	_ chat.Completer      = (*Adapter)(nil)
	_ chat.Guide          = (*Adapter)(nil)
	_ chat.FileLimiter    = (*Adapter)(nil)
)

var commandName = regexp.MustCompile(`^[-_a-z0-9]{1,32}$`)

// New checks cfg and returns an Adapter. It does not use the network.
func New(cfg Config) (*Adapter, error) {
	cfg.Token = strings.TrimPrefix(strings.TrimSpace(cfg.Token), "Bot ")
	cfg.APIURL = strings.TrimSuffix(cmp.Or(cfg.APIURL, "https://discord.com/api"), "/")
	cfg.ShardCount = cmp.Or(cfg.ShardCount, 1)
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	return &Adapter{
		cfg:      cfg,
		log:      cmp.Or(cfg.Logger, slog.Default()).With("platform", platform),
		rest:     newClient(cfg.Token, cfg.APIURL+"/v"+apiVersion+"/"),
		channels: newCache[channel](4096),
		roles:    newCache[[]role](1024),
		names:    newCache[string](1024),
		deleted:  newCache[struct{}](1024),
		setbacks: newCache[int](1024),
	}, nil
}

func (cfg Config) validate() error {
	if cfg.Token == "" || strings.ContainsFunc(cfg.Token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return errors.New("discord.token: want the token from the Bot page of " + portal)
	}
	if u, err := url.Parse(cfg.APIURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("discord.api_url: want an address such as https://discord.com/api/")
	}
	if cfg.ShardCount < 1 {
		return errors.New("discord.shard_count: want 1 or more")
	}
	if cfg.ShardID < 0 || cfg.ShardID >= cfg.ShardCount {
		return fmt.Errorf("discord.shard_id: want 0 to %d, or a larger discord.shard_count", cfg.ShardCount-1)
	}
	if len(cfg.Forums) > 0 && !cfg.MessageContent {
		return errors.New("discord.forums: a post that does not mention the bot can be read only with discord.message_content = true")
	}
	for _, c := range cfg.Commands {
		if !commandName.MatchString(c.Name) {
			return fmt.Errorf("discord: command %q: want 1 to 32 lower-case letters, digits or dashes", c.Name)
		}
	}
	return nil
}

func newCache[V any](size int) *lru.Cache[string, V] {
	cache, _ := lru.New[string, V](size) // only a size below 1 fails
	return cache
}

// Name returns "discord".
func (a *Adapter) Name() string { return platform }

// HasRoles implements [adapters.RoleKeeper].
func (a *Adapter) HasRoles() bool { return true }

func (a *Adapter) intents() discordgo.Intent {
	intents := discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
	if a.cfg.MessageContent {
		intents |= discordgo.IntentMessageContent
	}
	return intents
}

// selfID returns the bot's user id, asking for it if the gateway has not told.
func (a *Adapter) selfID(ctx context.Context) (string, error) {
	if id := a.self.Load(); id != nil {
		return *id, nil
	}
	var me user
	if err := a.rest.get(ctx, "users/@me", &me); err != nil {
		return "", err
	}
	a.self.Store(&me.ID)
	return me.ID, nil
}
