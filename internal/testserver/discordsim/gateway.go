package discordsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	intentGuilds         = 1 << 0
	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	intentContent        = 1 << 15

	opHeartbeat = 1
	opIdentify  = 2
	opResume    = 6

	frameReconnect = `{"op":7,"d":null}`
	frameInvalid   = `{"op":9,"d":false}`
	frameAck       = `{"op":11}`

	dailyLogins = 1000
	// replayLimit bounds a session's memory. A bot that is further behind cannot resume.
	replayLimit = 20000
)

// A conn is one socket. Its frames are queued, so that a frozen bot holds up no one else.
type conn struct {
	ws      *websocket.Conn
	wake    chan struct{}
	queue   []string
	session *session
}

// A session outlives its conn, so that it can be resumed.
type session struct {
	id      string
	conn    *conn
	left    time.Time // when conn became nil
	intents int
	shard   [2]uint64
	seq     int
	frames  []string // the last is number seq
}

func (c *conn) send(frames ...string) {
	c.queue = append(c.queue, frames...)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *conn) closeWith(code int) {
	// The bot's reaction is the same if the frame does not get through.
	_ = c.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
}

func (n *session) dispatch(event string, data []byte) {
	n.seq++
	frame := fmt.Sprintf(`{"op":0,"t":%q,"s":%d,"d":%s}`, event, n.seq, data)
	if n.frames = append(n.frames, frame); len(n.frames) > 2*replayLimit {
		n.frames = slices.Clone(n.frames[replayLimit:])
	}
	if n.conn != nil {
		n.conn.send(frame)
	}
}

func encode(v object) []byte {
	data, _ := json.Marshal(v) // it holds only plain values
	return data
}

// broadcast sends an event in c to every session that has the intent and the shard for it.
func (s *Server) broadcast(c *channel, event string, intent int, render func(content bool) object) {
	var key uint64
	if c.kind != typeDM {
		key = number(GuildID) >> 22
	}
	for id, n := range s.sessions {
		if s.expired(n) {
			delete(s.sessions, id)
		} else if n.intents&intent == intent && key%n.shard[1] == n.shard[0] {
			n.dispatch(event, encode(render(n.intents&intentContent != 0)))
		}
	}
}

func (s *Server) expired(n *session) bool { return n.conn == nil && s.now().Sub(n.left) > sessionLife }

func (s *Server) gatewayURL() string {
	return "ws" + strings.TrimPrefix(s.http.URL, "http") + "/gateway"
}

func (s *Server) gatewayInfo(*call) *response {
	return ok(object{"url": s.gatewayURL(), "shards": 1, "session_start_limit": object{
		"total": dailyLogins, "remaining": s.loginsLeft, "reset_after": (24 * time.Hour).Milliseconds(), "max_concurrency": 1,
	}})
}

type login struct {
	Token     string    `json:"token"`
	Intents   int       `json:"intents"`
	Shard     [2]uint64 `json:"shard"`
	SessionID string    `json:"session_id"`
	Seq       int       `json:"seq"`
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	s.sockets.Add(1)
	defer s.sockets.Done()
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer ws.Close()
	c := &conn{ws: ws, wake: make(chan struct{}, 1)}
	s.do(func() { s.greet(c) })
	s.sockets.Go(func() { s.pump(c) })
	for err == nil {
		var frame struct {
			Op int             `json:"op"`
			D  json.RawMessage `json:"d"`
		}
		if err = ws.ReadJSON(&frame); err == nil {
			s.do(func() { s.receive(c, frame.Op, frame.D) })
		}
	}
	s.do(func() {
		if c.session != nil && websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
			delete(s.sessions, c.session.id)
		}
		s.detach(c)
		delete(s.conns, c)
		close(c.wake)
	})
}

func (s *Server) greet(c *conn) {
	if s.conns == nil { // shut down
		c.ws.Close()
		return
	}
	s.conns[c] = true
	if s.interrupt {
		s.interrupt = false
		c.send(frameReconnect)
		return
	}
	c.send(fmt.Sprintf(`{"op":10,"d":{"heartbeat_interval":%d}}`, s.heartbeat.Milliseconds()))
}

func (s *Server) pump(c *conn) {
	for range c.wake {
		var frames []string
		s.do(func() { frames, c.queue = c.queue, nil })
		for _, frame := range frames {
			if c.ws.WriteMessage(websocket.TextMessage, []byte(frame)) != nil {
				return
			}
		}
	}
}

func (s *Server) detach(c *conn) {
	if n := c.session; n != nil {
		n.conn, n.left, c.session = nil, s.now(), nil
	}
}

func (s *Server) receive(c *conn, op int, data []byte) {
	in := login{Shard: [2]uint64{0, 1}}
	switch {
	case op == opHeartbeat && !s.silent:
		c.send(frameAck)
	case op != opIdentify && op != opResume:
	case json.Unmarshal(data, &in) != nil:
		c.closeWith(4002)
	case c.session != nil:
		c.closeWith(4005)
	case strings.TrimPrefix(in.Token, "Bot ") != Token:
		c.closeWith(4004)
	case op == opResume:
		s.resume(c, in)
	case in.Intents&intentContent != 0 && !s.content:
		c.closeWith(4014)
	case in.Shard[0] >= in.Shard[1]:
		c.closeWith(4010)
	default:
		s.identifies++
		s.loginsLeft--
		n := &session{id: s.newID(), conn: c, intents: in.Intents, shard: in.Shard}
		c.session, s.sessions[n.id] = n, n
		n.dispatch("READY", encode(object{
			"user": s.users[BotID].json(), "application": object{"id": BotID}, "session_id": n.id,
			"resume_gateway_url": s.gatewayURL(), "guilds": []object{{"id": GuildID, "unavailable": true}},
		}))
		n.dispatch("GUILD_CREATE", encode(s.guild()))
	}
}

func (s *Server) resume(c *conn, in login) {
	n := s.sessions[in.SessionID]
	switch {
	case s.resumeClose != 0:
		c.closeWith(s.resumeClose)
	case n == nil || s.expired(n) || n.seq-in.Seq > len(n.frames):
		c.send(frameInvalid)
	case in.Seq > n.seq:
		c.closeWith(4007)
	default:
		if old := n.conn; old != nil {
			s.detach(old)
			old.ws.Close()
		}
		c.session, n.conn = n, c
		c.send(n.frames[len(n.frames)-(n.seq-in.Seq):]...)
		n.dispatch("RESUMED", []byte("{}"))
	}
}
