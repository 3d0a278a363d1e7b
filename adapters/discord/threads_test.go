package discord_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

func TestAThreadIsOpenedForEachQuestion(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.cfg.Threads, w.cfg.Replica = true, true
	w.start()
	w.start()
	a, alert := w.adapter(), w.Chat(w.room, w.Bot("alerts"), "disk full")
	q := w.received(w.Post(w.room, w.ada, discordsim.Post{
		Text: mention + "why\n" + strings.Repeat("가", 200), ReplyTo: alert, Files: []testserver.File{{Name: "a.csv", Data: []byte("1,2")}},
	}))
	thread := &testserver.Place{Channel: q.ID}
	if q.Conversation.Channel != q.ID || q.Parent != w.room.Channel {
		t.Fatalf("the question is in %+v", q)
	}
	w.put(a, post(q, "a-0", "answer"))
	if got := w.Replies(thread); len(got) != 1 {
		t.Errorf("the thread shows %+v", got)
	}
	got, _, err := a.Before(t.Context(), q, time.Time{}, 10)
	wantEntries(t, got, err, "disk full")
	w.Advance(48 * time.Hour)
	if _, err := a.Download(t.Context(), q, q.Attachments[0], 10); err != nil {
		t.Error(err)
	}

	w.ask(thread, "a follow-up")
	report := w.put(a, post(w.ask(w.room, "help"), "b-0", "a report"))
	w.received(w.Post(w.room, w.ada, discordsim.Post{Text: "a reply", ReplyTo: report.ID}))
	w.Deny(w.room, discordsim.CreateThreads)
	w.ask(w.room, "without the permission")
	w.wantReceived(w.room, "help", "a reply", "without the permission")
	if got, want := w.Threads(w.room), map[string]string{q.ID: "why " + strings.Repeat("가", 45) + "…"}; !maps.Equal(got, want) {
		t.Errorf("threads = %q, want %q", got, want)
	}
	if link, err := a.Invite(t.Context()); !strings.HasSuffix(link, "permissions=309237746688") || err != nil {
		t.Errorf("Invite = %q, %v", link, err)
	}
}

func TestNewPostsInChosenForumsAreQuestions(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	forum, other := w.Forum(), w.Forum()
	w.cfg.Forums = []string{forum.Channel}
	stop := w.start()
	ignored := w.ForumPost(other, w.ada, "Elsewhere", discordsim.Post{Text: "hello"})
	first := w.ForumPost(forum, w.ada, "Login fails", discordsim.Post{Text: "since Monday"})
	w.Chat(first, w.ada, "just talk")
	w.ask(first, "asked")
	w.ask(ignored, "asked")
	w.wantReceived(first, "Login fails\nsince Monday", "asked")
	w.wantReceived(ignored, "asked")

	stop()
	w.EndSessions()
	missed := w.ForumPost(forum, w.ada, "While down", discordsim.Post{Text: "anyone?"})
	w.start()
	if m := w.received(missed.Channel); m.Text != "While down\nanyone?" || m.Parent != forum.Channel {
		t.Errorf("got %+v", m)
	}

	if err := w.adapter().Check(t.Context()); err != nil {
		t.Error(err)
	}
	for id, problem := range map[string]string{w.room.Channel: "(#general) is not a forum", "404": "cannot see 404"} {
		w.cfg.Forums = []string{id}
		wantError(t, w.adapter().Check(t.Context()), problem)
	}
	w.cfg.MessageContent = false
	_, err := discord.New(w.cfg)
	wantError(t, err, "discord.forums")
}
