package slack_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func (w *world) writes() (n [5]int) {
	for i, method := range []string{"postMessage", "update", "startStream", "appendStream", "stopStream"} {
		n[i] = w.Calls("chat." + method)
	}
	return n
}

func TestUndraftedAnswerIsOnePost(t *testing.T) {
	w := started(t)
	room := w.Channel()
	p := w.ask(room)
	r := adapters.Reply{Text: "See https://example.com", Footer: "search", Buttons: []adapters.Button{{Label: "More", Value: "v"}}}
	must(t, w.put(p, r, false))
	equal(t, "writes", w.writes(), [5]int{1})
	equal(t, "thread", w.Replies(room)[0].Thread, p.To.ID)
	equal(t, "button", w.Replies(room)[0].Buttons["More"], "v")

	r.Buttons = nil
	must(t, w.put(p, r, false))
	w.shows(room, "See https://example.com\nsearch")
	equal(t, "buttons", len(w.Replies(room)[0].Buttons), 0)
}

func TestThreadsStreamAndDMsEdit(t *testing.T) {
	w := started(t)
	room, dm := w.Channel(), w.DM(w.ada)
	for place, cursor := range map[*testserver.Place]string{room: "▌", dm: ""} {
		p := w.ask(place)
		equal(t, "Typing", w.bot.Typing(t.Context(), p.To), place == room)
		w.draft(p, "One")
		w.shows(place, "One"+cursor)
		w.draft(p, w.bot.Split(adapters.Reply{Text: "One\n```go\nx"})[0].Text)
		must(t, w.put(p, adapters.Reply{Text: "One\n```go\nx++\n```", Footer: "general"}, false))
		w.shows(place, "One\n```go\nx++\n```\ngeneral")
		equal(t, "Find", w.find(p), p.ID)
	}
	equal(t, "writes", w.writes(), [5]int{1, 2, 1, 1, 1})
}

func TestStatusIsShownAndThenRemoved(t *testing.T) {
	w := started(t)
	room := w.Channel()
	p := w.ask(room)
	must(t, w.put(p, adapters.Reply{Status: "Querying shop…"}, true))
	w.shows(room, "Querying shop…▌")
	w.draft(p, "There are")
	w.shows(room, "Querying shop…\nThere are▌")
	w.finish(p, "There are 42.")
	w.shows(room, "There are 42.")
}

func TestInterruptedStreamEndsWhole(t *testing.T) {
	t.Parallel()
	grow := func(w *world, p *adapters.Post) func() error {
		return func() error { return w.put(p, adapters.Reply{Text: "One two"}, true) }
	}
	for name, interrupt := range map[string]func(*world, *adapters.Post){
		"replaced":        func(w *world, p *adapters.Post) { w.draft(p, "Other") },
		"closed by Slack": func(w *world, _ *adapters.Post) { w.Advance(6 * time.Minute) },
		"another process": func(w *world, _ *adapters.Post) { w.restart() },
		"lost append":     func(w *world, p *adapters.Post) { _ = w.failing("", testserver.Fault{Lose: true}, grow(w, p)) },
		"failed append":   func(w *world, p *adapters.Post) { _ = w.failing("", testserver.Fault{Status: 500}, grow(w, p)) },
		"throttled append": func(w *world, p *adapters.Post) {
			_ = w.failing("", testserver.Fault{RetryAfter: time.Hour}, grow(w, p))
		},
		"lost stop": func(w *world, p *adapters.Post) {
			_ = w.failing("", testserver.Fault{Lose: true}, func() error { return w.put(p, adapters.Reply{Text: "One two three"}, false) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := started(t)
			room := w.Channel()
			p := w.ask(room)
			w.draft(p, "One")
			interrupt(w, p)
			w.finish(p, "One two three")
			w.shows(room, "One two three")
		})
	}
}

func TestRefusedStreamIsPosted(t *testing.T) {
	w := started(t)
	w.Refuse("chat.startStream", "channel_type_not_supported")
	room := w.Channel()
	p := w.ask(room)
	w.draft(p, "One")
	w.finish(p, "One two")
	w.shows(room, "One two")
}

// The world fails a test that leaves a violation.
func TestNothingPingsOrUnfurlsHoweverItIsCut(t *testing.T) {
	w := started(t)
	pieces := []string{"<!here>", "<!channel|all>", "<!subteam^S1>", "<@U123>", "@everyone", "https://a.example/x", "www.a.example", "<", "한글 ", "word "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		w.restart() // a fresh budget
		room, text := w.Channel(), ""
		for range 4 {
			text += pieces[random.IntN(len(pieces))]
		}
		p, runes := w.ask(room), []rune(text)
		for n := 1; n < len(runes); n += 1 + random.IntN(6) {
			must(t, w.put(p, adapters.Reply{Text: string(runes[:n]), Status: "<!here>"[:7*random.IntN(2)]}, true))
		}
		w.finish(p, text)
		w.shows(room, text)
	}
}

func TestFindAdoptsOnlyItsOwn(t *testing.T) {
	w := started(t)
	room := w.Channel()
	first, second := w.ask(room), w.ask(room)
	w.draft(first, "First")
	equal(t, "Find beside another's stream", w.find(second), "")
	w.finish(first, "First.")
	w.restart()
	equal(t, "Find after another's answer", w.find(second), "")

	_ = w.failing("", testserver.Fault{Lose: true}, func() error { return w.put(second, adapters.Reply{Text: "Sec"}, true) })
	w.restart()
	equal(t, "Find of the first", w.find(first), first.ID)
	second.ID = w.find(second)
	w.finish(second, "Second.")
	w.shows(room, "First.", "Second.")
}

func TestLaterPartDoesNotAdoptAnEarlierOne(t *testing.T) {
	w := started(t)
	one := w.ask(w.Channel())
	two := &adapters.Post{To: one.To, Key: one.Key + "-2"}
	w.draft(one, "Part one")
	_ = w.failing("Part two", testserver.Fault{Status: 500}, func() error { return w.put(two, adapters.Reply{Text: "Part two"}, true) })
	w.restart()
	equal(t, "Find of part two", w.find(two), "")
	equal(t, "Find of part one", w.find(one), one.ID)
}

func TestLostWritesAreFound(t *testing.T) {
	w := started(t)
	for _, r := range []adapters.Reply{{Text: "Answer"}, {Files: []adapters.File{{Name: "a.csv", Data: []byte("1,2")}}}} {
		for _, how := range []string{"mention", "DM", "slash", "unprompted"} {
			place := w.Channel()
			if how == "DM" {
				place = w.DM(w.ada)
			}
			p := w.ask(place)
			switch how {
			case "slash":
				w.Slash(place, w.ada, "help")
				p = answerTo(w.next())
			case "unprompted":
				p.To = adapters.Message{Conversation: p.To.Conversation}
			}
			equal(t, how+": Find before", w.find(p), "")
			_ = w.failing(p.Key, testserver.Fault{Lose: true}, func() error { return w.put(p, r, false) })
			w.restart()
			p.ID = w.find(p)
			must(t, w.put(p, r, false))
			equal(t, how+": replies", len(w.Replies(place)), 1)
			equal(t, how+": files", len(w.Replies(place)[0].Files), len(r.Files))
			if how != "slash" {
				must(t, w.bot.Delete(t.Context(), *p))
				must(t, w.bot.Delete(t.Context(), *p))
				w.shows(place)
			}
		}
	}
}

func TestFindWithoutPermission(t *testing.T) {
	w := started(t)
	p := w.ask(w.Channel())
	w.finish(p, "Answer")
	w.Revoke("channels:history")
	equal(t, "Find", w.find(p), "")
}

func TestDeletedQuestionLeavesNothingInTheChannel(t *testing.T) {
	w := started(t)
	room := w.Channel()
	p := w.ask(room)
	w.Remove(room, p.To.ID)
	for _, err := range []error{
		w.put(p, adapters.Reply{Text: "Ans"}, true),
		w.put(p, adapters.Reply{Files: []adapters.File{{Name: "a", Data: []byte("x")}}}, false),
		w.put(p, adapters.Reply{Text: "Answer"}, false),
	} {
		equal(t, fmt.Sprint(err, " is undeliverable"), errors.Is(err, adapters.ErrUndeliverable), true)
	}
	w.shows(room)
	_ = w.failing("", testserver.Fault{Lose: true}, func() error { return w.put(p, adapters.Reply{Text: "Answer"}, false) })
	equal(t, "Find", w.find(p), "")
	w.shows(room)
}

func TestGoneAndUndeliverable(t *testing.T) {
	w := started(t)
	room := w.Channel()
	p := w.ask(room)
	w.draft(p, "One")
	w.Remove(room, p.ID)
	equal(t, "deleted draft is gone", errors.Is(w.put(p, adapters.Reply{Text: "One two"}, false), adapters.ErrGone), true)
	w.Close(room)
	p.ID = ""
	equal(t, "archive is undeliverable", errors.Is(w.put(p, p.Reply, false), adapters.ErrUndeliverable), true)
}

func TestRefusedMarkdownFallsBack(t *testing.T) {
	w := started(t)
	w.RefuseMarkdown()
	dm := w.DM(w.ada)
	p := w.ask(dm)
	w.draft(p, "Start")
	text := strings.Repeat("a <!here> & b\n", 600) + "end"
	w.finish(p, text)
	w.shows(dm, text)
}

func TestDraftsNeverCostAnAnswer(t *testing.T) {
	w := started(t, slacksim.RateLimits())
	places, dropped := map[*adapters.Post]*testserver.Place{}, 0
	for range 100 {
		room := w.Channel()
		places[w.ask(room)] = room
	}
	for _, r := range []adapters.Reply{{Status: "Working…"}, {Text: "a"}, {Text: "a b"}, {Text: "a b c"}} {
		for p := range places {
			if err := w.put(p, r, true); isBusy(err) {
				dropped++
			} else {
				must(t, err)
			}
		}
	}
	for p, room := range places {
		w.finish(p, "Done: https://example.com")
		w.shows(room, "Done: https://example.com")
	}
	if dropped == 0 || dropped == 400 {
		t.Errorf("%d of 400 drafts were dropped, want some", dropped)
	}
}

func TestLongAnswerLeavesRoomForFirstWords(t *testing.T) {
	w := started(t, slacksim.RateLimits())
	dm := w.DM(w.ada)
	long, later := w.ask(dm), w.ask(dm)
	for i := 0; !isBusy(w.put(long, adapters.Reply{Text: fmt.Sprint(i)}, true)); i++ {
		equal(t, "edits are within the limit", i < 50, true)
	}
	must(t, w.put(later, adapters.Reply{Status: "Working…"}, true))
	w.draft(later, "First words")
}

func TestSlashAnswersOutliveTheResponseURL(t *testing.T) {
	w := started(t)
	room := w.Channel()
	w.Slash(room, w.ada, "summarize")
	m := w.next()
	equal(t, "draft is Busy", isBusy(w.put(answerTo(m), adapters.Reply{Text: "draft"}, true)), true)
	err := w.failing("", testserver.Fault{Status: http.StatusBadGateway}, func() error { return w.put(answerTo(m), adapters.Reply{Text: "x"}, false) })
	says(t, err, "502")
	want := strings.Fields("1 2 3 4 5 6 7")
	for _, part := range want {
		w.finish(&adapters.Post{To: m, Key: part}, part)
	}
	w.shows(room, want...)
	equal(t, "posts", w.Calls("chat.postMessage"), 2)
	equal(t, "ephemeral", w.Replies(room)[0].Ephemeral, false)

	foreign := w.Channel()
	w.Kick(foreign)
	w.Slash(foreign, w.ada, "help")
	p := answerTo(w.next())
	err = w.failing("", testserver.Fault{Lose: true}, func() error { return w.put(p, adapters.Reply{Text: "https://example.com"}, false) })
	equal(t, "error shows the URL", strings.Contains(err.Error(), "secret"), false)
	w.shows(foreign, "https://example.com")
}

func TestClickAnswersStayPrivate(t *testing.T) {
	w := started(t)
	room := w.Channel()
	must(t, w.put(w.ask(room), adapters.Reply{Text: "Answer", Buttons: []adapters.Button{{Label: "Good", Value: "+"}}}, false))
	w.Click(w.Replies(room)[0], w.ada, "Good")
	m := w.next()
	w.finish(&adapters.Post{To: m, Key: "a"}, "Thanks")
	w.Advance(time.Hour)
	w.finish(&adapters.Post{To: m, Key: "b"}, "Late")
	w.shows(room, "Answer", "Thanks", "Late")
	for _, r := range w.Replies(room)[1:] {
		equal(t, r.Text, [...]any{r.Ephemeral, r.Thread}, [...]any{true, room.Thread})
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("<!here> <@U1>", uint16(2000))
	f.Add("```sql\nSELECT '한글' <@ ARRAY[1];\n", uint16(700))
	f.Add("", uint16(0))
	bot, ping := newWorld(f).bot, regexp.MustCompile(`<(!here|!channel|@U\w+)>`)
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		text := strings.Repeat(piece, min(int(times), 40000/(len(piece)+1)))
		parts := bot.Split(adapters.Reply{Text: text, Footer: "footer", Files: []adapters.File{{Name: "a"}}})
		for i, part := range parts {
			equal(t, "fits", utf8.RuneCountInString(part.Text) <= 12000, true)
			equal(t, "ping", ping.FindString(part.Text), "")
			equal(t, "has the footer", part.Footer != "", i == len(parts)-2)
			equal(t, "has the file", len(part.Files) > 0, i == len(parts)-1)
		}
	})
}
