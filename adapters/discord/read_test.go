package discord_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

func wantLines(t *testing.T, lines []adapters.Line, err error, want ...string) {
	t.Helper()
	var got []string
	for _, l := range lines {
		got = append(got, l.Speaker+": "+l.Text)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestContext(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.start()
	a, q := w.adapter(), w.question()
	q.ReplyTo = w.Chat(w.room, w.Bot("alerts"), "disk is full")
	lines, err := a.Context(t.Context(), q)
	wantLines(t, lines, err, "alerts: disk is full")

	thread := w.Thread(w.room)
	w.Chat(thread, w.ada, "one")
	w.put(a, post(w.ask(thread, "two"), "a-0", "the bot's own"))
	lines, err = a.Context(t.Context(), w.ask(thread, "three"))
	wantLines(t, lines, err, "ada: one", "ada: two")
}

func TestHistory(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	a := w.adapter()
	var want []string
	for i := range 250 {
		w.Chat(w.room, w.ada, fmt.Sprint(i))
		want = append(want, fmt.Sprint("ada: ", i))
	}
	q := w.question()
	lines, more, err := a.History(t.Context(), q, time.Time{})
	if wantLines(t, lines, err, want...); more {
		t.Error("more, though all was read")
	}
	lines, _, err = a.History(t.Context(), q, time.Now().Add(time.Hour))
	wantLines(t, lines, err)

	for range 800 {
		w.Chat(w.room, w.ada, "more")
	}
	if lines, more, err = a.History(t.Context(), w.question(), time.Time{}); len(lines) != 1000 || !more || err != nil {
		t.Errorf("got %d lines, %t, %v", len(lines), more, err)
	}
	w.Deny(w.room, discordsim.ReadHistory)
	_, _, err = a.History(t.Context(), q, time.Time{})
	wantError(t, err, "Read Message History")
}

func TestReadingWithoutTheIntent(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	_, _, err := a.History(t.Context(), q, time.Time{})
	wantError(t, err, "Message Content")
	q.ReplyTo = w.Chat(w.room, w.ada, "hidden")
	_, err = a.Context(t.Context(), q)
	wantError(t, err, "Message Content")
	q.ReplyTo = w.put(a, post(q, "a-0", "the bot's own")).ID
	lines, err := a.Context(t.Context(), q)
	wantLines(t, lines, err)
}

func TestDownload(t *testing.T) {
	w := newWorld(t)
	w.start()
	a, m := w.adapter(), w.received(w.Say(w.room, w.ada, "look", testserver.File{Name: "a.csv", Data: []byte("1,2")}))
	f := m.Attachments[0]
	for range 2 {
		if data, err := a.Download(t.Context(), m, f, 3); string(data) != "1,2" || err != nil {
			t.Errorf("got %q, %v", data, err)
		}
		w.Advance(48 * time.Hour)
	}
	f.Size = 1
	_, err := a.Download(t.Context(), m, f, 2)
	wantError(t, err, "larger than the limit")
	w.Remove(w.room, m.ID)
	_, err = a.Download(t.Context(), m, f, 3)
	wantError(t, err, "attach it again")
}

func TestSetUp(t *testing.T) {
	for key, cfg := range map[string]discord.Config{
		"discord.token":       {Token: "two words"},
		"discord.api_url":     {Token: "t", APIURL: "discord.com"},
		"discord.shard_id":    {Token: "t", ShardID: 1},
		"discord.shard_count": {Token: "t", ShardCount: -1},
		`command "Reset"`:     {Token: "t", Commands: []adapters.Command{{Name: "Reset"}}},
	} {
		_, err := discord.New(cfg)
		wantError(t, err, key)
	}

	w := newWorld(t)
	link, err := w.adapter().Invite(t.Context())
	if want := "https://discord.com/oauth2/authorize?client_id=" + discordsim.BotID + "&scope=bot+applications.commands&permissions=274878008320"; link != want || err != nil {
		t.Errorf("Invite = %q, %v", link, err)
	}
	if err := w.adapter().Check(t.Context()); err != nil {
		t.Error(err)
	}
	w.cfg.MessageContent = true
	wantError(t, w.adapter().Check(t.Context()), "discord.message_content")
	w.cfg.Token = "wrong"
	wantError(t, w.adapter().Check(t.Context()), "discord.token")
	w.cfg.APIURL += "nowhere"
	wantError(t, w.adapter().Check(t.Context()), "discord.api_url")
}
