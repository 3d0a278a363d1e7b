package discord_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

func wantEntries(t *testing.T, entries []chat.Entry, err error, want ...string) {
	t.Helper()
	var got []string
	for _, e := range entries {
		got = append(got, e.Text+strings.Join(e.Unread, ","))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v, want %q", got, err, want)
	}
}

func TestBeforeGivesTheRootAndTheNewest(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.start()
	a := w.adapter()
	root := w.Post(w.room, w.ada, discordsim.Post{
		Text: "root", Files: []testserver.File{{Name: "a.csv", Data: []byte("1,2")}}, At: time.Now().AddDate(-1, 0, 0),
	})
	thread := w.ThreadOn(root)
	old := w.Post(thread, w.ada, discordsim.Post{Text: "old", At: time.Now().Add(-time.Hour)})
	answer := post(w.ask(thread, "asked"), "a-0", "answer")
	answer.Buttons = []adapters.Button{{Label: "👍", Value: "up"}}
	w.put(a, answer)
	w.Chat(thread, w.ada, "talk")
	q := w.ask(thread, "now")
	w.Chat(thread, w.ada, "later")

	all, more, err := a.Before(t.Context(), q, time.Time{}, 10)
	wantEntries(t, all, err, "root\n[file: a.csv]", "old", "asked", "answer", "talk")
	if more || !all[2].Addressed || !all[3].Own || all[4].Addressed || all[4].Own || all[0].Link != w.Link(root) || all[0].Writer != w.ada {
		t.Errorf("got %+v and more = %t", all, more)
	}
	if data, err := a.Download(t.Context(), q, all[0].Files[0], 10); string(data) != "1,2" || err != nil {
		t.Errorf("the root's file is %q, %v", data, err)
	}
	got, _, err := a.Before(t.Context(), q, all[1].Time, 10)
	wantEntries(t, got, err, all[0].Text, "asked", "answer", "talk")
	q.ReplyTo = old
	got, more, err = a.Before(t.Context(), q, time.Time{}, 1)
	if wantEntries(t, got, err, all[0].Text, "old", "talk"); !more {
		t.Error("some were left unread, but more is false")
	}
}

func TestBeforeNamesWhatIsWithheld(t *testing.T) {
	w := newWorld(t)
	w.start()
	a, withheld := w.adapter(), "a message that Discord shows only with the Message Content intent"
	w.Chat(w.room, w.ada, "talk")
	got, _, err := a.Before(t.Context(), w.ask(w.room, "in a channel"), time.Time{}, 10)
	if wantEntries(t, got, err); w.Requests("GET /channels/{channel}/messages") > 0 {
		t.Error("a page was read, though none of it could be")
	}
	forumPost := w.ForumPost(w.Forum(), w.ada, "Login fails", discordsim.Post{Text: "since Monday"})
	q := w.ask(forumPost, "why?")
	got, _, err = a.Before(t.Context(), q, time.Time{}, 10)
	wantEntries(t, got, err, "Login fails"+withheld)
	_, _, err = a.Channel(t.Context(), q, time.Time{})
	wantError(t, err, "Message Content")
}

func TestChannelReadsItsPublicThreads(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.start()
	a, month := w.adapter(), time.Now().AddDate(0, -1, 0)
	w.Post(w.room, w.ada, discordsim.Post{Text: "too old", At: month.Add(-time.Hour)})
	w.Chat(w.ThreadOn(w.Chat(w.room, w.ada, "top")), w.ada, "active")
	archived, own := w.Thread(w.room), w.PrivateThread(w.room, w.ada)
	w.Chat(archived, w.ada, "archived")
	w.Archive(archived)
	w.Chat(w.PrivateThread(w.room), w.ada, "private")
	w.Chat(w.Thread(w.Channel()), w.ada, "elsewhere")
	w.Chat(own, w.ada, "here")
	q := w.ask(own, "what did we decide?")
	got, reached, err := a.Channel(t.Context(), q, month)
	if wantEntries(t, got, err, "top", "active", "archived", "here"); !reached.Equal(month) {
		t.Errorf("reached %v, want %v", reached, month)
	}

	forum := w.Forum()
	w.ForumPost(forum, w.ada, "Prices", discordsim.Post{Text: "up 5%"})
	got, _, err = a.Channel(t.Context(), w.ask(w.ForumPost(forum, w.ada, "Again", discordsim.Post{}), "and?"), month)
	wantEntries(t, got, err, "Prices\nup 5%", "Again")

	w.Overwrite(w.room, w.ada, 0, discordsim.ReadMessageHistory)
	_, _, err = a.Channel(t.Context(), q, month)
	wantError(t, err, "you do not have the Read Message History")
}

func TestChannelSaysHowFarItRead(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	now := time.Now().Truncate(time.Second)
	ago := func(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }
	for i := range 1100 {
		w.Post(w.room, w.ada, discordsim.Post{Text: fmt.Sprint(i), At: ago(i + 1)})
	}
	got, reached, err := w.adapter().Channel(t.Context(), w.question(), ago(5000))
	if len(got) != 1000 || !reached.Equal(ago(1000)) || err != nil {
		t.Errorf("read %d, back to %v ago, %v", len(got), now.Sub(reached), err)
	}
	for i := range 31 {
		w.Chat(w.ThreadOn(w.Post(w.room, w.ada, discordsim.Post{Text: "root", At: ago(2000 + i)})), w.ada, "reply")
	}
	got, reached, err = w.adapter().Channel(t.Context(), w.question(), ago(500))
	replies := slices.DeleteFunc(got, func(e chat.Entry) bool { return e.Text != "reply" })
	if len(replies) != 30 || reached.Before(now) || err != nil {
		t.Errorf("read %d threads, back to %v ago, %v", len(replies), now.Sub(reached), err)
	}
}

func TestOpenShowsOnlyWhatEveryoneHereMayRead(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.start()
	a, staff, muted := w.adapter(), w.Role("staff", 0), w.Role("muted", 0)
	kim, boss := w.User("kim", staff), w.User("boss", w.Role("admin", discordsim.Administrator))
	hidden := func(except ...string) *testserver.Place {
		p := w.Channel()
		w.Hide(p, except...)
		return p
	}
	denying := func(id string, what int) *testserver.Place {
		p := w.Channel()
		w.Overwrite(p, id, 0, what)
		return p
	}
	office, noMuted, dm, secret := hidden(staff), denying(muted, discordsim.ViewChannel), w.DM(kim), w.PrivateThread(w.room, kim)
	for name, tc := range map[string]struct {
		asker        string
		source, here *testserver.Place
		opens        bool
	}{
		"between open channels":           {w.ada, w.Channel(), w.room, true},
		"open into private":               {kim, w.Thread(w.room), office, true},
		"private into open":               {kim, office, w.room, false},
		"private thread's parent":         {kim, w.Thread(office), w.room, false},
		"within a private channel":        {kim, w.Thread(office), w.Thread(office), true},
		"the same role":                   {kim, office, hidden(staff), true},
		"a further role here":             {kim, office, hidden(staff, muted), false},
		"a guest here":                    {kim, office, hidden(staff, w.ada), false},
		"a named member who has the role": {kim, office, hidden(kim), true},
		"a role kept out there":           {w.ada, noMuted, w.room, false},
		"a role kept out of both":         {w.ada, noMuted, denying(muted, discordsim.ViewChannel), true},
		"two roles together":              {kim, noMuted, office, false},
		"a person kept out there":         {kim, denying(w.ada, discordsim.ViewChannel), w.room, false},
		"no history there":                {w.ada, denying(discordsim.GuildID, discordsim.ReadMessageHistory), w.DM(w.ada), false},
		"into a member's DM":              {kim, office, dm, true},
		"into an outsider's DM":           {w.ada, office, w.DM(w.ada), false},
		"into an admin's DM":              {boss, office, w.DM(boss), true},
		"within a DM":                     {kim, dm, dm, true},
		"another's DM":                    {w.ada, dm, w.DM(w.ada), false},
		"a DM into a channel":             {kim, dm, w.room, false},
		"a private thread into its home":  {kim, secret, w.room, false},
		"within a private thread":         {kim, secret, secret, true},
		"a private thread, by a member":   {kim, secret, dm, true},
		"a private thread, by another":    {w.ada, secret, w.DM(w.ada), false},
	} {
		id := w.Chat(tc.source, kim, "the figures")
		q := w.received(w.Say(tc.here, tc.asker, "see <"+w.Link(id)+">, "+w.Link(id)+"."))
		links := a.Links(q.Text)
		if !slices.Equal(links, []string{w.Link(id)}) {
			t.Fatalf("%s: Links = %q", name, links)
		}
		e, in, err := a.Open(t.Context(), q, links[0])
		if tc.opens && (err != nil || e.Text != "the figures" || in.Conversation.Channel != tc.source.Channel || in.From.ID != tc.asker) {
			t.Errorf("%s: got %+v in %+v, %v", name, e, in, err)
		}
		if !tc.opens && (e.Text != "" || !strings.Contains(fmt.Sprint(err), "not everyone here may read it")) {
			t.Errorf("%s: got %+v, %v; want a refusal", name, e, err)
		}
	}

	q, id := w.ask(w.room, "see"), w.Chat(w.Thread(w.room), kim, "soon gone")
	if _, in, err := a.Open(t.Context(), q, w.Link(id)); err != nil || in.Parent != w.room.Channel {
		t.Errorf("a thread's message is in %+v, %v", in, err)
	}
	w.Remove(w.room, id)
	for _, link := range []string{w.Link(id), "https://discord.com/channels/1/2/3"} {
		_, _, err := a.Open(t.Context(), q, link)
		wantError(t, err, "the message is gone")
	}
}

func TestGuide(t *testing.T) {
	w := newWorld(t)
	w.start()
	a, bob, q := w.adapter(), w.User("bob"), w.ask(w.Thread(w.room), "hello")
	if link, name := a.Link(t.Context(), q), a.ChannelName(t.Context(), q); link != w.Link(q.ID) || name != "#general" {
		t.Errorf("got %q and %q", link, name)
	}
	dm, err := a.Direct(t.Context(), q, bob)
	if err != nil {
		t.Fatal(err)
	}
	w.put(a, post(dm, "a-0", "please approve"))
	if got := w.Replies(w.DMWith(bob)); len(got) != 1 {
		t.Errorf("the DM shows %+v", got)
	}
	if _, err := a.Direct(t.Context(), q, "U012AB3CD"); err == nil || w.Requests("POST /users/@me/channels") != 1 {
		t.Errorf("a Slack id was sent to Discord: %v", err)
	}
}
