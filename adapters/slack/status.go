package slack

import (
	"context"
	"slices"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Slack has two signs of work under a thread. Any app may set a status, which
// fades by itself, and which Slack is retiring. An agent may set its session to
// "processing", which adds a stop button and stays until it is taken down.

// agentScope is what Slack grants an app that is declared as an agent.
const agentScope = "assistant:write"

// A turn is the bot's work on one message.
type turn struct{ channel, message string }

func turnOf(m adapters.Message) turn { return turn{m.Conversation.Channel, m.ID} }

func (a *Adapter) isAgent() bool {
	self := a.self.Load()
	return a.cfg.AgentView || self != nil && slices.Contains(self.scopes, agentScope)
}

// Typing shows a sign under m's thread. Outside threads Slack has none.
func (a *Adapter) Typing(ctx context.Context, m adapters.Message) bool {
	if m.Conversation.Thread == "" || m.Kind != "" {
		return false
	}
	if a.isAgent() {
		return a.startSession(ctx, m) || a.showStatus(ctx, m) == nil
	}
	err := a.showStatus(ctx, m)
	return err == nil || refused(err, "method_deprecated", "deprecated_endpoint", "unknown_method") && a.startSession(ctx, m)
}

func (a *Adapter) showStatus(ctx context.Context, m adapters.Message) error {
	if !a.budget.affords(setStatus, true) {
		return errNoBudget()
	}
	in := m.Conversation
	return a.invoke(ctx, setStatus, args{"channel_id": in.Channel, "thread_ts": in.Thread, "status": notice.IsThinking.Text(ctx)}, nil)
}

func (a *Adapter) startSession(ctx context.Context, m adapters.Message) bool {
	if shown, _ := a.sessions.Get(turnOf(m)); shown {
		return true
	}
	if !a.budget.affordsPair(setSession) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpWait)
	defer cancel()
	err := a.setSession(ctx, m, "processing")
	if refused(err, "feature_disabled", "not_agent_app", "unknown_method") {
		a.budget.hold(setSession, "", time.Hour)
	}
	if !rejected(err) && !busy(err) { // a call that was cut short may have set it
		a.sessions.Add(turnOf(m), err == nil)
	}
	return err == nil
}

// hasSession reports whether the work on m is to have a session.
func (a *Adapter) hasSession(m adapters.Message) bool {
	return m.Conversation.Thread != "" && m.Kind == "" && a.isAgent()
}

// doubtSession notes that m's sign may be up or down. A draft then puts it up, and the answer takes it down.
func (a *Adapter) doubtSession(m adapters.Message) {
	if a.hasSession(m) {
		a.sessions.Add(turnOf(m), false)
	}
}

// followSession keeps the stop button beside a draft that has been shown, and takes it from an answer.
func (a *Adapter) followSession(ctx context.Context, p adapters.Post) {
	if !p.Draft {
		a.endSession(ctx, p.To)
	} else if a.hasSession(p.To) {
		a.startSession(ctx, p.To)
	}
}

func (a *Adapter) endSession(ctx context.Context, m adapters.Message) {
	if !a.sessions.Remove(turnOf(m)) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpWait)
	defer cancel()
	if err := a.setSession(ctx, m, "active"); err != nil {
		a.cfg.Logger.Warn("cannot take down the sign of work", "channel", m.Conversation.Channel, "error", err)
	}
}

func (a *Adapter) setSession(ctx context.Context, m adapters.Message, status string) error {
	return a.invoke(ctx, setSession, args{"channel_id": m.Conversation.Channel, "thread_ts": m.Conversation.Thread, "status": status}, nil)
}
