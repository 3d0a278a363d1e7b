package e2e_test

import (
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
	"github.com/switchboard/switchboard/model"
)

type fields = map[string]any

func TestAForwardIsRead(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		room := w.Channel()
		switch s := w.Platform.(type) {
		case *slacksim.Server:
			s.Forward(room, w.ada, "Tell me about forwards", "Olu", "The code is LYNX-3")
		case *discordsim.Server: // a forward there has no words of its own, so the question replies to it
			id := s.Post(room, w.ada, discordsim.Post{Forward: w.Chat(w.Channel(), w.minjun, "The code is LYNX-3")})
			s.Post(room, w.ada, discordsim.Post{Text: "<@" + discordsim.BotID + "> Tell me about forwards", ReplyTo: id})
		}
		w.answer(room, "forwards")
		w.contains("the request", w.sent("forwards"), "LYNX-3")
	})
}

func TestAnAlertAtTheRootOfAThreadIsRead(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		thread := w.Channel()
		switch s := w.Platform.(type) {
		case *slacksim.Server:
			s.Write(thread, s.App("Pager"), "", fields{
				"attachments": []fields{{"title": "Disk full", "fields": []fields{{"title": "Host", "value": "db-7"}}}}})
		case *discordsim.Server:
			thread = s.ThreadOn(s.Post(thread, s.Bot("Pager"), discordsim.Post{
				Embeds: []fields{{"title": "Disk full", "fields": []fields{{"name": "Host", "value": "db-7"}}}}}))
		}
		w.ask(thread, "alerts")
		w.contains("the request", w.sent("alerts"), "Pager", "Disk full", "Host: db-7")
	})
}

func TestWhatCannotBeReadIsNamedInTheAskersLanguage(t *testing.T) {
	w, s := onSlack(t)
	w.start()
	video := fields{"attachments": []fields{{"blocks": []fields{{"type": "video", "title": fields{"type": "plain_text", "text": "Demo"}}}}}}
	own, earlier := w.Channel(), w.Channel()
	s.Write(own, w.ada, "<@"+slacksim.BotUser+"> Tell me about demos", video)
	w.contains("the answer", w.answer(own, "demos").Text, "a video")

	s.Write(earlier, w.minjun, "Look", video)
	w.Say(earlier, w.ada, `이게 무엇인지 알려 주세요 "me about clips"`)
	w.sees(earlier, "Re clips", "동영상")
}

func TestABrokenFileIsExplainedInKorean(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		room := w.Channel()
		w.on("sheets", plot{route: "sql"})
		w.Say(room, w.ada, `이 파일을 봐 주세요 "me about sheets"`, testserver.File{Name: "d.xlsx", Data: []byte("no workbook")})
		w.contains("the answer", w.sees(room, "d.xlsx").Text, "Excel 통합 문서가 아닙니다", "다시 저장하거나")
	})
}

func TestATablePastedEarlierCanBeQueried(t *testing.T) {
	w, s := onSlack(t)
	w.on("boxes", plot{route: "sql"})
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		_, table, found := strings.Cut(r.Body, "CREATE TABLE ")
		if !found || strings.Contains(r.Body, "sum(boxes) AS n") {
			return modelsim.Response{}, false
		}
		sum := call("run_sql", "query", "SELECT sum(boxes) AS n FROM "+strings.Fields(table)[0])
		return modelsim.Response{Calls: []model.ToolCall{sum}}, true
	})
	w.start()
	thread := w.Channel()
	cell := func(text string) fields { return fields{"type": "raw_text", "text": text} }
	rows := [][]fields{{cell("품목"), cell("boxes")}, {cell(`tea, "green"`), cell("1,400")}, {cell("쌀"), cell("531")}, {cell("salt"), nil}}
	s.Write(thread, w.minjun, "", fields{"attachments": []fields{{"blocks": []fields{{"type": "table", "rows": rows}}}}})
	w.contains("the answer", w.ask(thread, "boxes").Text, "1931", "3 rows, 2 columns")
}

func TestALinkToAPrivateChannelStaysThere(t *testing.T) {
	onBoth(t, func(w *world) {
		var private *place
		switch s := w.Platform.(type) {
		case *slacksim.Server:
			private = s.PrivateChannel(w.ada)
		case *discordsim.Server:
			private = w.Channel()
			s.Hide(private, w.ada, discordsim.BotID)
		}
		w.start()
		link := w.linkTo(private, w.Chat(private, w.ada, "The code is STOAT-5"))
		for user, room := range map[string]*place{w.ada: w.Channel(), w.minjun: w.DM(w.minjun)} {
			w.Say(room, user, "Tell me about secrets "+link)
			w.contains("the answer", w.answer(room, "secrets").Text, "could not open a linked message")
		}
		w.lacks("the requests", w.everythingSent(), "STOAT-5")

		dm := w.DM(w.ada)
		w.Say(dm, w.ada, "Tell me about mine "+link)
		w.answer(dm, "mine")
		w.contains("the request in a member's DM", w.sent("mine"), "STOAT-5")
	})
}

func TestTheTalkIsOnTheReportingClockWhereTheAskerHasNone(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[bot]\ntime_zone = 'Asia/Seoul'")
	w.start()
	thread := w.Thread(w.Channel())
	before := time.Now()
	w.Chat(thread, w.minjun, "It broke.")
	w.stampedInSeoul(thread, before)
}

func TestItSearchesTheChannelsThreadsInKorean(t *testing.T) {
	onBoth(t, func(w *world) {
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			return modelsim.Response{Text: "올리기로 했습니다 [1]."}, r.Routes == nil && strings.Contains(r.LastUser(), "만이천 원")
		})
		w.start()
		channel := w.Channel()
		thread := w.Thread(channel)
		w.Chat(thread, w.ada, "회의 메모")
		link := w.linkTo(thread, w.Chat(thread, w.minjun, "가격은 만이천 원으로 확정했습니다"))
		room := &place{Channel: channel.Channel}
		w.Say(room, w.ada, "우리 가격 어떻게 하기로 했지?")
		answer := w.sees(room, "올리기로 했습니다", "전문가").Text
		address, _, _ := strings.Cut(link, "?")
		w.contains("the answer", answer, "출처", address[strings.LastIndex(address, "/"):], "일 이후 메시지를 읽었습니다")
	})
}

func TestASlackAppFromTheFirstManifestSeesAndSummons(t *testing.T) {
	w, _ := onSlack(t, slacksim.OldManifest())
	w.configure("[bot]\nfollow_threads = true")
	w.shop("approvers = [%q]", w.minjun)
	w.on("revenue", calling("sql", sumOrders))
	w.on("shops", calling("general", whichShop))
	dm := w.DM(w.minjun)
	w.start()
	thread := w.Channel()
	w.share(thread, w.minjun, testserver.File{Name: "plan.txt", Data: []byte("A plan")})
	w.Say(thread, w.ada, "Tell me about shops")
	w.sees(thread, "Which shop?")
	w.Say(thread, w.ada, "The eastern one")
	w.answer(thread, "shops")
	w.contains("the request", w.sent("shops"), "plan.txt")

	w.Say(w.Channel(), w.ada, "Tell me about revenue")
	w.sees(dm, "A question from Ada", "https://")
}

// A question that begins a thread is the commonest, and has nothing around it to read.
func TestAPlainMentionOnSlackReadsNothing(t *testing.T) {
	w, s := onSlack(t)
	w.configure("[bot]\nfollow_threads = true")
	w.start()
	w.ask(w.Channel(), "first")
	w.ask(w.Channel(), "second")
	w.settle(2)
	for method, want := range map[string]int{
		"users.info": 1, "users.list": 0, "agents.sessions.setStatus": 0,
		"conversations.history": 0, "conversations.replies": 0, "conversations.info": 0, "conversations.members": 0,
	} {
		if got := s.Calls(method); got != want {
			t.Errorf("%d calls of %s, want %d", got, method, want)
		}
	}
}

func TestAScheduleIsDatedInKorean(t *testing.T) {
	onBoth(t, func(w *world) {
		create := call("schedule", "action", "create", "question", "Tell me about news", "cron", "0 9 * * 1")
		w.on("mondays", plot{text: "완료", calls: calling("", create).calls})
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, `월요일마다 알려 주세요 "me about mondays"`)
		w.contains("the confirmation", w.sees(room, "Re mondays", "전문가").Text, "일(월) 09:00")
	})
}
