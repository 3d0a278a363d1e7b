// Package discordsim is a loopback Discord with one guild and its DMs. It holds
// a bot to Discord's documented rules on sessions, intents, sizes, nonces,
// interactions and rate limits.
package discordsim

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

// The fixed names of the simulation.
const (
	// BotID is the id of both the bot's user and its application.
	BotID   = "900000000000000001"
	GuildID = "900000000000000002"
	// RoleID is the bot's managed role.
	RoleID = "900000000000000003"
	// Token starts with BotID in base64, as a real one would.
	Token = "OTAwMDAwMDAwMDAwMDAwMDAx.simulated.token"
)

// Lifetimes, on the clock that [Server.Advance] moves.
const (
	sessionLife    = 3 * time.Minute
	nonceLife      = 3 * time.Minute
	responseLife   = 3 * time.Second
	tokenLife      = 15 * time.Minute
	attachmentLife = 24 * time.Hour
)

type object = map[string]any

// A Server is a simulated Discord. It is safe for concurrent use.
type Server struct {
	http       *httptest.Server
	sockets    sync.WaitGroup
	content    bool
	rateLimits bool
	heartbeat  time.Duration

	mu           sync.Mutex
	skipped      time.Duration
	lastID       uint64
	users        map[string]*user
	roles        []object
	channels     map[string]*channel
	messages     map[string]*message
	nonces       map[string]*message
	interactions map[string]*interaction // by token
	commands     map[string]command
	conns        map[*conn]bool
	sessions     map[string]*session
	buckets      map[string]*bucket
	requests     map[string]int
	violations   []string
	broken       map[string]testserver.Fault // by route
	fault        func(string) testserver.Fault

	identifies, loginsLeft, limited int
	resumeClose                     int
	silent, interrupt               bool
}

var _ testserver.Platform = (*Server)(nil)

// An Option changes how a server behaves.
type Option func(*Server)

// MessageContent switches the privileged intent on, in the portal and in Config.
func MessageContent() Option { return func(s *Server) { s.content = true } }

// RateLimits allows 50 requests a second, and 5 posts and 5 edits in 5 seconds
// for each channel. Without it, only faults give a 429.
func RateLimits() Option { return func(s *Server) { s.rateLimits = true } }

// Heartbeat sets the gateway's heartbeat interval. The default is 41.25 seconds.
func Heartbeat(interval time.Duration) Option { return func(s *Server) { s.heartbeat = interval } }

// New starts a server, which runs until Shutdown.
func New(options ...Option) *Server {
	s := &Server{
		heartbeat: 41250 * time.Millisecond, loginsLeft: dailyLogins,
		users:    map[string]*user{BotID: {id: BotID, name: "switchboard", bot: true}},
		channels: map[string]*channel{}, messages: map[string]*message{}, nonces: map[string]*message{},
		interactions: map[string]*interaction{}, conns: map[*conn]bool{}, sessions: map[string]*session{},
		buckets: map[string]*bucket{}, requests: map[string]int{}, broken: map[string]testserver.Fault{},
	}
	for _, option := range options {
		option(s)
	}
	s.http = httptest.NewUnstartedServer(s.routes())
	s.http.Start()
	return s
}

// Shutdown closes every connection and stops the server.
func (s *Server) Shutdown() {
	s.http.Close()
	s.do(func() {
		for c := range s.conns {
			c.ws.Close()
		}
		s.conns = nil
	})
	s.sockets.Wait()
}

func (s *Server) do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Name returns "discord".
func (s *Server) Name() string { return "discord" }

// APIURL is the value for discord.api_url.
func (s *Server) APIURL() string { return s.http.URL + "/api/" }

// Config returns a [discord] section for this server.
func (s *Server) Config() string {
	return fmt.Sprintf("[discord]\ntoken = %q\napi_url = %q\nmessage_content = %t\n", Token, s.APIURL(), s.content)
}

// Advance ages sessions, nonces, interactions, attachment addresses and rate
// limits by d. Ids and timestamps keep to the real clock, which the bot shares.
func (s *Server) Advance(d time.Duration) { s.do(func() { s.skipped += d }) }

func (s *Server) now() time.Time { return time.Now().Add(s.skipped) }

const epoch = 1420070400000

func (s *Server) newID() string {
	s.lastID = max(s.lastID+1, uint64(time.Now().UnixMilli()-epoch)<<22)
	return strconv.FormatUint(s.lastID, 10)
}

func number(id string) uint64 {
	n, _ := strconv.ParseUint(id, 10, 64)
	return n
}

// SetFault has fn decide the fate of each post and edit, given its method, path
// and body. A Fault with both Lose and Status carries out the write and then
// answers with that status.
func (s *Server) SetFault(fn func(text string) testserver.Fault) { s.do(func() { s.fault = fn }) }

// Break gives every call of a route, reads included, a fault. The zero Fault mends the route.
func (s *Server) Break(route string, f testserver.Fault) { s.do(func() { s.broken[route] = f }) }

// Violations lists live pings, links that could unfurl and broken size limits.
func (s *Server) Violations() (all []string) {
	s.do(func() { all = slices.Clone(s.violations) })
	return all
}

// Requests counts the calls of a route, such as "POST /channels/{channel}/messages".
func (s *Server) Requests(route string) (n int) {
	s.do(func() { n = s.requests[route] })
	return n
}

// Limited counts the 429s that the standing rate limits have given.
func (s *Server) Limited() (n int) {
	s.do(func() { n = s.limited })
	return n
}
