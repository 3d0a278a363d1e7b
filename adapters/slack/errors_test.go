package slack_test

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

var answer = adapters.Reply{Text: "Answer"}

func TestAFaultOfEveryCallIsAnOutage(t *testing.T) {
	w := started(t)
	p := w.ask(w.Channel())
	for _, code := range []string{"token_revoked", "internal_error"} {
		w.Refuse("chat.postMessage", code)
		w.Refuse("auth.test", "")
		equal(t, code+" alone is an outage", errors.Is(w.put(p, answer, false), adapters.ErrUnavailable), false)
		w.Refuse("auth.test", code)
		equal(t, code+" everywhere is an outage", errors.Is(w.put(p, answer, false), adapters.ErrUnavailable), true)
	}
}

func TestRetryAfterHoldsPostsByChannelAndEditsEverywhere(t *testing.T) {
	w := started(t)
	room := w.Channel()
	one, neighbour, elsewhere := w.ask(room), w.ask(w.Thread(room)), w.ask(w.DM(w.ada))
	limit := testserver.Fault{RetryAfter: time.Hour}
	b, ok := errors.AsType[*adapters.Busy](w.failing("", limit, func() error { return w.put(one, answer, false) }))
	equal(t, "Busy for an hour", ok && b.RetryAfter == time.Hour, true)
	equal(t, "a post in that channel is Busy", isBusy(w.put(neighbour, answer, false)), true)
	equal(t, "posts", w.Calls("chat.postMessage"), 1)
	w.finish(elsewhere, "A DM goes on")

	other := w.ask(w.Channel())
	w.finish(other, "So does another channel")
	_ = w.failing("", limit, func() error { return w.put(other, answer, false) })
	equal(t, "an edit elsewhere is Busy", isBusy(w.put(elsewhere, answer, false)), true)
}

func TestARestartKeepsTheAnswersEdits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, slacksim.RateLimits())
	stop := w.run()
	var drafted []*adapters.Post
	draftAll := func() {
		for range 30 {
			p := w.ask(w.Channel())
			if w.put(p, adapters.Reply{Text: "Begun"}, true) == nil {
				drafted = append(drafted, p)
				_ = w.put(p, adapters.Reply{Text: "Begun again"}, true) // it may be dropped
				_ = w.put(p, adapters.Reply{Text: "Rewritten"}, true)
			}
		}
	}
	streaming := w.ask(w.Channel())
	w.draft(streaming, "Still open")
	draftAll()
	last := drafted[len(drafted)-1]
	w.finish(last, "Done")
	w.until("the budget is saved", func() bool {
		saved := w.inbox.saved.Load()
		return saved != nil && strings.Contains(string(*saved), drafted[len(drafted)-2].Key) &&
			!strings.Contains(string(*saved), last.Key)
	})
	stop()

	w.restart()
	w.run()
	drafted[len(drafted)-1] = streaming
	draftAll()
	for _, p := range drafted {
		w.finish(p, "Done")
	}
	equal(t, "429s", w.Limited(), 0)
}

func TestAResponseURLGetsSectionsAndThenGivesWay(t *testing.T) {
	w := started(t)
	room := w.Channel()
	w.Slash(room, w.ada, "help")
	m := w.next()
	w.finish(&adapters.Post{To: m, Key: "a"}, "**Commands** & [docs](https://example.com)")
	equal(t, "posts", w.Calls("chat.postMessage"), 0)

	w.SetFault(func(request string) (f testserver.Fault) {
		if strings.HasPrefix(request, "response_url") {
			f.Status = http.StatusServiceUnavailable
		}
		return f
	})
	p := &adapters.Post{To: m, Key: "b"}
	for range 2 {
		err := w.put(p, answer, false)
		equal(t, "a short retry", err != nil && !errors.Is(err, adapters.ErrUnavailable), true)
	}
	w.finish(p, "Answer")
	w.shows(room, "*Commands* & <https://example.com|docs>", "Answer")
}

func TestRefusedMetadataLeavesThePostFindable(t *testing.T) {
	w := started(t)
	w.SetFault(func(request string) (f testserver.Fault) {
		if strings.Contains(request, "metadata=") {
			f.Code = "metadata_must_be_sent_from_app"
		}
		return f
	})
	room := w.Channel()
	first, second := w.ask(room), w.ask(room)
	w.finish(first, "Answer")
	equal(t, "Find", [2]string{w.find(first), w.find(second)}, [2]string{first.ID, ""})
}

func TestLongSearchesDoNotStarveEachOther(t *testing.T) {
	w := started(t, slacksim.RateLimits())
	room := w.Channel()
	p, pager := w.ask(room), w.App("pager")
	for range 1100 { // six pages, of the 50 that a minute allows
		w.Chat(room, pager, "disk full")
	}
	var (
		searching sync.WaitGroup
		finished  atomic.Int32
	)
	for range 40 {
		searching.Go(func() {
			if _, err := w.bot.Find(t.Context(), *p); err == nil {
				finished.Add(1)
			}
		})
	}
	if searching.Wait(); finished.Load() < 5 {
		t.Errorf("%d searches finished within the limit, want at least 5", finished.Load())
	}
}

func TestOddFieldsSpoilNoPage(t *testing.T) {
	w := started(t)
	room := w.Channel()
	type object = map[string]any
	w.Decorate(room, w.Chat(room, w.App("pager"), "disk full"), object{
		"attachments": []object{{"id": "1", "color": 16711680, "title": 7, "text": "on db1"}},
		"blocks":      []object{{"type": "actions", "block_id": 3, "elements": []object{{"type": "not_yet_invented"}}}},
		"metadata":    object{"event_type": "alert", "event_payload": []int{1}},
		"files":       "none",
	})
	p := w.ask(room)
	w.finish(p, "Answer")
	equal(t, "Find", w.find(p), p.ID)
	lines, err := w.bot.Context(t.Context(), p.To)
	must(t, err)
	equal(t, "Context", transcript(lines), "pager: disk full\non db1")
}
