package discordsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

type call struct {
	*http.Request
	route   string
	header  http.Header // of the response
	payload []byte
	files   []testserver.File
	channel *channel // if the route has one
}

type response struct {
	status int
	body   any
}

func ok(body any) *response { return &response{http.StatusOK, body} }

func failure(status, code int, text string) *response {
	return &response{status, object{"code": code, "message": text}}
}

var (
	noContent      = &response{status: http.StatusNoContent}
	invalidBody    = failure(http.StatusBadRequest, 50035, "Invalid Form Body")
	unknownMessage = failure(http.StatusNotFound, 10008, "Unknown Message")
	unknownMember  = failure(http.StatusNotFound, 10007, "Unknown Member")
	wrongChannel   = failure(http.StatusBadRequest, 50024, "Cannot execute action on this channel type")
	noAccess       = failure(http.StatusForbidden, 50001, "Missing Access")
	noPermission   = failure(http.StatusForbidden, 50013, "Missing Permissions")
)

func (s *Server) routes() http.Handler {
	api := http.NewServeMux()
	for route, handle := range map[string]func(*call) *response{
		"GET /gateway":                                        s.gatewayInfo,
		"GET /gateway/bot":                                    s.gatewayInfo,
		"GET /applications/@me":                               s.application,
		"PUT /applications/{app}/commands":                    s.register,
		"GET /users/@me":                                      func(*call) *response { return ok(s.users[BotID].json()) },
		"GET /users/@me/guilds":                               s.ownGuilds,
		"GET /guilds/" + GuildID:                              func(*call) *response { return ok(s.guild()) },
		"GET /guilds/" + GuildID + "/members/{user}":          s.member,
		"GET /channels/{channel}":                             func(c *call) *response { return ok(c.channel.json()) },
		"POST /channels/{channel}/typing":                     s.typing,
		"GET /channels/{channel}/messages":                    s.history,
		"POST /channels/{channel}/messages":                   s.create,
		"GET /channels/{channel}/messages/{message}":          s.channelMessage,
		"PATCH /channels/{channel}/messages/{message}":        s.channelMessage,
		"DELETE /channels/{channel}/messages/{message}":       s.channelMessage,
		"POST /channels/{channel}/messages/{message}/threads": s.startThread,
		"GET /channels/{channel}/threads/archived/public":     s.archivedThreads,
		"GET /channels/{channel}/thread-members/{user}":       s.threadMember,
		"GET /guilds/" + GuildID + "/threads/active":          s.activeThreads,
		"POST /users/@me/channels":                            s.createDM,
		"POST /interactions/{id}/{token}/callback":            s.callback,
		"POST /webhooks/{app}/{token}":                        s.webhook,
		"GET /webhooks/{app}/{token}/messages/{message}":      s.webhook,
		"PATCH /webhooks/{app}/{token}/messages/{message}":    s.webhook,
		"DELETE /webhooks/{app}/{token}/messages/{message}":   s.webhook,
	} {
		api.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			s.serve(w, &call{Request: r, route: route, header: w.Header()}, handle)
		})
	}
	mux := http.NewServeMux()
	mux.Handle("/api/v9/", http.StripPrefix("/api/v9", api))
	mux.Handle("/api/v10/", http.StripPrefix("/api/v10", api))
	mux.HandleFunc("GET /gateway", s.serveGateway)
	mux.HandleFunc("GET /attachments/{message}/{index}", s.serveAttachment)
	return mux
}

// writes reports whether the call posts or edits a message.
func (c *call) writes() bool {
	return c.Method == http.MethodPatch ||
		c.Method == http.MethodPost && (strings.HasSuffix(c.route, "/messages") || strings.HasSuffix(c.route, "{token}"))
}

func (s *Server) serve(w http.ResponseWriter, c *call, handle func(*call) *response) {
	body, err := io.ReadAll(c.Body)
	if err != nil || c.parse(body) != nil {
		invalidBody.write(w)
		return
	}
	var decide func(string) testserver.Fault
	s.do(func() {
		s.requests[c.route]++
		s.record(c)
		if c.writes() {
			decide = s.fault
		}
		if standing, ok := s.broken[c.route]; ok {
			decide = func(string) testserver.Fault { return standing }
		}
	})
	var fault testserver.Fault
	if decide != nil {
		fault = decide(c.Method + " " + c.URL.Path + " " + string(body))
	}
	var out *response
	switch {
	case fault.RetryAfter > 0:
		out = tooMany(c, fault.RetryAfter, false)
	case fault.Hang:
		<-c.Context().Done()
		return
	case fault.Code != "":
		failure(cmp.Or(fault.Status, http.StatusBadRequest), int(number(fault.Code)), "Refused").write(w)
		return
	case fault.Status == 0 || fault.Lose:
		s.do(func() {
			if out = s.admit(c); out == nil {
				out = handle(c)
			}
		})
		if fault.After != nil {
			fault.After()
		}
	}
	if fault.Status != 0 {
		out = failure(fault.Status, 0, http.StatusText(fault.Status))
	} else if fault.Lose {
		panic(http.ErrAbortHandler)
	}
	out.write(w)
}

func (r *response) write(w http.ResponseWriter) {
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	testserver.WriteJSON(w, r.status, r.body)
}

// parse separates the JSON from any files.
func (c *call) parse(body []byte) error {
	_, params, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if params["boundary"] == "" {
		c.payload = body
		return nil
	}
	for parts := multipart.NewReader(bytes.NewReader(body), params["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if part.FormName() == "payload_json" {
			c.payload = data
		} else {
			c.files = append(c.files, testserver.File{Name: part.FileName(), Data: data})
		}
	}
}

func (c *call) decode(v any) bool { return json.Unmarshal(c.payload, v) == nil }

// admit checks the token, the rate limits and the channel.
func (s *Server) admit(c *call) *response {
	if c.PathValue("token") != "" || c.route == "GET /gateway" {
		return nil
	}
	if c.Header.Get("Authorization") != "Bot "+Token {
		return failure(http.StatusUnauthorized, 0, "401: Unauthorized")
	}
	id := c.PathValue("channel")
	if refusal := s.limit(c, id); refusal != nil || id == "" {
		return refusal
	}
	if c.channel = s.channels[id]; c.channel == nil {
		return failure(http.StatusNotFound, 10003, "Unknown Channel")
	}
	if c.channel.denied&View != 0 {
		return noAccess
	}
	return nil
}

type bucket struct {
	left  int
	reset time.Time
}

func (s *Server) limit(c *call, channel string) *response {
	if !s.rateLimits {
		return nil
	}
	if left, wait := s.take("global", 50, time.Second); left < 0 {
		return tooMany(c, wait, true)
	}
	if !c.writes() {
		return nil
	}
	left, wait := s.take(c.route+channel, 5, 5*time.Second)
	c.header.Set("X-RateLimit-Bucket", fmt.Sprintf("%x", c.Method))
	c.header.Set("X-RateLimit-Limit", "5")
	c.header.Set("X-RateLimit-Remaining", strconv.Itoa(max(left, 0)))
	c.header.Set("X-RateLimit-Reset-After", fmt.Sprintf("%.3f", (wait+time.Millisecond).Seconds()))
	if left < 0 {
		return tooMany(c, wait, false)
	}
	return nil
}

// take counts a request. left is negative if there was no room for it.
func (s *Server) take(key string, limit int, per time.Duration) (left int, reset time.Duration) {
	b, now := s.buckets[key], s.now()
	if b == nil || !now.Before(b.reset) {
		b = &bucket{limit, now.Add(per)}
		s.buckets[key] = b
	}
	if b.left--; b.left < 0 {
		s.limited++
	}
	return b.left, b.reset.Sub(now)
}

func tooMany(c *call, wait time.Duration, global bool) *response {
	c.header.Set("Retry-After", fmt.Sprint(math.Ceil(wait.Seconds())))
	c.header.Set("X-RateLimit-Scope", "user")
	if global {
		c.header.Set("X-RateLimit-Scope", "global")
		c.header.Set("X-RateLimit-Global", "true")
	}
	return &response{http.StatusTooManyRequests, object{"message": "You are being rate limited.", "retry_after": wait.Seconds(),
		"global": global}}
}
