package slacksim

import (
	"slices"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
)

// OpenTab has a person open the app's "home" or "messages" tab. Only an [AgentView] app hears of it.
func (s *Server) OpenTab(user, tab string) {
	s.do(func() {
		if s.agent {
			s.emit(Team, false, object{"type": "app_home_opened", "user": user, "channel": s.dm(user).id, "tab": tab, "event_ts": s.timestamp()})
		}
	})
}

// Home returns the text of a person's Home tab.
func (s *Server) Home(user string) (text string) {
	s.do(func() { text = s.view(&message{channel: s.dm(user), blocks: s.user(user).home}).Text })
	return text
}

// Prompts returns the questions that are suggested to a person.
func (s *Server) Prompts(user string) (prompts []string) {
	s.do(func() { prompts = slices.Clone(s.user(user).prompts) })
	return prompts
}

// Session returns the status of the agent's session in a thread, such as "processing", or "" if it has none.
func (s *Server) Session(p *testserver.Place) (status string) {
	s.do(func() { status = s.channels[p.Channel].sessions[p.Thread] })
	return status
}

// PressStop presses the stop button in a thread, which halts its streams. It
// reports false if there is none, since the session is not processing.
func (s *Server) PressStop(p *testserver.Place, user string) (pressed bool) {
	s.do(func() {
		c := s.channels[p.Channel]
		if pressed = c.sessions[p.Thread] == "processing"; !pressed {
			return
		}
		halted := []string{}
		for _, m := range c.threads[p.Thread] {
			if s.streaming(m) {
				m.opened, m.halted, halted = time.Time{}, true, append(halted, m.ts)
			}
		}
		s.emit(Team, c.shared, object{"type": "agent_session_stopped", "channel": c.id, "thread_ts": p.Thread, "user": user,
			"streaming_message_ts": halted, "event_ts": s.timestamp()})
	})
	return pressed
}

func (s *Server) setSession(c *channel, args object) (object, string) {
	thread, status := c.root(first(args["thread_ts"])), first(args["status"])
	switch {
	case !s.agent:
		return nil, "not_agent_app"
	case thread == "" || !slices.Contains([]string{"active", "processing", "suspended", "closed"}, status):
		return nil, "invalid_arguments"
	}
	c.sessions[thread] = status
	return object{"status": status}, ""
}

func (s *Server) setPrompts(c *channel, args object) (object, string) {
	var prompts []string
	for _, v := range as[[]any](args["prompts"]) {
		if first(as[object](v)["title"]) == "" || first(as[object](v)["message"]) == "" {
			return nil, "invalid_arguments"
		}
		prompts = append(prompts, first(as[object](v)["message"]))
	}
	if !c.direct() || len(prompts) == 0 || s.over("prompts", len(prompts), 4) {
		return nil, "invalid_arguments"
	}
	s.user(c.with).prompts = prompts
	return object{}, ""
}

func (s *Server) publishView(_ *channel, args object) (object, string) {
	u, view := s.users[first(args["user_id"])], as[object](args["view"])
	blocks := as[[]any](view["blocks"])
	// A markdown block is for messages only.
	invalid := func(b any) bool { return as[object](b)["type"] == "markdown" || !s.validBlocks([]any{b}) }
	switch {
	case !s.agent:
		return nil, "not_enabled"
	case u == nil || view["type"] != "home" || s.over("view blocks", len(blocks), 100) || slices.ContainsFunc(blocks, invalid):
		return nil, "invalid_arguments"
	}
	u.home = blocks
	return object{"view": view}, ""
}
