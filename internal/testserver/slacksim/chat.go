package slacksim

import (
	"net/http"
	"slices"
	"time"
)

func (s *Server) compose(c *channel, args object) *message {
	return &message{ts: s.timestamp(), thread: c.root(first(args["thread_ts"])), user: BotUser}
}

func (s *Server) publish(c *channel, m *message) (object, string) {
	if s.written = c.add(m); m.ephemeral {
		return object{"message_ts": m.ts}, ""
	}
	s.announce(m)
	return object{"channel": c.id, "ts": m.ts, "message": s.render(m, true)}, ""
}

func (s *Server) changed(m *message) (object, string) {
	s.written = m
	s.announceChange(m)
	return object{"channel": m.channel.id, "ts": m.ts}, ""
}

func (s *Server) create(c *channel, args object, ephemeral bool) (object, string) {
	m := s.compose(c, args)
	m.ephemeral = ephemeral
	if problem := s.fill(m, args, maxPostText); problem != "" {
		return nil, problem
	}
	return s.publish(c, m)
}

func (s *Server) postMessage(c *channel, args object) (object, string) {
	return s.create(c, args, false)
}

func (s *Server) postEphemeral(c *channel, args object) (object, string) {
	if s.users[first(args["user"])] == nil {
		return nil, "user_not_in_channel"
	}
	if thread := first(args["thread_ts"]); thread != "" && len(c.threads[thread]) == 0 {
		return object{"message_ts": s.timestamp()}, "" // nobody is shown it, since the thread has not begun
	}
	return s.create(c, args, true)
}

func (s *Server) update(c *channel, args object) (object, string) {
	m := c.get(first(args["ts"]))
	switch {
	case m == nil:
		return nil, "message_not_found"
	case m.user != BotUser || m.response:
		return nil, "cant_update_message"
	case s.streaming(m):
		return nil, "streaming_state_conflict"
	}
	if problem := s.fill(m, args, maxUpdateText); problem != "" {
		return nil, problem
	}
	return s.changed(m)
}

func (s *Server) delete(c *channel, args object) (object, string) {
	m := c.get(first(args["ts"]))
	switch {
	case m == nil:
		return nil, "message_not_found"
	case m.user != BotUser:
		return nil, "cant_delete_message"
	}
	m.deleted = true
	s.announceChange(m)
	return object{"channel": c.id, "ts": m.ts}, ""
}

func (s *Server) startStream(c *channel, args object) (object, string) {
	m := s.compose(c, args)
	switch {
	case m.thread == "":
		return nil, "invalid_thread_ts"
	case !c.direct() && first(args["recipient_user_id"]) == "":
		return nil, "missing_recipient_user_id"
	case !c.direct() && first(args["recipient_team_id"]) == "":
		return nil, "missing_recipient_team_id"
	case !c.direct() && s.user(first(args["recipient_user_id"])).team != args["recipient_team_id"]:
		return nil, "user_not_found"
	}
	m.streamed, m.opened, m.chunked = true, s.now(), args["chunks"] != nil
	if problem := s.extend(m, args); problem != "" {
		return nil, problem
	}
	return s.publish(c, m)
}

func (s *Server) appendStream(c *channel, args object) (object, string) {
	m := c.get(first(args["ts"]))
	switch {
	case m == nil:
		return nil, "message_not_found"
	case m.user != BotUser:
		return nil, "message_not_owned_by_app"
	case m.halted:
		return nil, "stopped_by_user"
	case !s.streaming(m):
		return nil, "message_not_in_streaming_state"
	}
	if problem := s.extend(m, args); problem != "" {
		return nil, problem
	}
	return s.changed(m)
}

func (s *Server) stopStream(c *channel, args object) (object, string) {
	blocks := as[[]any](args["blocks"])
	if !s.validBlocks(blocks) {
		return nil, "invalid_blocks"
	}
	out, problem := s.appendStream(c, args)
	if problem == "" {
		m := s.written
		s.inspect("", blocks, object{})
		m.opened, m.blocks = time.Time{}, slices.Concat(m.blocks, blocks)
		m.label(args)
		if c.sessions[m.thread] != "" {
			c.sessions[m.thread] = first(args["session_status"], "active")
		}
	}
	return out, problem
}

// A responseURL lets the bot answer one command or click, five times in half an hour.
type responseURL struct {
	channel  *channel
	original *message
	issued   time.Time
	uses     int
}

func (s *Server) newResponseURL(channel string, original *message) string {
	id := s.id("secret-")
	s.responses[id] = &responseURL{channel: s.channels[channel], original: original, issued: s.now()}
	return s.web.URL + "/respond/" + id
}

func (s *Server) serveResponse(w http.ResponseWriter, r *http.Request) {
	args, text, err := readArguments(r)
	if err != nil {
		http.Error(w, "invalid_payload", http.StatusBadRequest)
		return
	}
	s.write(w, r, "response_url "+text, func() result {
		s.calls["response_url"]++
		if slices.ContainsFunc(as[[]any](args["blocks"]), func(b any) bool { return as[object](b)["type"] == "markdown" }) {
			return result{status: http.StatusInternalServerError} // as Slack's webhooks are reported to do
		}
		if problem := s.respond(s.responses[r.PathValue("id")], args); problem != "" {
			return result{status: http.StatusNotFound, body: failure(problem).body}
		}
		return result{status: http.StatusOK, body: object{"ok": true}}
	})
}

func (s *Server) respond(u *responseURL, args object) (problem string) {
	switch {
	case u == nil || s.now().Sub(u.issued) > s.scaled(30*time.Minute):
		return "expired_url"
	case u.uses == 5:
		return "used_url"
	case u.channel.refusal == "is_archived":
		return "channel_is_archived"
	}
	u.uses++
	if u.original != nil && !falsy(args["replace_original"]) { // a click's response replaces unless told not to
		s.written = u.original
		return s.fill(u.original, args, maxPostText)
	}
	if _, problem = s.create(u.channel, args, args["response_type"] != "in_channel"); problem == "" {
		s.written.response = true
	}
	return problem
}
