// Package mcptools offers the allowed tools of an MCP server to experts. A
// server that is down has no tools, and harms nothing else.
package mcptools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/agents"
)

const (
	// patience is how long questions wait for a connection. The attempt goes on
	// without them, since a server may have to be downloaded before it starts.
	patience       = 5 * time.Second
	connectTimeout = time.Minute

	firstRetry, lastRetry = time.Second, 2 * time.Minute
	defaultTimeout        = time.Minute
)

// Config describes one server, which has either a Command or a URL.
type Config struct {
	Name string
	// Command runs in Dir, with Env added to a bare environment.
	Command []string
	Env     map[string]string
	Dir     string
	// URL is called with Headers.
	URL     string
	Headers map[string]string
	// Tools are those that may be used. One of Approvers must allow each call
	// of a tool that is not among SafeTools.
	Tools, SafeTools, Approvers []string
	// Timeout bounds one call. Zero means a minute.
	Timeout time.Duration
}

// A Server is one of [[mcp_servers]]. It is safe for concurrent use.
type Server struct {
	cfg  Config
	log  *slog.Logger
	life context.Context
	stop context.CancelFunc
	wg   sync.WaitGroup

	mu      sync.Mutex
	current *link
	wait    time.Duration // before the next attempt, should this one fail
}

// A link is one attempt to connect, and the session that came of it.
type link struct {
	began time.Time
	drop  context.CancelFunc
	ended <-chan struct{} // closed by drop
	ready chan struct{}   // closed once the fields below are set

	session *mcp.ClientSession
	tools   []agents.Tool
	missing []string
	err     error
	retryAt time.Time
}

// New returns a server that connects on first use. A nil log means [slog.Default].
func New(cfg Config, log *slog.Logger) *Server {
	cfg.Timeout = cmp.Or(cfg.Timeout, defaultTimeout)
	s := &Server{cfg: cfg, log: cmp.Or(log, slog.Default()).With("mcp_server", cfg.Name), wait: firstRetry}
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

// Allowed is the allow-list, in the server's own names.
func (s *Server) Allowed() []string { return slices.Clone(s.cfg.Tools) }

// Tools returns the allowed tools that the server has, named by [Server.ToolName],
// or none while it is down. It waits only in the first seconds of a connection.
func (s *Server) Tools(ctx context.Context) []agents.Tool {
	l, err := s.connected(ctx, patience)
	if err != nil {
		return nil
	}
	return slices.Clone(l.tools)
}

// Check connects, and reports what the operator must fix.
func (s *Server) Check(ctx context.Context) error {
	l, err := s.answering(ctx, 2*connectTimeout)
	switch {
	case err != nil && s.cfg.URL != "":
		return fmt.Errorf("mcp_servers.url: %s did not answer; check the address and headers: %w", s.cfg.Name, err)
	case err != nil:
		return fmt.Errorf("mcp_servers.command: %s did not start; check the command and env: %w", s.cfg.Name, err)
	case len(l.missing) > 0:
		return fmt.Errorf("mcp_servers.tools: %s has no tool called %s; correct the name or remove it",
			s.cfg.Name, strings.Join(l.missing, " or "))
	}
	return nil
}

// Close ends the session and waits for the server's process, if there is one.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.wg.Wait()
}

// connected returns a session, waiting until the attempt is limit old.
func (s *Server) connected(ctx context.Context, limit time.Duration) (*link, error) {
	l := s.link()
	if l == nil {
		return nil, errors.New("the bot is stopping")
	}
	if isClosed(l.ready) {
		return l, l.err
	}
	select {
	case <-l.ready:
		return l, l.err
	case <-time.After(time.Until(l.began.Add(limit))):
		return nil, errors.New("it is still starting")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// answering is connected for a caller that has one chance: it replaces a
// session that the server has forgotten, as after its restart.
func (s *Server) answering(ctx context.Context, limit time.Duration) (*link, error) {
	l, err := s.connected(ctx, limit)
	if err != nil {
		return nil, err
	}
	probe, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// A slow answer may come from a server that is busy with another call.
	if err := l.session.Ping(probe, nil); err == nil || refused(err) || probe.Err() != nil {
		return l, ctx.Err()
	}
	l.drop()
	return s.connected(ctx, limit)
}

// link returns the current attempt, or begins one if it is due. It is nil after Close.
func (s *Server) link() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil
	}
	if l := s.current; l != nil && (!isClosed(l.ready) || !isClosed(l.ended) || time.Now().Before(l.retryAt)) {
		return l
	}
	ctx, drop := context.WithCancel(s.life)
	l := &link{began: time.Now(), drop: drop, ended: ctx.Done(), ready: make(chan struct{})}
	s.current = l
	s.wg.Go(func() { s.keep(ctx, l) })
	return l
}

// keep connects, and holds the session until either side ends it.
func (s *Server) keep(ctx context.Context, l *link) {
	l.err = s.connect(ctx, l)
	s.mu.Lock()
	if l.err == nil {
		s.wait = firstRetry
	} else {
		l.retryAt, s.wait = time.Now().Add(s.wait), min(2*s.wait, lastRetry)
		l.drop()
	}
	s.mu.Unlock()
	switch {
	case s.life.Err() != nil:
	case l.err != nil:
		s.log.Warn("an MCP server is down, so its tools are off", "error", l.err, "retry_in", time.Until(l.retryAt).Round(time.Second))
	case len(l.missing) > 0:
		s.log.Warn("an MCP server lacks tools that mcp_servers.tools lists", "tools", l.missing)
	}
	close(l.ready)
	if l.err != nil {
		return
	}
	s.wg.Go(func() {
		_ = l.session.Wait() // its error may quote a message
		l.drop()
	})
	<-ctx.Done()
	if s.life.Err() == nil {
		s.log.Warn("the connection to an MCP server was lost")
	}
	_ = l.session.Close()
}

func (s *Server) connect(life context.Context, l *link) (err error) {
	ctx, cancel := context.WithTimeout(life, connectTimeout)
	defer cancel()
	var stderr tail
	client := mcp.NewClient(&mcp.Implementation{Name: "switchboard", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		// Another round trip would be a second call on one approval.
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	if l.session, err = client.Connect(ctx, s.transport(life, &stderr), nil); err != nil {
		return s.redact(err.Error() + " " + stderr.String())
	}
	l.missing = s.Allowed()
	for tool, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			_ = l.session.Close()
			return s.redact("list tools: " + err.Error())
		}
		if slices.Contains(l.missing, tool.Name) {
			l.missing = slices.DeleteFunc(l.missing, func(name string) bool { return name == tool.Name })
			l.tools = append(l.tools, s.tool(tool))
		}
	}
	return nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
