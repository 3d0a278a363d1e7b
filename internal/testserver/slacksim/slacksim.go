// Package slacksim is one Slack workspace on loopback: the Web API, Socket Mode
// and the HTTP Events API, with Slack's rules and limits. It shares no code
// with the client library, so that each checks the other.
package slacksim

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

// The app's credentials and ids.
const (
	BotToken      = "xoxb-simulated"
	AppToken      = "xapp-simulated"
	SigningSecret = "simulated-secret"
	Team          = "T0SIM"
	BotUser       = "U0SIMBOT"

	// workspaceURL begins links. Nothing is served there.
	workspaceURL = "https://simulated.slack.com/"

	botID     = "B0SIM"
	appID     = "A0SIM"
	otherTeam = "T0OTHER"
)

// An Option changes how a new Server behaves.
type Option func(*Server)

// RateLimits enforces Slack's standing limits, which are otherwise off.
func RateLimits() Option { return func(s *Server) { s.limited = true } }

// Distributed limits reading as for an app outside the Marketplace: one call a
// minute, of 15 messages.
func Distributed() Option { return func(s *Server) { s.distributed = true } }

// Speed makes all the server's periods n times shorter.
func Speed(n int) Option { return func(s *Server) { s.speed = time.Duration(n) } }

// HTTP makes Config choose the Events API. See [Server.DeliverTo].
func HTTP() Option { return func(s *Server) { s.overHTTP = true } }

// OldManifest installs the app as the first release described it: without the
// scopes that name channels and open DMs, and with no events for channels' talk.
func OldManifest() Option { return func(s *Server) { s.oldManifest = true } }

// AgentView declares the app an agent, with a Home tab, and makes Config say so.
func AgentView() Option { return func(s *Server) { s.agent = true } }

// OnWrite has fn called, on the request's goroutine, with each new version of
// one of the bot's messages.
func OnWrite(fn func(testserver.Message)) Option { return func(s *Server) { s.onWrite = fn } }

// A Server is a workspace with the bot installed. It is safe for concurrent use.
type Server struct {
	web                            *httptest.Server
	client                         *http.Client
	speed                          time.Duration
	limited, distributed, overHTTP bool
	oldManifest, agent             bool
	onWrite                        func(testserver.Message)

	mu         sync.Mutex
	serial     int
	clock      int64         // the last ts, in microseconds
	skipped    time.Duration // by Advance
	users      map[string]*user
	channels   map[string]*channel
	files      map[string]*file
	responses  map[string]*responseURL
	scopes     []string
	calls      map[string]int
	recent     map[string][]time.Time // by rate limit
	throttled  int
	refusals   map[string]string
	stalls     map[string]chan struct{}
	noMarkdown bool
	fault      func(string) testserver.Fault
	violations []string
	written    *message // by the request that holds the lock

	sockets  []*socket
	open     map[*socket]bool // those that were recalled too
	urls     []string
	turn     int // picks the socket or URL for the next payload
	waiting  []*envelope
	unacked  map[string]*envelope
	quiet    bool // no pings are sent
	shutDown bool
}

var _ testserver.Platform = (*Server)(nil)

// New starts a Server. End it with [Server.Shutdown].
func New(options ...Option) *Server {
	s := &Server{
		speed: 1, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: 30 * time.Second},
		users: map[string]*user{}, channels: map[string]*channel{}, files: map[string]*file{}, responses: map[string]*responseURL{},
		calls: map[string]int{}, recent: map[string][]time.Time{}, refusals: map[string]string{},
		stalls: map[string]chan struct{}{}, open: map[*socket]bool{}, unacked: map[string]*envelope{},
		scopes: strings.Fields(`app_mentions:read channels:history chat:write commands files:read files:write
			groups:history im:history mpim:history users:read`),
	}
	for _, option := range options {
		option(s)
	}
	if !s.oldManifest {
		s.scopes = append(s.scopes, "channels:read", "groups:read", "im:write", "mpim:read")
	}
	if s.agent {
		s.scopes = append(s.scopes, "assistant:write")
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("GET /socket", s.serveSocket)
	mux.HandleFunc("POST /respond/{id}", s.serveResponse)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	mux.HandleFunc("GET /files/{id}", s.serveDownload)
	mux.HandleFunc("GET /signin", serveSignIn)
	s.web = httptest.NewServer(mux)
	return s
}

// Shutdown closes every connection and stops the server.
func (s *Server) Shutdown() {
	s.do(func() { s.shutDown = true })
	s.Drop()
	s.web.CloseClientConnections()
	s.web.Close()
	s.client.CloseIdleConnections()
}

// Name returns "slack".
func (s *Server) Name() string { return "slack" }

// APIURL is the address of the Web API.
func (s *Server) APIURL() string { return s.web.URL + "/api/" }

// Config is the [slack] section that reaches this server.
func (s *Server) Config() string {
	key, value := "app_token", AppToken
	if s.overHTTP {
		key, value = "signing_secret", SigningSecret
	}
	config := fmt.Sprintf("[slack]\nbot_token = %q\n%s = %q\napi_url = %q\n", BotToken, key, value, s.APIURL())
	if s.agent {
		config += "agent_view = true\n"
	}
	return config
}

// Violations lists each live ping, link that could unfurl and size limit met.
func (s *Server) Violations() (all []string) {
	s.do(func() { all = slices.Clone(s.violations) })
	return all
}

// Calls counts the requests for a Web API method, refused ones included.
func (s *Server) Calls(method string) (n int) {
	s.do(func() { n = s.calls[method] })
	return n
}

// Limited counts the 429s that the standing rate limits have given.
func (s *Server) Limited() (n int) {
	s.do(func() { n = s.throttled })
	return n
}

// SetFault has fn decide the fate of each request that posts, edits or uploads.
// A form is decoded before fn sees it, and follows the method's name.
func (s *Server) SetFault(fn func(text string) testserver.Fault) { s.do(func() { s.fault = fn }) }

// Refuse makes a Web API method fail with an error code, or work again with "".
func (s *Server) Refuse(method, code string) { s.do(func() { s.refusals[method] = code }) }

// Stall leaves every call of a Web API method unanswered until release is called.
func (s *Server) Stall(method string) (release func()) {
	gate := make(chan struct{})
	s.do(func() { s.stalls[method] = gate })
	return sync.OnceFunc(func() { close(gate) })
}

// RefuseMarkdown makes every markdown block invalid.
func (s *Server) RefuseMarkdown() { s.do(func() { s.noMarkdown = true }) }

// Revoke takes scopes from the bot's token.
func (s *Server) Revoke(scopes ...string) {
	s.do(func() {
		s.scopes = slices.DeleteFunc(s.scopes, func(scope string) bool { return slices.Contains(scopes, scope) })
	})
}

// Advance ages streams, response URLs and rate limits as if d had passed.
func (s *Server) Advance(d time.Duration) { s.do(func() { s.skipped += s.scaled(d) }) }

func (s *Server) do(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

// The unexported methods expect the lock to be held, except for the serve…
// handlers, write, request and addUser.

func (s *Server) now() time.Time { return time.Now().Add(s.skipped) }

func (s *Server) scaled(d time.Duration) time.Duration { return d / s.speed }

func (s *Server) id(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%08d", prefix, s.serial)
}

func (s *Server) timestamp() string {
	s.clock = max(s.clock+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.clock/1e6, s.clock%1e6)
}

// An object is a JSON object.
type object = map[string]any

// as returns v if it is a T, and otherwise T's zero value.
func as[T any](v any) T {
	t, _ := v.(T)
	return t
}

func first(values ...any) (text string) {
	for _, v := range values {
		text = cmp.Or(text, as[string](v))
	}
	return text
}
