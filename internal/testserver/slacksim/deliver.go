package slacksim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The types of envelope.
const (
	eventsAPI    = "events_api"
	slashCommand = "slash_commands"
	interactive  = "interactive"
)

const ackWindow = 3 * time.Second

// An envelope is a payload on its way to the bot.
type envelope struct {
	kind    string
	payload object
	id      string // the same in each attempt, so that a late acknowledgement counts
	attempt int
	timer   *time.Timer
}

// DeliverTo sends payloads to these URLs in turn, signed, instead of to sockets.
func (s *Server) DeliverTo(urls ...string) {
	s.do(func() {
		s.urls = urls
		s.flush()
	})
}

// Pending counts the payloads that are yet to be acknowledged or given up.
func (s *Server) Pending() (n int) {
	s.do(func() { n = len(s.unacked) })
	return n
}

func (s *Server) flush() {
	waiting := s.waiting
	s.waiting = nil
	for _, env := range waiting {
		if s.unacked[env.id] != nil {
			s.deliver(env)
		}
	}
}

func (s *Server) deliver(env *envelope) {
	if env.id == "" {
		env.id = s.id("envelope-")
		s.unacked[env.id] = env
	}
	s.turn++
	switch {
	case s.shutDown:
		return
	case len(s.urls) > 0:
		go s.request(s.urls[s.turn%len(s.urls)], *env)
	case len(s.sockets) > 0:
		s.sockets[s.turn%len(s.sockets)].send(object{"type": env.kind, "envelope_id": env.id, "payload": env.payload,
			"retry_attempt": env.attempt, "accepts_response_payload": env.kind != eventsAPI})
	default:
		s.waiting = append(s.waiting, env)
		return
	}
	env.timer = time.AfterFunc(s.scaled(ackWindow), func() { s.do(func() { s.retry(env) }) })
}

func (s *Server) retry(env *envelope) {
	env.attempt++
	if env.kind != eventsAPI {
		delete(s.unacked, env.id)
	}
	if s.unacked[env.id] != nil {
		s.deliver(env)
	}
}

func (s *Server) acknowledge(id string) {
	if env := s.unacked[id]; env != nil && env.timer != nil {
		env.timer.Stop()
		delete(s.unacked, id)
	}
}

// request delivers over HTTP. It runs without the lock.
func (s *Server) request(to string, env envelope) {
	data, _ := json.Marshal(env.payload) // decoded JSON always encodes
	body, contentType := string(data), "application/json"
	if env.kind != eventsAPI {
		form := url.Values{}
		if env.kind == interactive {
			form.Set("payload", body)
		} else {
			for name, value := range env.payload {
				form.Set(name, as[string](value))
			}
		}
		body, contentType = form.Encode(), "application/x-www-form-urlencoded"
	}
	req, err := http.NewRequest(http.MethodPost, to, strings.NewReader(body))
	if err != nil {
		return
	}
	req.Header = Sign(SigningSecret, time.Now(), body)
	req.Header.Set("Content-Type", contentType)
	if env.attempt > 0 {
		req.Header.Set("X-Slack-Retry-Num", strconv.Itoa(env.attempt))
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return
	}
	resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		s.do(func() { s.acknowledge(env.id) })
	}
}

// Sign returns the headers with which Slack would vouch for a body at a time.
func Sign(secret string, at time.Time, body string) http.Header {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", at.Unix(), body)
	return http.Header{
		"X-Slack-Request-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
		"X-Slack-Signature":         {"v0=" + hex.EncodeToString(mac.Sum(nil))},
	}
}
