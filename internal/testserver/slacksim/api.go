package slacksim

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

// A method is one call of the Web API. It returns its result or an error code.
type method struct {
	run       func(*Server, *channel, object) (object, string)
	scope     string
	perMinute int
	inChannel bool // it needs a channel that the bot is in
	writes    bool // it is subject to SetFault, and refused in an archive
}

var methods = map[string]method{
	"apps.connections.open":        {run: (*Server).openConnection},
	"auth.test":                    {run: (*Server).authTest},
	"users.info":                   {(*Server).usersInfo, "users:read", 100, false, false},
	"users.list":                   {(*Server).usersList, "users:read", 20, false, false},
	"conversations.info":           {(*Server).channelInfo, "channels:read", 50, false, false},
	"conversations.members":        {(*Server).members, "channels:read", 100, false, false},
	"conversations.open":           {(*Server).openDM, "im:write", 50, false, false},
	"views.publish":                {(*Server).publishView, "", 100, false, false},
	"agents.sessions.setStatus":    {(*Server).setSession, "chat:write", 100, true, false},
	"conversations.history":        {(*Server).history, "channels:history", 50, true, false},
	"conversations.replies":        {(*Server).replies, "channels:history", 50, true, false},
	"assistant.threads.setStatus":  {(*Server).setStatus, "chat:write", 600, true, false},
	"chat.postMessage":             {(*Server).postMessage, "chat:write", 60, true, true},
	"chat.postEphemeral":           {(*Server).postEphemeral, "chat:write", 100, true, true},
	"chat.update":                  {(*Server).update, "chat:write", 50, true, true},
	"chat.delete":                  {(*Server).delete, "chat:write", 50, true, true},
	"chat.startStream":             {(*Server).startStream, "chat:write", 20, true, true},
	"chat.appendStream":            {(*Server).appendStream, "chat:write", 100, true, true},
	"chat.stopStream":              {(*Server).stopStream, "chat:write", 20, true, true},
	"files.getUploadURLExternal":   {(*Server).uploadURL, "files:write", 100, false, false},
	"files.completeUploadExternal": {(*Server).completeUpload, "files:write", 100, true, true},
	"files.info":                   {(*Server).fileInfo, "files:read", 100, false, false},
	"files.delete":                 {(*Server).deleteFile, "files:write", 50, false, false},

	"assistant.threads.setSuggestedPrompts": {(*Server).setPrompts, "assistant:write", 100, true, false},
}

// A result is the answer to one request.
type result struct {
	status int
	body   any
	wait   time.Duration // with a 429
}

func failure(code string) result {
	return result{status: http.StatusOK, body: object{"ok": false, "error": code}}
}

func limited(wait time.Duration) result {
	return result{http.StatusTooManyRequests, failure("ratelimited").body, wait}
}

func (r result) send(w http.ResponseWriter) {
	if r.wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(r.wait.Seconds()))))
	}
	testserver.WriteJSON(w, r.status, r.body)
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	args, text, err := readArguments(r)
	if err != nil {
		failure("invalid_form_data").send(w)
		return
	}
	token := first(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), args["token"])
	var stall chan struct{}
	s.do(func() {
		s.calls[name]++
		stall = s.stalls[name]
		w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
	})
	if stall != nil {
		select {
		case <-stall:
		case <-r.Context().Done():
			return
		}
	}
	if methods[name].writes {
		s.write(w, r, name+" "+text, func() result { return s.call(name, token, args) })
		return
	}
	var res result
	s.do(func() { res = s.call(name, token, args) })
	res.send(w)
}

// readArguments reads a form or a JSON body into one shape, and also returns it as text.
func readArguments(r *http.Request) (args object, text string, err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, "", err
	}
	args = object{}
	if strings.Contains(r.Header.Get("Content-Type"), "json") && len(body) > 0 {
		err = json.Unmarshal(body, &args)
		return args, string(body), err
	}
	form, err := url.ParseQuery(r.URL.RawQuery + "&" + string(body))
	if err != nil {
		return nil, "", err
	}
	for name := range form {
		var value any = form.Get(name)
		if slices.Contains([]string{"blocks", "chunks", "metadata", "files", "view", "prompts"}, name) {
			if err := json.Unmarshal([]byte(form.Get(name)), &value); err != nil {
				return nil, "", err
			}
		}
		args[name] = value
	}
	text, err = url.QueryUnescape(string(body))
	return args, text, err
}

// write carries out a write under the lock, and its fault and hooks outside it.
func (s *Server) write(w http.ResponseWriter, r *http.Request, text string, run func() result) {
	var decide func(string) testserver.Fault
	var fault testserver.Fault
	if s.do(func() { decide = s.fault }); decide != nil {
		fault = decide(text)
	}
	switch {
	case fault.RetryAfter > 0:
		limited(fault.RetryAfter).send(w)
		return
	case fault.Hang:
		_, _ = io.Copy(io.Discard, r.Body) // net/http notices a client leaving only once the body is read to its end
		<-r.Context().Done()
		return
	case fault.Code != "":
		failure(fault.Code).send(w)
		return
	case fault.Status != 0:
		w.WriteHeader(fault.Status)
		return
	}
	var res result
	var shown testserver.Message
	s.do(func() {
		s.written = nil
		if res = run(); s.written != nil && s.onWrite != nil {
			shown = s.view(s.written)
		}
	})
	if shown.ID != "" {
		s.onWrite(shown)
	}
	if fault.After != nil {
		fault.After()
	}
	if fault.Lose {
		panic(http.ErrAbortHandler) // net/http's way to break a connection
	}
	res.send(w)
}

func (s *Server) call(name, token string, args object) result {
	m, known := methods[name]
	c := s.channels[first(args["channel"], args["channel_id"])]
	if id := first(args["channel"]); name == "chat.postMessage" && s.users[id] != nil {
		c = s.dm(id)
	}
	if right, ok := strings.CutPrefix(m.scope, "channels:"); ok && c != nil {
		m.scope = c.kind() + ":" + right
	}
	switch {
	case !known:
		return failure("unknown_method")
	case token == "":
		return failure("not_authed")
	case token != BotToken && token != AppToken:
		return failure("invalid_auth")
	case (token == AppToken) != (name == "apps.connections.open"):
		return failure("not_allowed_token_type")
	case m.scope != "" && !slices.Contains(s.scopes, m.scope):
		return result{status: http.StatusOK, body: object{"ok": false, "error": "missing_scope", "needed": m.scope}}
	case s.refusals[name] != "":
		return failure(s.refusals[name])
	case m.inChannel && c == nil:
		return failure("channel_not_found")
	case m.inChannel && (c.refusal == "not_in_channel" || c.refusal != "" && m.writes):
		return failure(c.refusal)
	}
	if wait := s.throttle(name, c); wait > 0 {
		s.throttled++
		return limited(wait)
	}
	out, problem := m.run(s, c, args)
	if problem != "" {
		return failure(problem)
	}
	out["ok"] = true
	return result{status: http.StatusOK, body: out}
}

// throttle counts a call, or returns how long it must wait.
func (s *Server) throttle(name string, c *channel) time.Duration {
	limit := methods[name].perMinute
	switch {
	case s.distributed && (name == "conversations.history" || name == "conversations.replies"):
		limit = 1
	case !s.limited || limit == 0:
		return 0
	case name == "chat.postMessage":
		name += c.id
	}
	now, window := s.now(), s.scaled(time.Minute)
	recent := slices.DeleteFunc(s.recent[name], func(t time.Time) bool { return now.Sub(t) >= window })
	if s.recent[name] = recent; len(recent) >= limit {
		return window - now.Sub(recent[0])
	}
	s.recent[name] = append(recent, now)
	return 0
}

func (s *Server) authTest(*channel, object) (object, string) {
	return object{"team": "Simulated", "user": "switchboard", "team_id": Team, "user_id": BotUser, "bot_id": botID,
		"url": workspaceURL}, ""
}

func (s *Server) setStatus(c *channel, args object) (object, string) {
	if c.root(first(args["thread_ts"])) == "" {
		return nil, "invalid_thread_ts"
	}
	return object{}, ""
}

func (s *Server) history(c *channel, args object) (object, string) {
	found := between(c.threads[""], args)
	slices.Reverse(found)
	return s.page(found, args), ""
}

func (s *Server) replies(c *channel, args object) (object, string) {
	root := c.root(first(args["ts"]))
	if root == "" {
		return nil, "thread_not_found"
	}
	return s.page(append([]*message{c.byTS[root]}, between(c.threads[root], args)...), args), ""
}

func between(messages []*message, args object) []*message {
	oldest, latest := first(args["oldest"]), first(args["latest"], "A")
	return slices.DeleteFunc(slices.Clone(messages), func(m *message) bool {
		inside := oldest < m.ts && m.ts < latest || truthy(args["inclusive"]) && (m.ts == oldest || m.ts == latest)
		return m.deleted || !inside
	})
}

func (s *Server) page(found []*message, args object) object {
	most := 999
	if s.distributed {
		most = 15
	}
	return paged("messages", found, args, most, func(m *message) any { return s.render(m, truthy(args["include_all_metadata"])) })
}

// paged returns the part of a list that the arguments cursor and limit ask for.
func paged[T any](key string, all []T, args object, most int, show func(T) any) object {
	from, _ := strconv.Atoi(first(args["cursor"])) // none is the start
	limit, err := strconv.Atoi(first(args["limit"]))
	if err != nil || limit < 1 {
		limit = 100
	}
	from = max(0, min(from, len(all)))
	to, next, items := min(from+min(limit, most), len(all)), "", []any{}
	if to < len(all) {
		next = strconv.Itoa(to)
	}
	for _, item := range all[from:to] {
		items = append(items, show(item))
	}
	return object{key: items, "has_more": next != "", "response_metadata": object{"next_cursor": next}}
}

func truthy(v any) bool { return v == true || v == "true" || v == "1" }

func falsy(v any) bool { return v == false || v == "false" || v == "0" }
