package e2e_test

import (
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func TestSlackAnswersAnEditedMentionOnceAndGivesNames(t *testing.T) {
	w, slack := onSlack(t)
	w.start()
	room := w.Channel()
	slack.Rename(room, "sales")
	question := "Tell me about plans, for <@" + w.minjun + "> in <#" + room.Channel + ">"
	id := slack.SayMarkup(room, w.ada, question)
	slack.Edit(room, id, "<@"+slacksim.BotUser+"> "+question)
	w.answer(room, "plans")
	w.contains("what the model was sent", w.sent("plans"), "for @민준 in #sales")

	slack.Edit(room, id, "<@"+slacksim.BotUser+"> "+question+", please")
	w.ask(room, "next", testserver.File{Name: "a.txt", Data: []byte("a note")}) // which comes as two events
	w.ask(room, "last")
	w.times(1, room, "Re plans")
	w.times(1, room, "Re next")
}

func TestSlackConnectTellsMembersFromOutsidersWhenTheyAttachFiles(t *testing.T) {
	w, slack := onSlack(t)
	w.start()
	room, file := w.Channel(), testserver.File{Name: "a.txt", Data: []byte("a note")}
	slack.Share(room)
	w.ask(room, "notes", file)
	w.Say(room, slack.Outsider("Vendor"), "Tell me about secrets", file)
	w.sees(room, "only answer members")
}

func TestSlacksAgentViewStopsAnAnswer(t *testing.T) {
	w, slack := onSlack(t, slacksim.AgentView())
	w.on("slow", plot{hold: make(chan struct{})})
	w.start()
	dm := w.DM(w.ada)
	w.Say(dm, w.ada, "Tell me about slow")
	w.until("a draft shows", func() bool { return len(w.showing(dm, "Re slow")) > 0 })
	w.until("the stop button shows", func() bool { return slack.PressStop(dm, w.ada) })
	if m := w.sees(dm, "Stopped."); m.Thread == "" {
		w.Errorf("the reply is in no thread: %+v", m)
	}
	w.settle(2)
	w.contains("the session", slack.Session(dm), "active")
	w.times(0, dm, "Re slow")
}

func TestSlackAnswersASlashQuestionInTheChannel(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	room := w.Channel()
	w.slash(room, w.ada, "Tell me about orders")
	if m := w.sees(room, "Ada asked: Tell me about orders", "Re orders"); m.Ephemeral {
		w.Errorf("only Ada sees the answer: %+v", m)
	}
	w.slash(room, w.ada, "help me about passwords")
	w.sees(room, "Ada asked: help me about passwords", "Re passwords")
	w.slash(room, w.ada, "도움말")
	w.lacks("a command's reply", w.sees(room, "`초기화`").Text, "Ada")
}

func TestASlackAppFromTheFirstManifestKeepsWorking(t *testing.T) {
	w, _ := onSlack(t, slacksim.OldManifest())
	w.start()
	w.ask(w.Channel(), "orders")
	out, log, _ := w.cli("", "doctor")
	w.contains("doctor", out+log, "a newer manifest would add", "channels:read")
	w.lacks("doctor", out, "missing scopes")
	w.contains("the manifest", w.ok("manifest", "slack", "--agent-view"), "agent_view", "agent_session_stopped")
}

func TestATopLevelResetOnSlackSaysHowToEraseTheChannel(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	thread := w.Channel()
	w.ask(thread, "first")
	for command, reply := range map[string]string{"reset": "I erased nothing", "초기화": "지우지 않았습니다"} {
		top := &place{Channel: thread.Channel}
		w.Say(top, w.ada, command)
		w.sees(top, reply, "`/reset`")
	}
	w.ask(thread, "second")
	w.contains("the thread's next request", w.sent("second"), "Re first")
}

func TestOnSlackMemoryAndUsageAreSeenOnlyByTheAsker(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	for _, command := range []string{"usage", "사용량", "memory", "내 정보"} {
		typed, mentioned := w.Channel(), w.Channel()
		w.slash(typed, w.ada, command)
		w.Say(mentioned, w.ada, command)
		for _, room := range []*place{typed, mentioned} {
			if m := w.sees(&place{Channel: room.Channel}); !m.Ephemeral {
				w.Errorf("everyone sees the reply to %s: %+v", command, m)
			}
		}
	}
}
