package slack_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func transcript(lines []adapters.Line) string {
	var all []string
	for _, l := range lines {
		all = append(all, l.Speaker+": "+l.Text)
	}
	return strings.Join(all, "; ")
}

func TestContextAndHistory(t *testing.T) {
	w := started(t)
	room := w.Channel()
	w.Chat(room, w.App("pager"), "disk > 90%")
	w.Chat(w.Thread(room), w.User("Bo"), "lunch?")
	w.finish(w.ask(room), "the bot's own")
	m := w.ask(room).To
	w.Chat(room, w.ada, "too late")

	lines, err := w.bot.Context(t.Context(), m)
	must(t, err)
	equal(t, "Context", transcript(lines), "pager: disk > 90%; Ada: question")
	lines, more, err := w.bot.History(t.Context(), m, time.Now().Add(-time.Hour))
	must(t, err)
	equal(t, "History", [...]any{transcript(lines), more}, [...]any{"pager: disk > 90%; Bo: lunch?; Ada: question", false})
	equal(t, "profile lookups", w.Calls("users.info"), 2)

	w.Revoke("channels:history")
	_, err = w.bot.Context(t.Context(), m)
	says(t, err, "channels:history")
	_, err = w.bot.Context(t.Context(), w.ask(w.Thread(room)).To)
	must(t, err) // a new thread has nothing to read
}

func TestHistorySaysWhenItStopsShort(t *testing.T) {
	w := started(t, slacksim.Distributed())
	room := w.Channel()
	for i := range 20 {
		w.Chat(w.Thread(room), w.ada, strconv.Itoa(i))
	}
	w.Slash(room, w.ada, "summarize")
	m := w.next()
	lines, more, err := w.bot.History(t.Context(), m, time.Time{})
	must(t, err)
	equal(t, "History", [...]any{len(lines), lines[0].Text, more}, [...]any{15, "5", true})
	_, _, err = w.bot.History(t.Context(), m, time.Time{})
	says(t, err, "try again")
}

func TestProfile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for range 2 {
		u := w.bot.Profile(t.Context(), adapters.User{ID: w.ada})
		equal(t, "profile", u.Name+" "+u.TimeZone, "Ada Asia/Seoul")
		equal(t, "stranger", w.bot.Profile(t.Context(), adapters.User{ID: "U404", Name: "kept"}).Name, "kept")
	}
	equal(t, "lookups", w.Calls("users.info"), 2)
}

func TestDownload(t *testing.T) {
	w := started(t)
	var m adapters.Message
	download := func(limit int64) (string, error) {
		data, err := w.bot.Download(t.Context(), m, m.Attachments[0], limit)
		return string(data), err
	}
	for _, user := range []string{w.Outsider("Eve"), w.ada} {
		w.Say(w.Channel(), user, "", testserver.File{Name: "a.csv", Data: []byte("1,2,3")})
		for m = w.next(); m.From.ID != user; { // a mention with a file comes twice
			m = w.next()
		}
		data, err := download(5)
		must(t, err)
		equal(t, "content", data, "1,2,3")
		m.Attachments[0].Size = 0 // the limit must hold whatever size was declared
		_, err = download(4)
		says(t, err, "limit of 4 bytes")
	}
	w.Revoke("files:read")
	_, err := download(1000)
	says(t, err, "files:read")
}
