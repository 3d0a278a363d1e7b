package e2e_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

// unheard checks that the bot has passed over a message. A command that is
// answered after it in the same conversation shows that it has had its turn.
func (w *world) unheard(p *place, word string) {
	w.Helper()
	helps := len(w.showing(p, "Ask me anything"))
	w.Say(p, w.ada, "help")
	w.until("help is answered", func() bool { return len(w.showing(p, "Ask me anything")) > helps })
	w.times(0, p, "Re "+word)
	w.lacks("the memory", w.memoryFiles(), word)
	w.lacks("the requests", w.everythingSent(), word)
}

func TestAnAnswerToAQuestionBackNeedsNoMention(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("shops", calling("general", whichShop))
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about shops")
		w.sees(room, "Which shop?")
		w.settle(1)
		w.crash()

		w.Chat(room, w.minjun, "Tell me about Bystanding")
		w.unheard(room, "Bystanding")
		w.Chat(room, w.ada, "Tell me about lunch") // which the model takes for no answer
		w.Chat(room, w.ada, "usage")               // which is no command without a mention
		w.contains("the answer", w.answer(room, "shops").Text, "answered: usage")
		w.times(0, room, "Re lunch")
		w.until("the pause is closed", func() bool { return w.count(`SELECT count(*) FROM items WHERE kind = 'pause'`) == 0 })

		w.Chat(room, w.ada, "Tell me about Afterwards")
		w.unheard(room, "Afterwards")
	})
}

func TestAQuestionBackIsAnsweredInAThreadUnderIt(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("shops", calling("general", whichShop))
		w.start()
		room := w.Channel()
		w.slash(room, w.ada, map[string]string{"discord": "ask "}[w.Name()]+"Tell me about shops")
		thread := w.threadUnder(w.sees(room, "Which shop?"))
		w.settle(1)
		elsewhere := w.Thread(&place{Channel: room.Channel})
		w.Chat(elsewhere, w.minjun, "Lunch?")
		w.Chat(elsewhere, w.ada, "Noodles")
		w.Chat(thread, w.minjun, "Mine")
		w.Chat(thread, w.ada, "The eastern one")
		w.contains("the answer", w.answer(room, "shops").Text, "answered: The eastern one")
		if w.Name() != "slack" {
			return
		}
		dm := w.DM(w.ada)
		w.Say(dm, w.ada, "Tell me about shops")
		thread = w.threadUnder(w.sees(dm, "Which shop?"))
		w.settle(3)
		w.Say(thread, w.ada, "The western one")
		w.contains("the answer in a DM", w.answer(dm, "shops").Text, "answered: The western one")
	})
}

func TestItFollowsAThread(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure("[bot]\nfollow_threads = true")
		w.start()
		thread := w.Thread(w.Channel())
		w.Chat(thread, w.ada, "Tell me about Unasked")
		w.unheard(thread, "Unasked")

		w.ask(thread, "first")
		w.settle(2)
		w.crash()
		w.Chat(thread, w.ada, "Tell me about second")
		w.answer(thread, "second")

		w.Chat(thread, w.minjun, "Tell me about Joining")
		w.Chat(thread, w.ada, "Tell me about Privately")
		w.unheard(thread, "Privately")
		w.lacks("the memory", w.memoryFiles(), "Joining")

		w.ask(thread, "third")
		w.Chat(thread, w.ada, "Tell me about fourth")
		w.answer(thread, "fourth")
		toOther := "<@" + w.minjun + "> Tell me about Opinions"
		if s, ok := w.Platform.(*slacksim.Server); ok {
			s.SayMarkup(thread, w.ada, toOther)
		} else {
			w.Chat(thread, w.ada, toOther)
		}
		w.Chat(thread, w.ada, "Tell me about Leftovers")
		w.unheard(thread, "Leftovers")
		w.times(0, thread, "Re Opinions")
	})
}

func TestAChannelIsNotFollowed(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[bot]\nfollow_threads = true")
	w.start()
	room := w.Channel()
	w.ask(room, "first")
	w.Chat(room, w.ada, "Tell me about Elsewhere")
	w.unheard(room, "Elsewhere")
}

func TestItSpeaksTheAskersLanguage(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("approvers = [%q]", w.minjun)
		w.on("revenue", calling("sql", sumOrders))
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			return modelsim.Response{Text: "요약입니다."}, strings.Contains(r.LastUser(), "한국어로 요약해 주세요")
		})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, `매출을 알려 주세요 "me about revenue"`)
		prompt := w.sees(room, "승인이 필요합니다", "이 쿼리를 실행할까요?")
		w.settle(1)
		w.crash()
		w.Click(prompt, w.minjun, "승인")
		answer := w.sees(room, "Re revenue", "shop에서 가져온 1행", "sql 전문가")
		w.sees(room, "민준 님이 승인함")
		w.settle(1)

		w.Click(answer, w.ada, "👍")
		w.sees(room, "의견 감사합니다")
		w.Say(room, w.ada, "help")
		w.sees(room, "`도움말`, `help`", "팀의 테이블")
		w.Say(room, w.ada, "요약")
		w.sees(room, "요약입니다", "요약 대상: 이 대화")
		w.ask(room, "English")
		w.idle()
		w.Say(room, w.ada, "중지")
		w.sees(room, "처리 중인 것이 없습니다")
		w.Say(room, w.ada, "초기화")
		w.sees(room, "기억을 초기화했습니다")
	})
}

func TestABareCommandFollowsTheLocale(t *testing.T) {
	onBoth(t, func(w *world) {
		if s, ok := w.Platform.(*slacksim.Server); ok {
			s.SetLocale(w.minjun, "ko-KR")
		} else {
			w.Platform.(*discordsim.Server).SetLocale(w.minjun, "ko")
		}
		w.start()
		room := w.Channel()
		w.slash(room, w.minjun, "schedules")
		w.sees(room, "예약된 질문이 없습니다")
		w.slash(room, w.ada, "schedules")
		w.sees(room, "Nothing is scheduled")
		w.Say(room, w.minjun, "Tell me about English")
		w.sees(room, "Re English", "general expert")
	})
}

func TestASlashCommandCanBeAQuestion(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	room := w.Channel()
	w.slash(room, w.ada, "Tell me about orders")
	post := w.answer(room, "orders")
	w.slash(room, w.ada, "help me about passwords")
	w.answer(room, "passwords")

	w.settle(2)
	w.ask(w.threadUnder(post), "more")
	w.contains("the request under its answer", w.sent("more"), "Re orders")
}

func TestTheHomePage(t *testing.T) {
	w, s := onSlack(t, slacksim.AgentView())
	w.shop("users = [%q]", w.ada)
	s.SetLocale(w.minjun, "ko-KR")
	w.start()
	w.report(w.Channel(), "news")
	for _, user := range []string{w.ada, w.minjun} {
		s.OpenTab(user, "home")
		s.OpenTab(user, "messages")
	}
	w.until("the pages are shown", func() bool { return s.Home(w.ada) != "" && s.Home(w.minjun) != "" && len(s.Prompts(w.ada)) > 0 })
	w.contains("Ada's page", s.Home(w.ada), "shop: Orders", "Your schedules", "Tell me about news")
	w.contains("her first prompt", s.Prompts(w.ada)[0], "shop")
	w.contains("민준's page", s.Home(w.minjun), "도움말")
	w.lacks("민준's page", s.Home(w.minjun), "shop", "news")
}
