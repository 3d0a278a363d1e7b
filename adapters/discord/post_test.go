package discord_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

const (
	creates = "POST /channels/{channel}/messages"
	edits   = "PATCH /channels/{channel}/messages/{message}"
)

func (w *world) failOnce(fault testserver.Fault) {
	var done atomic.Bool
	w.SetFault(func(string) testserver.Fault {
		if done.Swap(true) {
			return testserver.Fault{}
		}
		return fault
	})
}

func TestAnswerIsOneQuietReply(t *testing.T) {
	w := newWorld(t)
	a, p := w.adapter(), post(w.question(), "a-0", "@everyone see https://example.com")
	p.Footer, p.Buttons = "sql *shop*", []adapters.Button{{Label: "More", Value: "more"}}
	p = w.put(a, p)
	m := w.wantShown(p.Text + "\n-# sql \\*shop\\*")[0]
	if n := w.Requests(creates) + w.Requests(edits); n != 1 || w.RepliesTo(m.ID) != p.To.ID || m.Buttons["More"] != "more" {
		t.Errorf("%d requests made %+v", n, m)
	}
	p.Footer, p.Buttons = "", nil
	w.put(a, p)
	if m := w.wantShown(p.Text)[0]; len(m.Buttons) > 0 {
		t.Errorf("buttons stayed: %v", m.Buttons)
	}
}

func TestEveryLengthFits(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	for n := 1700; n < 2000; n += 9 {
		reply := adapters.Reply{Text: strings.Repeat("가", n), Footer: strings.Repeat("*", n%170), Status: strings.Repeat("s", n%2*n)}
		for i, part := range a.Split(reply) {
			w.put(a, adapters.Post{Reply: part, To: q, Key: fmt.Sprint(n, "-", i)})
		}
	}
}

func TestTablesAndFiles(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	reply := adapters.Reply{Text: "|a|b|\n|-|-|\n|1|22|", Files: []adapters.File{{Name: "rows.csv", Data: []byte("1,22")}, {Name: "huge.csv", Data: make([]byte, 11<<20)}}}
	for i, part := range a.Split(reply) {
		w.put(a, w.put(a, adapters.Post{Reply: part, To: q, Key: fmt.Sprint("a-", i)}))
	}
	w.Deny(w.room, discordsim.Attach)
	w.put(a, adapters.Post{Reply: adapters.Reply{Files: reply.Files[:1]}, To: q, Key: "b-1"})
	shown := w.wantShown("```\na  b\n-  --\n1  22\n```", "",
		"I could not attach huge.csv: Discord takes files of up to 10 MiB.",
		"I could not attach rows.csv: check that I have the Attach Files permission here.")
	if files := shown[1].Files; len(files) != 1 || string(files[0].Data) != "1,22" || w.RepliesTo(shown[1].ID) != "" {
		t.Errorf("file part = %+v", shown[1])
	}
}

func TestRepeatedCreateShowsTheNewText(t *testing.T) {
	for _, fault := range []testserver.Fault{{Lose: true}, {Lose: true, Status: http.StatusBadGateway}} {
		t.Run(fmt.Sprint(fault.Status), func(t *testing.T) {
			w := newWorld(t)
			q := w.question()
			w.failOnce(fault)
			if _, err := w.adapter().Put(t.Context(), post(q, "a-0", "draft")); err == nil || errors.Is(err, adapters.ErrUndeliverable) || w.Requests(creates) != 1 {
				t.Fatalf("error = %v after %d requests", err, w.Requests(creates))
			}
			w.put(w.adapter(), post(q, "a-0", "final"))
			w.wantShown("final")
		})
	}
}

func TestDeletedMessageIsPostedAfresh(t *testing.T) {
	w := newWorld(t)
	a := w.adapter()
	p := w.put(a, post(w.question(), "a-0", "text"))
	w.Remove(w.room, p.ID)
	w.Remove(w.room, p.To.ID)
	if _, err := a.Put(t.Context(), p); !errors.Is(err, adapters.ErrGone) {
		t.Fatalf("error = %v, want ErrGone", err)
	}
	p = w.put(a, post(p.To, p.Key, "text"))
	w.wantShown("text")
	for range 2 {
		if err := a.Delete(t.Context(), p); err != nil {
			t.Error(err)
		}
	}
	w.put(w.adapter(), post(p.To, p.Key, "from another process"))
	w.wantShown("from another process")
}

func TestFindTellsPostsApartAfterTheNonceLapses(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	for range 150 {
		w.Post(w.room, w.ada, discordsim.Post{Text: "chatter", NewLayout: true})
	}
	schedule := adapters.Message{Conversation: q.Conversation, Time: time.Now()}
	file := adapters.Post{To: q, Key: "a-2", Reply: adapters.Reply{Files: []adapters.File{{Name: "f", Data: []byte("x")}}}}
	posts := []adapters.Post{post(q, "a-0", "same"), post(q, "a-1", "same"), file, post(q, "b-0", "same"), post(schedule, "c-0", "same")}
	for i, p := range posts {
		posts[i] = w.put(a, w.put(a, p))
	}
	w.Advance(time.Hour)
	a = w.adapter()
	for _, p := range append(posts, post(q, "a-3", "same")) {
		if id, err := a.Find(t.Context(), post(p.To, p.Key, "")); id != p.ID || err != nil {
			t.Errorf("Find(%s) = %q, %v, want %q", p.Key, id, err, p.ID)
		}
	}
}

func TestMissingPermissions(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	w.Deny(w.room, discordsim.ReadHistory)
	w.put(a, post(q, "a-0", "not as a reply"))
	w.wantShown("not as a reply")
	if !a.Typing(t.Context(), q) || w.Requests("POST /channels/{channel}/typing") != 1 {
		t.Error("no typing sign")
	}
	w.Close(w.room)
	if _, err := a.Put(t.Context(), post(q, "b-0", "text")); !errors.Is(err, adapters.ErrUndeliverable) {
		t.Errorf("error = %v, want ErrUndeliverable", err)
	}
	w.Deny(w.room, discordsim.View)
	if id, err := a.Find(t.Context(), post(q, "a-0", "")); id != "" || err != nil {
		t.Errorf("Find = %q, %v", id, err)
	}
}

func TestRetryAfterClosesOnlyItsRoute(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	w.failOnce(testserver.Fault{RetryAfter: time.Hour})
	for range 3 {
		_, err := a.Put(t.Context(), post(q, "a-0", "text"))
		if busy, ok := errors.AsType[*adapters.Busy](err); !ok || busy.RetryAfter < 50*time.Minute || w.Requests(creates) != 1 {
			t.Fatalf("error = %v after %d requests", err, w.Requests(creates))
		}
	}
	w.room = w.Channel()
	w.put(a, post(w.question(), "b-0", "text"))
}

func TestDraftsLeaveRoomForTheAnswer(t *testing.T) {
	w := newWorld(t, discordsim.RateLimits())
	a := w.adapter()
	p := w.put(a, adapters.Post{To: w.question(), Key: "a-0", Draft: true, Reply: adapters.Reply{Status: "Querying…"}})
	w.wantShown("-# Querying…")
	p.Reply = adapters.Reply{Text: "draft"}
	dropped := 0
	for i := range 100 {
		if _, err := a.Put(t.Context(), p); err != nil && i == 0 {
			t.Fatalf("first draft with text: %v", err)
		} else if err != nil {
			dropped++
		}
	}
	p.Text, p.Draft = "answer", false
	if _, err := a.Put(t.Context(), p); err != nil || dropped == 0 || w.Limited() != 0 {
		t.Errorf("error = %v, with %d drafts dropped and %d 429s", err, dropped, w.Limited())
	}
}

func TestDraftsInManyChannelsKeepToTheGlobalLimit(t *testing.T) {
	w := newWorld(t, discordsim.RateLimits())
	a := w.adapter()
	for i := range 200 {
		w.room = w.Channel()
		p := post(w.question(), fmt.Sprint("d", i, "-0"), "draft")
		p.Draft = true
		if _, err := a.Put(t.Context(), p); err != nil && !errors.As(err, new(*adapters.Busy)) {
			t.Fatal(err)
		}
	}
	if w.Requests(creates) == 0 || w.Limited() != 0 {
		t.Errorf("%d drafts met %d 429s", w.Requests(creates), w.Limited())
	}
	for i := range 60 {
		w.room = w.Channel()
		w.put(a, post(w.question(), fmt.Sprint("a", i, "-0"), "answer"))
		w.wantShown("answer")
	}
}
