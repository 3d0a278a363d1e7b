package mcptools

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/internal/text/clip"
)

const (
	maxReplyBytes = 16 << 20
	exitGrace     = 2 * time.Second
)

// inherited are the only variables of the bot's that a server's process gets.
var inherited = []string{"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"SYSTEMROOT", "PATHEXT", "TEMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}

// transport reaches the server. A process is stopped when life ends, since a
// session does not close while a call is waiting.
func (s *Server) transport(life context.Context, stderr *tail) mcp.Transport {
	if len(s.cfg.Command) == 0 {
		client := &http.Client{Transport: headers(s.cfg.Headers), CheckRedirect: sameOrigin}
		return &mcp.StreamableClientTransport{Endpoint: s.cfg.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
	}
	cmd := exec.CommandContext(life, s.cfg.Command[0], s.cfg.Command[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = s.cfg.Dir, stderr, exitGrace
	cmd.Env = []string{} // nil would mean all of the bot's
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range s.cfg.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: exitGrace}
}

// headers adds itself to each request, and bounds the reply.
type headers map[string]string

func (h headers) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, value := range h {
		req.Header.Set(name, value)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxReplyBytes)
	}
	return resp, err
}

// sameOrigin keeps the headers, which hold keys, from following a redirect elsewhere.
func sameOrigin(req *http.Request, via []*http.Request) error {
	if first := via[0].URL; req.URL.Scheme != first.Scheme || req.URL.Host != first.Host || len(via) > 3 {
		return http.ErrUseLastResponse
	}
	return nil
}

// redact makes an error of text, without the parts of the config that may be keys.
func (s *Server) redact(text string) error {
	const shortest = 6 // anything less is a setting such as "true"
	secrets := slices.Concat(s.cfg.Command[min(1, len(s.cfg.Command)):], slices.Collect(maps.Values(s.cfg.Env)), []string{s.cfg.URL})
	for _, value := range s.cfg.Headers {
		secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:]) // after a scheme such as Bearer
	}
	if u, err := url.Parse(s.cfg.URL); err == nil {
		password, _ := u.User.Password()
		secrets = append(secrets, u.RawQuery, u.EscapedPath(), u.User.Username(), password)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return errors.New(clip.Line(text, 600))
}

// A tail holds the last lines that a process wrote, to say why it did not start.
type tail struct {
	mu   sync.Mutex
	text string
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 500
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text += string(p); len(t.text) > most {
		// Part of a line may be part of a key, which redact would not know.
		_, t.text, _ = strings.Cut(t.text[len(t.text)-most:], "\n")
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text
}
