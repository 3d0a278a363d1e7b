package slacksim

import (
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets   = 10
	pingInterval = 10 * time.Second
)

// A socket queues its frames without bound, so that a frozen bot blocks nobody.
type socket struct {
	conn   *websocket.Conn
	frames []object // under the server's lock
	wake   chan struct{}
}

func (k *socket) send(frame object) {
	k.frames = append(k.frames, frame)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Connections counts the sockets that are being sent events.
func (s *Server) Connections() (n int) {
	s.do(func() { n = len(s.sockets) })
	return n
}

// Drop cuts every socket without warning.
func (s *Server) Drop() {
	s.do(func() {
		for k := range s.open {
			k.conn.Close()
		}
		s.sockets = nil
	})
}

// Disconnect tells every socket to go, for a reason such as refresh_requested
// or link_disabled, and sends it nothing more.
func (s *Server) Disconnect(reason string) {
	s.do(func() {
		for _, k := range s.sockets {
			k.send(object{"type": "disconnect", "reason": reason})
		}
		s.sockets = nil
	})
}

// SetPings stops or resumes the pings that show a socket to be alive.
func (s *Server) SetPings(on bool) { s.do(func() { s.quiet = !on }) }

func (s *Server) openConnection(*channel, object) (object, string) {
	if len(s.sockets) >= maxSockets {
		return nil, "too_many_websockets"
	}
	return object{"url": "ws://" + s.web.Listener.Addr().String() + "/socket?ticket=" + s.id("")}, ""
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{conn: conn, wake: make(chan struct{}, 1)}
	s.do(func() {
		if s.shutDown {
			conn.Close()
		}
		s.sockets, s.open[k] = append(s.sockets, k), true
		k.send(object{"type": "hello", "num_connections": len(s.sockets), "connection_info": object{"app_id": appID}})
		s.flush()
	})
	defer s.do(func() {
		s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == k })
		delete(s.open, k)
		close(k.wake)
	})
	go s.serveFrames(k)
	for {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if conn.ReadJSON(&ack) != nil {
			return
		}
		s.do(func() { s.acknowledge(ack.ID) })
	}
}

// serveFrames writes frames and pings until the socket's reader ends.
func (s *Server) serveFrames(k *socket) {
	pings := time.NewTicker(s.scaled(pingInterval))
	defer pings.Stop()
	for {
		select {
		case <-pings.C:
			var quiet bool
			if s.do(func() { quiet = s.quiet }); !quiet {
				_ = k.conn.WriteMessage(websocket.PingMessage, []byte("ping")) // the reader notices a broken socket
			}
		case _, open := <-k.wake:
			if !open {
				return
			}
			var frames []object
			s.do(func() { frames, k.frames = k.frames, nil })
			for _, frame := range frames {
				_ = k.conn.WriteJSON(frame) // likewise
			}
		}
	}
}
