package slack_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func said(entries []chat.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Text)
	}
	return strings.Join(all, "; ")
}

func TestBefore(t *testing.T) {
	w := started(t)
	room := w.Channel()
	root := w.SayMarkup(room, w.ada, "the data", testserver.File{Name: "a.csv", Data: []byte("1,2")})
	first := w.ask(room)
	must(t, w.put(first, adapters.Reply{Text: "a **sum** < 3", Footer: "sql", Buttons: []adapters.Button{{Label: "👍", Value: "+"}}}, false))
	reply := w.SayMarkup(room, w.User("Bo"), "<@"+w.ada+"> ZEBRA-42")
	m := w.ask(room).To
	w.Chat(room, w.ada, "too late")

	entries, more, err := w.bot.Before(t.Context(), m, time.Time{}, 4)
	must(t, err)
	equal(t, "Before", [...]any{said(entries), more}, [...]any{"the data; question; a **sum** < 3\nsql; @Ada ZEBRA-42", false})
	marks := ""
	for _, e := range entries {
		marks += fmt.Sprint(e.Speaker, " ", e.Own, e.Addressed, "; ")
	}
	equal(t, "marks", marks, "Ada false false; Ada false true; Switchboard true false; Bo false false; ")
	equal(t, "links", [...]string{entries[0].Link, entries[3].Link}, [...]string{w.Link(room, root), w.Link(room, reply)})
	data, err := w.bot.Download(t.Context(), m, entries[0].Files[0], 10)
	must(t, err)
	equal(t, "the root's file", string(data), "1,2")

	entries, more, err = w.bot.Before(t.Context(), m, entries[2].Time, 10)
	must(t, err)
	equal(t, "since the answer", [...]any{said(entries), more}, [...]any{"the data; @Ada ZEBRA-42", false})
	entries, more, err = w.bot.Before(t.Context(), m, time.Time{}, 2)
	must(t, err)
	equal(t, "two", [...]any{said(entries), more}, [...]any{"the data; @Ada ZEBRA-42", true})

	dm := w.DM(w.ada)
	for i := range 3 {
		w.Say(dm, w.ada, strconv.Itoa(i))
	}
	entries, more, err = w.bot.Before(t.Context(), w.ask(dm).To, time.Time{}, 2)
	must(t, err)
	equal(t, "in a DM", [...]any{said(entries), more, entries[0].Addressed}, [...]any{"1; 2", true, true})
}

func TestChannelFindsNewRepliesInOldThreads(t *testing.T) {
	w := started(t)
	old := w.Channel()
	w.Chat(old, w.ada, "pricing")
	w.Chat(old, w.ada, "long ago")
	since := w.ask(w.Thread(old)).To.Time
	w.Chat(w.Thread(old), w.ada, "lunch?")
	w.Chat(old, w.ada, "we chose $9")
	entries, reached, err := w.bot.Channel(t.Context(), w.ask(w.Thread(old)).To, since)
	must(t, err)
	equal(t, "Channel", [...]any{said(entries), reached}, [...]any{"pricing; lunch?; we chose $9", since})
}

func TestChannelSaysHowFarBackItIsWhole(t *testing.T) {
	w := started(t, slacksim.RateLimits())
	room, since := w.Channel(), time.Now().Add(-time.Hour)
	for i := range 60 {
		thread, writer := w.Thread(room), w.User("P"+strconv.Itoa(i))
		w.Chat(thread, writer, "root")
		w.Chat(thread, writer, "reply")
	}
	entries, reached, err := w.bot.Channel(t.Context(), w.ask(w.Thread(room)).To, since)
	must(t, err)
	var after []chat.Entry
	for _, e := range entries {
		if e.Time.After(reached) {
			after = append(after, e)
		}
	}
	equal(t, "what follows reached", said(after)+"; ", strings.Repeat("root; reply; ", 35))
	equal(t, "names, by one call", [...]any{after[0].Speaker, w.Calls("users.list"), w.Calls("users.info")}, [...]any{"P25", 1, 0})
	equal(t, "limits met", w.Limited(), 0)
}

func TestLinks(t *testing.T) {
	t.Parallel()
	const a, b = "https://acme.slack.com/archives/C01/p1700000000000100", "https://x.enterprise.slack.com/archives/G02/p1700000000000200"
	const reply = b + "?thread_ts=1700000000.000100&cid=G02"
	text := "see (" + a + "), " + reply + ". " + a + "을 https://notslack.com/archives/C01/p1700000000000100 https://a.slack.com/archives/C01"
	equal(t, "Links", strings.Join(newWorld(t).bot.Links(text), " "), a+" "+reply)
}

func TestALinkOpensOnlyIfAllHereMayReadIt(t *testing.T) {
	w := started(t)
	bo, guest, stranger := w.User("Bo"), w.Guest("Gus"), w.Outsider("Eve")
	public, private, dm, left := w.Channel(), w.PrivateChannel(w.ada, bo), w.DM(bo), w.Channel()
	link := func(in *testserver.Place) string {
		w.Chat(in, bo, "root")
		return w.Link(in, w.Chat(in, bo, "the plan"))
	}
	toPublic, toPrivate, toDM, toLeft := link(public), link(private), link(dm), link(left)
	w.Kick(left)
	withGuest, shared := w.Channel(), w.Channel()
	w.Join(withGuest, guest)
	w.Share(shared)
	const closed = "everyone here"
	for name, c := range map[string]struct {
		in                   *testserver.Place
		asker, link, refusal string
	}{
		"public in public":         {w.Channel(), w.ada, toPublic, ""},
		"public in a DM":           {w.DM(w.ada), w.ada, toPublic, ""},
		"private in itself":        {private, w.ada, toPrivate, ""},
		"private to a member":      {w.DM(w.ada), w.ada, toPrivate, ""},
		"private among members":    {w.PrivateChannel(bo), w.ada, toPrivate, ""},
		"a DM in itself":           {dm, bo, toDM, ""},
		"private in public":        {w.Channel(), w.ada, toPrivate, closed},
		"private beside another":   {w.PrivateChannel(w.User("Cy")), w.ada, toPrivate, closed},
		"private asked by another": {w.PrivateChannel(bo), w.User("Di"), toPrivate, closed},
		"another's DM":             {w.DM(w.ada), w.ada, toDM, closed},
		"public beside a guest":    {withGuest, w.ada, toPublic, closed},
		"public to a guest":        {w.DM(guest), guest, toPublic, closed},
		"public to an outsider":    {w.DM(stranger), stranger, toPublic, closed},
		"public in Connect":        {shared, w.ada, toPublic, closed},
		"where the bot is not":     {w.Channel(), w.ada, toLeft, "/invite"},
		"another workspace":        {w.Channel(), w.ada, "https://b.slack.com/archives/C404/p1700000000000100", closed},
		"no such message":          {w.Channel(), w.ada, "https://b.slack.com/archives/" + public.Channel + "/p1700000000000100", "deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			id, m := w.Say(c.in, c.asker, "open it"), w.next()
			for m.ID != id {
				m = w.next()
			}
			e, in, err := w.bot.Open(t.Context(), m, c.link)
			if c.refusal != "" {
				says(t, err, c.refusal)
				return
			}
			must(t, err)
			equal(t, "entry", [...]string{e.Speaker, e.Text, e.Link, w.bot.Link(t.Context(), in)}, [...]string{"Bo", "the plan", c.link, c.link})
		})
	}

	w.Join(public, guest)
	_, _, err := w.bot.Open(t.Context(), w.ask(withGuest).To, toPublic)
	must(t, err)
	for place, opens := range map[*testserver.Place]bool{w.DM(w.ada): true, w.DM(guest): false} { // the second stands for a DM of two people
		w.Slash(place, w.ada, "open it")
		_, _, err = w.bot.Open(t.Context(), w.next(), toPrivate)
		equal(t, "a slash command opens it", err == nil, opens)
	}
}

func TestGuide(t *testing.T) {
	for name, options := range map[string][]slacksim.Option{"#sales": nil, "by id": {slacksim.OldManifest()}} {
		t.Run(name, func(t *testing.T) {
			w := started(t, options...)
			room, bo := w.Channel(), w.User("Bo")
			w.Rename(room, "sales")
			m := w.ask(room).To
			equal(t, "Link", w.bot.Link(t.Context(), m), w.Link(room, m.ID))
			equal(t, "ChannelName", w.bot.ChannelName(t.Context(), m), strings.Replace(name, "by id", room.Channel, 1))
			dm, err := w.bot.Direct(t.Context(), m, bo)
			must(t, err)
			w.finish(&adapters.Post{To: dm, Key: "k"}, "Please approve")
			w.shows(w.DM(bo), "Please approve")
		})
	}
}

func TestTheOldManifestOpensLinksWithinAChannel(t *testing.T) {
	w := started(t, slacksim.OldManifest())
	room := w.Channel()
	link := w.Link(room, w.Chat(room, w.ada, "the plan"))
	e, _, err := w.bot.Open(t.Context(), w.ask(w.Thread(room)).To, link)
	must(t, err)
	equal(t, "text", e.Text, "the plan")
	_, _, err = w.bot.Open(t.Context(), w.ask(w.Channel()).To, link)
	says(t, err, "channels:read")
}
