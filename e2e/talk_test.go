package e2e_test

import (
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

// share posts a file without addressing the bot.
func (w *world) share(p *place, user string, file testserver.File) {
	switch s := w.Platform.(type) {
	case *slacksim.Server:
		s.Write(p, user, "Here it is.", nil, file)
	case *discordsim.Server:
		s.Post(p, user, discordsim.Post{Text: "Here it is.", Files: []testserver.File{file}})
	}
}

func (w *world) linkTo(p *place, id string) string {
	if s, ok := w.Platform.(*slacksim.Server); ok {
		return s.Link(p, id)
	}
	return w.Platform.(*discordsim.Server).Link(id)
}

// threadUnder starts a thread from one of the bot's posts.
func (w *world) threadUnder(m message) *place {
	if s, ok := w.Platform.(*discordsim.Server); ok {
		return s.ThreadOn(m.ID)
	}
	return &place{Channel: m.Channel, Thread: m.ID}
}

// report has Ada schedule a question about a word, and returns its first post.
func (w *world) report(room *place, word string) message {
	w.Helper()
	create := call("schedule", "action", "create", "question", "Tell me about "+word, "cron", "0 9 * * 1")
	w.on("weekly"+word, plot{text: "done.", calls: calling("", create).calls})
	w.ask(room, "weekly"+word)
	db := w.openMemory()
	defer db.Close()
	_, err := db.Exec(`UPDATE items SET due = ? WHERE kind = 'schedule' AND CAST(value AS TEXT) LIKE ?`, time.Now().UnixMicro(), "%"+word+"%")
	w.must(err)
	post := w.sees(&place{Channel: room.Channel}, "Re "+word, "· schedule")
	w.remembered(post)
	return post
}

// remembered waits until a post's turn is stored.
func (w *world) remembered(post message) {
	w.until("the turn is stored", func() bool {
		return w.count(`SELECT count(*) FROM turns WHERE CAST(data AS TEXT) LIKE '%"`+post.ID+`"%'`) > 0
	})
}

func (w *world) everythingSent() string {
	var all strings.Builder
	for _, r := range w.server.Requests() {
		all.WriteString(r.Body)
	}
	return all.String()
}

func TestItCatchesUpOnTheTalk(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		for i, room := range []*place{w.Channel(), w.Thread(w.Channel())} {
			n := string(rune('a' + i))
			w.ask(room, "first"+n)
			w.Chat(room, w.minjun, "now I get error ZEBRA-42")
			w.ask(room, "second"+n)
			w.contains("the request", w.sent("second"+n), "민준: now I get error ZEBRA-42")
			w.ask(room, "third"+n)
			w.lacks("the last question", w.requests("third" + n)[0].LastUser(), "ZEBRA-42", "Re second")
		}
	})
}

func TestTheTalkIsOnTheAskersClock(t *testing.T) {
	w, _ := onSlack(t) // whose people are in Seoul
	w.start()
	thread := w.Thread(w.Channel())
	before := time.Now()
	w.Chat(thread, w.minjun, "It broke.")
	w.stampedInSeoul(thread, before)
}

// stampedInSeoul checks the time that the model is given for what 민준 has just written.
func (w *world) stampedInSeoul(thread *place, before time.Time) {
	after := time.Now()
	w.ask(thread, "clocks")
	seoul := time.FixedZone("", 9*60*60)
	stamped := func(at time.Time) bool {
		return strings.Contains(w.sent("clocks"), at.In(seoul).Format("[Jan 2 15:04] 민준"))
	}
	if !stamped(before) && !stamped(after) {
		w.Errorf("the talk is not stamped in Seoul time: %s", w.requests("clocks")[0].LastUser())
	}
}

func TestItKnowsItsOwnReport(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("users = [%q]", w.ada)
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		room := w.Channel()
		post := w.report(room, "revenue")
		thread := w.threadUnder(post)

		w.Say(thread, w.minjun, "Tell me about outsiders")
		w.contains("the answer", w.answer(thread, "outsiders").Text, "did not use my earlier post")
		w.lacks("what was sent for someone without the database", w.sent("outsiders"), "742", sumQuery)

		w.ask(thread, "customers")
		w.contains("the request", w.sent("customers"), "742", sumQuery)
		w.ask(thread, "months")
		w.contains("the next request", w.sent("months"), "742", sumQuery)

		whole := &place{Channel: room.Channel}
		w.slash(whole, w.ada, "reset")
		w.sees(whole, "reset my memory")
		w.ask(thread, "afterwards")
		w.lacks("the request after a reset", w.sent("afterwards"), "742", sumQuery)
	})
}

func TestAThreadUnderADirectAnswerKnowsIt(t *testing.T) {
	w, _ := onSlack(t)
	w.shop("")
	w.on("revenue", calling("sql", sumOrders))
	w.on("shops", calling("general", whichShop))
	w.start()
	post := w.ask(w.DM(w.ada), "revenue")
	w.remembered(post)
	thread := w.threadUnder(post)
	w.Say(thread, w.ada, "Tell me about shops")
	w.Click(w.sees(thread, "Which shop?"), w.ada, "North")
	w.answer(thread, "shops")
	for _, r := range w.requests("shops") {
		w.contains("a request, before or after the pause", r.Body, sumQuery)
	}
}

func TestAReplyToAnOlderAnswerFollowsThatOne(t *testing.T) {
	w, _ := onDiscord(t)
	w.start()
	room := w.Channel()
	older := w.ask(room, "apples")
	w.ask(room, "pears")
	w.Answer(older, w.ada, "Tell me about those")
	w.answer(room, "those")
	if sent := w.requests("those")[0].Body; strings.Index(sent, "Re apples") < strings.Index(sent, "Re pears") {
		t.Errorf("the turn replied to is not the last: %s", sent)
	}
}

func TestAnEarlierFileIsReadOnlyWhenNeeded(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("boxes", calling("sql", call("run_sql", "query", "SELECT sum(boxes) AS n FROM sales")))
		w.start()
		thread := w.Thread(w.Channel())
		w.share(thread, w.minjun, testserver.File{Name: "sales.csv", Data: []byte("item,boxes\ntea,400\nrice,531\n")})
		w.share(thread, w.minjun, testserver.File{Name: "clip.zip", Data: []byte("?")})
		w.Say(thread, w.ada, "general: Tell me about jokes")
		w.contains("the answer", w.answer(thread, "jokes").Text, "clip.zip was not read")
		if n := w.count(`SELECT count(*) FROM items WHERE kind = 'upload'`); n != 0 {
			w.Errorf("%d files are stored that no question needed", n)
		}
		answer := w.ask(thread, "boxes")
		w.contains("the answer", answer.Text, "931")
		w.lacks("the answer", answer.Text, "clip.zip")
		w.Say(thread, w.ada, "memory")
		w.sees(thread, "File:", "sales.csv")
		w.contains("what its poster could have erased", w.ok("forget", "--dry-run", w.minjun), "upload 1")
	})
}

func TestAFileInTheMessageRepliedToIsRead(t *testing.T) {
	w, s := onDiscord(t)
	w.on("boxes", calling("sql", call("run_sql", "query", "SELECT sum(boxes) AS n FROM sales")))
	w.start()
	room := w.Channel()
	id := s.Post(room, w.minjun, discordsim.Post{Files: []testserver.File{{Name: "sales.csv", Data: []byte("item,boxes\ntea,400\nrice,531\n")}}})
	s.Post(room, w.ada, discordsim.Post{Text: "<@" + discordsim.BotID + "> Tell me about boxes", ReplyTo: id})
	w.contains("the answer", w.answer(room, "boxes").Text, "931", "2 rows, 2 columns")
}

func TestAPastedTableCanBeQueried(t *testing.T) {
	w, s := onSlack(t)
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		_, table, found := strings.Cut(r.Body, "CREATE TABLE ")
		if found {
			w.on("boxes", calling("sql", call("run_sql", "query", "SELECT sum(boxes) AS n FROM "+strings.Fields(table)[0])))
		}
		return modelsim.Response{Text: `{"route":"sql"}`}, r.Routes != nil
	})
	w.start()
	room := w.Channel()
	s.Paste(room, w.ada, "sql: Tell me about pasting", [][]string{{"item", "boxes"}, {"tea", "400"}, {"rice", "531"}})
	w.sees(room, "2 rows, 2 columns", " expert")
	w.contains("the answer", w.ask(room, "boxes").Text, "931")
}

func TestLinksToMessages(t *testing.T) {
	onBoth(t, func(w *world) {
		open, denied, finance := w.Channel(), w.Channel(), w.Channel()
		w.shop("channels = [%q]", finance.Channel)
		w.configure("[access]\ndeny_channels = [%q]", denied.Channel)
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		post := w.ask(finance, "revenue")
		w.remembered(post)
		follow := func(from *place, word, link string) string {
			room := &place{Channel: from.Channel}
			w.Say(room, w.ada, "Tell me about "+word+" "+link)
			return w.answer(room, word).Text
		}

		follow(w.Channel(), "plain", w.linkTo(open, w.Chat(open, w.minjun, "The code is OTTER-7")))
		w.contains("the request", w.sent("plain"), "OTTER-7")

		answer := follow(w.Channel(), "denied", w.linkTo(denied, w.Chat(denied, w.minjun, "The code is HERON-9")))
		w.contains("the answer", answer, "could not open a linked message")
		w.lacks("the requests", w.everythingSent(), "HERON-9")

		w.contains("the answer", follow(w.Channel(), "closed", w.linkTo(finance, post.ID)), "not open to you here")
		w.lacks("the request", w.sent("closed"), "742", sumQuery)
		follow(finance, "again", w.linkTo(finance, post.ID))
		w.contains("the request", w.sent("again"), sumQuery)
	})
}

func TestItSearchesTheChannel(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("")
		w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
			if r.Routes != nil {
				return modelsim.Response{Text: `{"route":"sql"}`}, true
			}
			return modelsim.Response{Text: "They settled it [1]."}, strings.Contains(r.LastUser(), "Messages of this channel")
		})
		w.start()
		channel := w.Channel().Channel
		top := func() *place { return &place{Channel: channel} }
		w.Chat(top(), w.minjun, "Should the price go up?")
		w.Chat(top(), w.ada, "Agreed, MARMOT it is.")
		w.Chat(w.Channel(), w.minjun, "The price in another channel is WOMBAT.")

		room := top()
		w.Say(room, w.ada, "What did we decide about pricing this year?")
		w.sees(room, "They settled it", "Sources", "민준, ", "I read this channel back to 1 Jan", "general expert")
		w.contains("the requests", w.everythingSent(), "MARMOT")
		w.lacks("the requests", w.everythingSent(), "WOMBAT")

		room = top()
		w.Say(room, w.ada, "What did we decide about hiring?")
		w.sees(room, "No message matched", "sql expert")
	})
}

func TestAModelCanSearchTheChannelInItsOwnWords(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("decisions", calling("general", call("search_channel", "query", "로고")))
		w.start()
		channel := w.Channel().Channel
		w.Chat(&place{Channel: channel}, w.minjun, "로고는 초록색으로 하기로 했습니다")
		w.contains("the answer", w.ask(&place{Channel: channel}, "decisions").Text, "초록색", "Sources", "I read this channel back to")
	})
}

func TestAnApproverGetsOneDirectMessage(t *testing.T) {
	onBoth(t, func(w *world) {
		w.shop("approvers = [%q, 'U0NOBODY']", w.minjun)
		w.on("revenue", calling("sql", sumOrders))
		dm := w.DM(w.minjun)
		w.start()
		room := w.Channel()
		w.killOnPosting("waiting for your approval", func() { w.Say(room, w.ada, "Tell me about revenue") })
		w.settle(1)
		w.times(1, dm, "A question from Ada")
		w.lacks("the direct message", w.sees(dm, "approval", "https://").Text, "revenue")
		w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
		w.answer(room, "revenue")

		w.Close(dm)
		room = w.Channel()
		w.Say(room, w.ada, "Tell me about revenue")
		w.Click(w.sees(room, "Approval needed"), w.minjun, "Approve")
		w.contains("the answer, though the DM failed", w.answer(room, "revenue").Text, "742")
	})
}

func TestADraftNamesItsChannel(t *testing.T) {
	onBoth(t, func(w *world) {
		support, desk := w.Channel(), w.Channel()
		w.Platform.(interface{ Rename(*place, string) }).Rename(support, "support")
		w.configure("[[channels]]\nid = %q\nreviewers = [%q]\nreview_channel = %q", support.Channel, w.minjun, desk.Channel)
		w.start()
		w.Say(support, w.ada, "Tell me about refunds")
		w.sees(desk, "For review", "Ada asked in", "#support")
	})
}

// surroundings asks under a report, with a link to it and about the channel's talk.
func (w *canaryWorld) surroundings() {
	room := w.Channel()
	post := w.report(room, w.script("sql", query("book", "SELECT * FROM staff WHERE age < 22")))
	w.ask(w.threadUnder(post), w.script("sql", query("book", "SELECT * FROM staff WHERE age = 33")))

	elsewhere, word := w.Channel(), w.script("general")
	w.Say(elsewhere, w.ada, "Tell me about "+word+" "+w.linkTo(&post.Place, post.ID))
	w.answer(elsewhere, word)
	w.contains("the request with a link", w.sent(word), "age ")

	whole, word := &place{Channel: room.Channel}, w.script("general")
	w.Say(whole, w.ada, "What did we say of the staff? Tell me about "+word)
	w.contains("the answer", w.answer(whole, word).Text, "I read this channel")
}

func TestALongThreadIsNotReadFromItsStart(t *testing.T) {
	w, slack := onSlack(t)
	w.configure("[limits]\nquestions_per_user_per_minute = 0")
	w.start()
	thread := w.Channel()
	w.ask(thread, "first")
	for range 450 {
		w.Chat(thread, w.minjun, "ok")
	}
	for i := range 26 {
		w.ask(thread, "turn"+string(rune('a'+i)))
	}
	before := slack.Calls("conversations.replies")
	w.Chat(thread, w.minjun, "now I get error ZEBRA-42")
	w.ask(thread, "last")
	w.contains("the request", w.sent("last"), "ZEBRA-42")
	if n := slack.Calls("conversations.replies") - before; n != 1 {
		t.Errorf("%d pages were read, want 1", n)
	}
}
