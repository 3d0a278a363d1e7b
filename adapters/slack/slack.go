// Package slack connects the bot to one Slack workspace, over Socket Mode or
// the HTTP Events API.
package slack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackgo "github.com/slack-go/slack"
	"golang.org/x/sync/semaphore"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
)

const platform = "slack"

// Config says how to reach Slack. It needs BotToken, and AppToken or SigningSecret.
type Config struct {
	// BotToken is the app's Bot User OAuth Token, xoxb-….
	BotToken string
	// AppToken is an app-level token, xapp-…. It selects Socket Mode.
	AppToken string
	// SigningSecret, without AppToken, selects events through [Adapter.ServeHTTP].
	SigningSecret string
	// APIURL is the Web API's address. Empty means https://slack.com/api/.
	APIURL string
	// AgentView is for an app made from [AgentManifest]. Each message in a DM then begins a thread.
	AgentView bool
	// Logger never sees a token or a message's text. Nil means [slog.Default].
	Logger *slog.Logger
}

// An Adapter is the bot's link to Slack. It is safe for concurrent use.
type Adapter struct {
	cfg    Config
	client *http.Client
	api    *slackgo.Client
	// silence is how long a socket may go without a ping before it counts as dead.
	silence time.Duration

	self     atomic.Pointer[identity]
	intake   atomic.Pointer[intake] // set while Run takes events over HTTP
	parser   atomic.Pointer[chat.Parser]
	budget   *budget
	searches *semaphore.Weighted
	profiles *lru.Cache[string, profile]
	channels *lru.Cache[string, channel]
	// sessions are the turns whose answer must take a sign down; true if it is known to be up.
	sessions *lru.Cache[turn, bool]
	// openings has the key of the part that shows a slash command's question.
	openings *lru.Cache[turn, string]
	// setbacks counts, by key, the tries at a post that failed for no stated reason.
	setbacks *lru.Cache[string, int]
	// orphans are the threads whose question is known to be deleted.
	orphans *lru.Cache[adapters.Conversation, struct{}]
}

var (
	_ adapters.Adapter    = (*Adapter)(nil)
	_ adapters.Typer      = (*Adapter)(nil)
	_ adapters.Namer      = (*Adapter)(nil)
	_ adapters.Roster     = (*Adapter)(nil)
	_ adapters.Reader     = (*Adapter)(nil)
	_ adapters.Downloader = (*Adapter)(nil)
	_ chat.Browser        = (*Adapter)(nil)
	_ chat.Guide          = (*Adapter)(nil)
	_ chat.FileLimiter    = (*Adapter)(nil)
)

// New checks cfg and returns an Adapter. It does not use the network.
func New(cfg Config) (*Adapter, error) {
	cfg.APIURL = strings.TrimRight(cmp.Or(cfg.APIURL, slackgo.APIURL), "/") + "/"
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default()).With("platform", platform)
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	client := &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     30 * time.Second,
	}}
	api := slackgo.New(cfg.BotToken, slackgo.OptionAppLevelToken(cfg.AppToken),
		slackgo.OptionAPIURL(cfg.APIURL), slackgo.OptionHTTPClient(client))
	return &Adapter{
		cfg: cfg, client: client, api: api, silence: 30 * time.Second, budget: newBudget(), searches: semaphore.NewWeighted(searchesAtOnce),
		profiles: newCache[string, profile](maxProfiles),
		channels: newCache[string, channel](1024),
		sessions: newCache[turn, bool](4096),
		openings: newCache[turn, string](1024),
		setbacks: newCache[string, int](1024),
		orphans:  newCache[adapters.Conversation, struct{}](1024),
	}, nil
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // only a size below 1 fails
	return cache
}

const (
	botTokenFix = "copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page"
	appTokenFix = "make an app-level token (xapp-…) with the connections:write scope on the app's Basic Information page"
)

func (c Config) validate() error {
	u, err := url.Parse(c.APIURL)
	switch {
	case !strings.HasPrefix(c.BotToken, "xoxb-"):
		return errors.New("slack.bot_token: missing or not a bot token; " + botTokenFix)
	case c.AppToken == "" && c.SigningSecret == "":
		return errors.New("slack.app_token: missing; " + appTokenFix + ", or set slack.signing_secret to take events over HTTP")
	case c.AppToken != "" && !strings.HasPrefix(c.AppToken, "xapp-"):
		return errors.New("slack.app_token: not an app-level token; " + appTokenFix)
	case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http":
		return errors.New("slack.api_url: want an address such as " + slackgo.APIURL)
	}
	return nil
}

// Name returns "slack".
func (a *Adapter) Name() string { return platform }

// Run takes events until ctx ends. An event that was not stored by then is
// left unacknowledged, so that Slack sends it again.
func (a *Adapter) Run(ctx context.Context, inbox adapters.Inbox) error {
	if parser, ok := inbox.(chat.Parser); ok {
		a.parser.Store(&parser)
	}
	defer a.client.CloseIdleConnections()
	defer a.budget.remember(ctx, inbox, a.cfg.Logger)()
	err := a.run(ctx, inbox)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (a *Adapter) run(ctx context.Context, inbox adapters.Inbox) error {
	self, err := persist(ctx, a.cfg.Logger, a.identify)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	in := newIntake(ctx, a, inbox, self)
	defer in.wait()
	defer cancel()
	if a.cfg.AppToken != "" {
		return a.runSockets(ctx, in)
	}
	a.intake.Store(in)
	inbox.Connected(true)
	<-ctx.Done()
	a.intake.Store(nil)
	inbox.Connected(false)
	return nil
}

// An identity is who the bot is, and where it is installed.
type identity struct {
	user, bot, team, enterprise string
	url                         string // the workspace's
	scopes                      []string
	threadsDMs                  bool
}

func (id *identity) workspace() string { return cmp.Or(id.team, id.enterprise) }

// ours reports whether a team or organisation is the one that installed the bot.
func (id *identity) ours(team string) bool {
	return id != nil && team != "" && (team == id.team || team == id.enterprise)
}

func (id *identity) wrote(m *message) bool {
	return m.User == id.user || m.BotID != "" && m.BotID == id.bot
}

func (id *identity) person(m *message) bool {
	return m.BotID == "" && m.User != id.user && m.User != "USLACKBOT"
}

func (id *identity) mentionedIn(m *message) bool {
	return strings.Contains(m.Text, "<@"+id.user+">") || strings.Contains(m.Text, "<@"+id.user+"|")
}

// identify is authenticate, remembered after the first success.
func (a *Adapter) identify(ctx context.Context) (*identity, error) {
	if self := a.self.Load(); self != nil {
		return self, nil
	}
	return a.authenticate(ctx)
}

func (a *Adapter) authenticate(ctx context.Context) (*identity, error) {
	var r *slackgo.AuthTestResponse
	err := a.call(ctx, authTest, func(ctx context.Context) (err error) {
		r, err = a.api.AuthTestContext(ctx)
		return err
	})
	if err != nil {
		return nil, diagnose(err, "slack.bot_token", botTokenFix)
	}
	self := &identity{user: r.UserID, bot: r.BotID, team: r.TeamID, enterprise: r.EnterpriseID, url: r.URL, threadsDMs: a.cfg.AgentView,
		scopes: strings.Fields(strings.ReplaceAll(r.Header.Get("X-OAuth-Scopes"), ",", " "))}
	a.self.Store(self)
	return self, nil
}
