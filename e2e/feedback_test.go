package e2e_test

import (
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
)

func TestAThumbsDownAsksWhyAndTellsTheFeedbackChannel(t *testing.T) {
	onBoth(t, func(w *world) {
		room, desk := w.Channel(), w.Channel()
		w.shop("")
		w.configure("[bot]\nfeedback_channel = %q", desk.Channel)
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		answer := w.ask(room, "revenue")
		w.settle(1)
		w.Click(answer, w.minjun, "👎")
		prompt := w.sees(room, "What was wrong?", "is told too")
		if !prompt.Ephemeral {
			w.Error("everyone sees the question of what was wrong")
		}
		w.sees(desk, "👎 from 민준", "Tell me about revenue", "Re revenue")
		w.settle(2)
		w.crash()
		w.Click(prompt, w.minjun, "Wrong figures or facts")
		w.sees(desk, "Reason: Wrong figures or facts")
		w.Say(room, w.minjun, "피드백 오늘 환불이 빠졌어요 <!channel> @everyone https://example.com/x")
		w.sees(desk, "Tell me about revenue", "오늘 환불이 빠졌어요")
		w.settle(2)
		w.times(1, desk, "👎")
		w.contains("the trace", w.ok("trace", "1"), "0 up, 1 down", "(wrong)", "오늘 환불이 빠졌어요")

		w.Click(answer, w.minjun, "👍")
		w.sees(desk, "withdrawn")
		w.settle(3)
		w.lacks("the trace", w.ok("trace", "1")+w.ok("trace"), "환불")

		w.slash(room, w.ada, "feedback the total is too low")
		w.sees(desk, "👎 from Ada", "the total is too low")
		w.settle(4)
		w.contains("the trace", w.ok("trace", "1"), "1 up, 1 down")
		w.Say(room, w.ada, "reset")
		w.settle(5)
		w.lacks("the memory", w.memoryFiles(), "too low")
	})
}

func TestAQuestionMayBeginWithTheWordFeedback(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "feedback forms: tell me about scores")
		w.Click(w.answer(room, "scores"), w.ada, "👎")
		w.lacks("the prompt", w.sees(room, "What was wrong?").Text, "is told")
		w.ask(room, "weather")
		w.Say(room, w.ada, "feedback forms: tell me about ratings")
		w.answer(room, "ratings")
	})
}

func TestTheFeedbackChannelIsToldOnlyWhatItMaySee(t *testing.T) {
	w, slack := onSlack(t)
	desk, finance := w.Channel(), w.Channel()
	w.shop("channels = [%q]", finance.Channel)
	w.configure("[bot]\nfeedback_channel = %q", desk.Channel)
	w.on("revenue", calling("sql", sumOrders))
	w.start()
	finished := 0
	complain := func(room *place, answer message) (prompt string) {
		w.settle(finished + 1)
		w.Click(answer, w.ada, "👎")
		finished += 2
		w.settle(finished)
		return w.sees(room, "What was wrong?").Text
	}
	w.lacks("the prompt", complain(finance, w.ask(finance, "revenue")), "is told")
	complain(finance, w.ask(finance, "that")) // it may repeat the turn before
	beside := &place{Channel: finance.Channel}
	w.Say(beside, w.ada, "Tell me about linked "+w.linkTo(finance, w.showing(finance, "Re revenue")[0].ID))
	complain(beside, w.answer(beside, "linked"))
	room := w.Channel()
	complain(room, w.ask(room, "notes", testserver.File{Name: "notes.txt", Data: []byte("Some notes.")}))
	w.times(0, desk, "👎")

	for _, room := range []*place{w.DM(w.ada), slack.PrivateChannel(w.ada)} {
		complain(room, w.ask(room, "layoffs"))
	}
	w.times(2, desk, "👎 from Ada")
	w.times(0, desk, "layoffs")
}

func TestFeedbackAtTheTerminal(t *testing.T) {
	w := atTerminal(t)
	w.contains("with no answer yet", w.ok("ask", "/feedback bad"), "no answer to you here")
	out, _, _ := w.cli("Tell me about cats\n/feedback\n2\n/feedback I meant big cats\nTell me about dogs\n/feedback too short\n", "chat")
	w.contains("the chat", out, "What was wrong?", "Not what I asked", "This is about “Tell me about dogs”")
	w.contains("the first trace", w.ok("trace", "2"), "0 up, 1 down", `(misunderstood): "I meant big cats"`)
	w.contains("the second trace", w.ok("trace", "6"), `(no reason): "too short"`)
}
