package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// The loop in this file stands in for slack-go's socketmode package, which
// leaves events of an unknown shape unacknowledged, hangs up before it redials,
// and retries a token of the wrong type for ever.

const (
	maxEvent   = 4 << 20
	usualEvent = 64 << 10
	// handover is how long a socket that Slack has recalled is still read.
	handover = 10 * time.Second
)

var errRecalled = errors.New("recalled by Slack")

// An envelope is one frame from Slack.
type envelope struct {
	Type    string          `json:"type"`
	ID      string          `json:"envelope_id"`
	Reason  string          `json:"reason"`
	Payload json.RawMessage `json:"payload"`
}

// A receipt acknowledges an envelope.
type receipt struct {
	ID string `json:"envelope_id"`
}

// A socket is one Socket Mode connection that Slack has greeted.
type socket struct {
	conn    *websocket.Conn
	silence time.Duration
	writing sync.Mutex
	// frame is used again for each reading, since Slack sends several events for one question.
	frame bytes.Buffer
}

// runSockets keeps a socket open until ctx ends.
func (a *Adapter) runSockets(ctx context.Context, in *intake) error {
	ctx, cancel := context.WithCancel(ctx)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	up := false
	report := func(now bool) {
		if up != now {
			up = now
			in.inbox.Connected(up)
		}
	}
	defer report(false)

	for {
		s, err := persist(ctx, a.cfg.Logger, func(ctx context.Context) (*socket, error) {
			s, err := a.dial(ctx)
			report(err == nil)
			return s, err
		})
		if err != nil {
			return err
		}
		opened, ended := time.Now(), make(chan error, 1)
		readers.Go(func() { s.listen(ctx, in, ended) })
		err = <-ended
		if _, fatal := errors.AsType[*setupError](err); fatal || ctx.Err() != nil {
			return err
		}
		if !errors.Is(err, errRecalled) {
			report(false)
			a.cfg.Logger.Warn("socket lost", "error", err)
		}
		sleep(ctx, time.Second-time.Since(opened)) // a server that hangs up at once is not redialled in a spin
	}
}

func (a *Adapter) socketURL(ctx context.Context) (url string, err error) {
	err = a.call(ctx, "apps.connections.open", func(ctx context.Context) (err error) {
		_, url, err = a.api.StartSocketModeContext(ctx)
		return err
	})
	if err != nil {
		return "", diagnose(err, "slack.app_token", appTokenFix)
	}
	return url, nil
}

// dial opens a socket and waits for Slack's hello.
func (a *Adapter) dial(ctx context.Context) (*socket, error) {
	url, err := a.socketURL(ctx)
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: callTimeout, ReadBufferSize: 32 << 10}
	conn, _, err := dialer.DialContext(ctx, url, nil)
	if err != nil {
		return nil, fmt.Errorf("open socket: %w", err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	s := &socket{conn: conn, silence: a.silence}
	conn.SetReadLimit(maxEvent)
	conn.SetPingHandler(s.pong)
	for {
		env, err := s.read()
		if err != nil {
			conn.Close()
			return nil, fmt.Errorf("wait for hello: %w", err)
		}
		if env.Type == "hello" {
			return s, nil
		}
	}
}

// listen feeds the intake until the socket closes. It sends one error on ended
// as soon as another socket is needed, which for a recall is before that.
func (s *socket) listen(ctx context.Context, in *intake, ended chan<- error) {
	defer s.conn.Close()
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()
	var once sync.Once
	for {
		env, err := s.read()
		switch {
		case err != nil:
			once.Do(func() { ended <- err })
			return
		case env.Type == "disconnect":
			once.Do(func() {
				time.AfterFunc(handover, func() { s.conn.Close() })
				ended <- errRecalled
			})
		case env.ID != "":
			in.take(env.Type, env.Payload, func(ok bool) {
				if ok {
					s.ack(env.ID)
				}
			})
		}
	}
}

func (s *socket) read() (env envelope, err error) {
	if err := s.conn.SetReadDeadline(time.Now().Add(s.silence)); err != nil {
		return env, err
	}
	_, next, err := s.conn.NextReader()
	if err != nil {
		return env, err
	}
	if s.frame.Reset(); s.frame.Cap() > usualEvent {
		s.frame = bytes.Buffer{}
	}
	if _, err := s.frame.ReadFrom(next); err != nil {
		return env, err
	}
	_ = json.Unmarshal(s.frame.Bytes(), &env) // whatever could be read is used; a frame with no id needs no answer
	if env.Type == "disconnect" && env.Reason == "link_disabled" {
		return env, &setupError{"slack.app_token", "Socket Mode is switched off", "switch it on in the app's settings"}
	}
	return env, nil
}

func (s *socket) pong(data string) error {
	deadline := time.Now().Add(s.silence)
	_ = s.conn.WriteControl(websocket.PongMessage, []byte(data), deadline) // a broken socket fails its next read
	return s.conn.SetReadDeadline(deadline)
}

func (s *socket) ack(id string) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(handover)) // cannot fail before the write
	if err := s.conn.WriteJSON(receipt{id}); err != nil {
		s.conn.Close() // Slack sends the event again, on the next socket
	}
}
