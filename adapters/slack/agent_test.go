package slack_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func TestAnAgentsSessionLastsAsLongAsItsWork(t *testing.T) {
	w := started(t, slacksim.AgentView())
	dm := w.DM(w.ada)
	p := w.ask(dm)
	equal(t, "thread", p.To.Conversation.Thread, p.To.ID)
	for range 2 {
		equal(t, "Typing", w.bot.Typing(t.Context(), p.To), true)
	}
	equal(t, "session", [...]any{w.Session(dm), w.Calls("agents.sessions.setStatus")}, [...]any{"processing", 1})
	w.draft(p, "See")
	w.draft(p, "See https://example.com") // which ends the stream
	equal(t, "session beside a draft", w.Session(dm), "processing")
	w.finish(p, "Done")
	equal(t, "session after the answer", w.Session(dm), "active")

	p = w.ask(dm)
	w.bot.Typing(t.Context(), p.To)
	w.restart()
	w.find(p)
	w.finish(p, "Done")
	equal(t, "session after a restart", w.Session(dm), "active")

	p = w.ask(dm)
	w.bot.Typing(t.Context(), p.To)
	w.Refuse("chat.postMessage", "restricted_action")
	equal(t, "refused", errors.Is(w.put(p, adapters.Reply{Text: "Done"}, false), adapters.ErrUndeliverable), true)
	equal(t, "session after a refusal", w.Session(dm), "active")
}

func TestTheStopButtonIsTheStopCommand(t *testing.T) {
	w := started(t, slacksim.AgentView())
	dm := w.DM(w.ada)
	p := w.ask(dm)
	w.draft(p, "Once upon")
	equal(t, "has a button", w.PressStop(dm, w.ada), true)
	m := w.next()
	equal(t, "message", [...]any{m.Text, m.Conversation, m.Direct, m.From.ID}, [...]any{"stop", p.To.Conversation, true, w.ada})
	w.finish(answerTo(m), "Stopping")
	equal(t, "session", w.Session(dm), "active")
	w.finish(p, "Stopped")
	w.shows(dm, "Stopped", "Stopping")
}

func TestEitherSignStandsInForTheOther(t *testing.T) {
	const status, session = "assistant.threads.setStatus", "agents.sessions.setStatus"
	w := started(t, slacksim.AgentView())
	w.Refuse(session, "feature_disabled")
	for range 2 {
		equal(t, "Typing", w.bot.Typing(t.Context(), w.ask(w.Channel()).To), true)
	}
	equal(t, "calls", [...]int{w.Calls(session), w.Calls(status)}, [...]int{1, 2})

	w = newWorld(t, slacksim.AgentView())
	w.Revoke("assistant:write") // so that the adapter cannot tell that it is an agent
	w.bot = w.adapter(plainConfig)
	w.run()
	room := w.Channel()
	p := w.ask(room)
	equal(t, "Typing", [...]any{w.bot.Typing(t.Context(), p.To), w.Session(room)}, [...]any{true, ""})
	w.Refuse(status, "method_deprecated")
	equal(t, "Typing once retired", [...]any{w.bot.Typing(t.Context(), p.To), w.Session(room)}, [...]any{true, "processing"})
	w.finish(p, "Done")
	equal(t, "session", w.Session(room), "active")
	w.Refuse(session, "not_agent_app")
	equal(t, "Typing with neither", w.bot.Typing(t.Context(), w.ask(room).To), false)
}

func TestTabsAreFilledForEachPerson(t *testing.T) {
	t.Parallel()
	w := newWorld(t, slacksim.AgentView())
	refused, prompts := w.User("민준"), []string{"a?", "b?", "c?", strings.Repeat("long ", 40), "e?"}
	w.SetLocale(refused, "ko-KR")
	w.inbox.welcome = func(m adapters.Message) chat.Welcome {
		if m.From.ID == refused {
			return chat.Welcome{}
		}
		return chat.Welcome{Text: "**Hello** " + m.From.Name + " " + m.From.Locale + "\n\n" + strings.Repeat("word ", 1000), Prompts: prompts}
	}
	w.run()
	w.OpenTab(w.ada, "home")
	w.OpenTab(w.ada, "messages")
	w.OpenTab(refused, "home")
	w.until("all are filled", func() bool { return w.Home(w.ada) != "" && w.Home(refused) != "" && w.Prompts(w.ada) != nil })
	holds(t, w.Home(w.ada), "*Hello* Ada en-US")
	holds(t, w.Home(refused), "권한이 없습니다")
	equal(t, "prompts", slices.Equal(w.Prompts(w.ada), prompts[:4]), true)
	equal(t, "messages", len(w.inbox.messages), 0)
}
