// Package slack connects the bot to one Slack workspace, over Socket Mode or
// the HTTP Events API.
package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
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
	budget   *budget
	profiles *lru.Cache[string, profile]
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
		cfg: cfg, client: client, api: api, silence: 30 * time.Second, budget: newBudget(),
		profiles: newCache[string, profile](maxProfiles),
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
	in := newIntake(ctx, inbox, self, a.cfg.Logger)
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

// Check tries the tokens and reports each fault, missing scopes included,
// with its fix. It opens no socket, so it takes no events from a running bot.
func (a *Adapter) Check(ctx context.Context) error {
	defer a.client.CloseIdleConnections()
	self, err := a.authenticate(ctx)
	if err != nil {
		return err
	}
	var faults []error
	missing := slices.DeleteFunc(scopes(), func(s string) bool { return slices.Contains(self.scopes, s) })
	if len(self.scopes) > 0 && len(missing) > 0 { // a proxy may drop the header that lists them
		faults = append(faults, fmt.Errorf("slack.bot_token: missing scopes %s; add them on the app's OAuth & Permissions page and reinstall it",
			strings.Join(missing, ", ")))
	}
	if a.cfg.AppToken != "" {
		_, err := a.socketURL(ctx)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// An identity is who the bot is, and where it is installed.
type identity struct {
	user, bot, team, enterprise string
	scopes                      []string
}

func (id *identity) workspace() string { return cmp.Or(id.team, id.enterprise) }

// ours reports whether a team or organisation is the one that installed the bot.
func (id *identity) ours(team string) bool {
	return team != "" && (team == id.team || team == id.enterprise)
}

func (id *identity) wrote(m *message) bool {
	return m.User == id.user || m.BotID != "" && m.BotID == id.bot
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
	self := &identity{user: r.UserID, bot: r.BotID, team: r.TeamID, enterprise: r.EnterpriseID,
		scopes: strings.Fields(strings.ReplaceAll(r.Header.Get("X-OAuth-Scopes"), ",", " "))}
	a.self.Store(self)
	return self, nil
}
