package discord_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

const mention = "<@" + discordsim.BotID + "> "

func fields(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAnyMessageBecomesText(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	a, alerts, oncall, hidden := w.adapter(), w.Bot("alerts"), w.Role("oncall", 0), w.PrivateThread(w.room).Channel
	for _, tc := range []struct {
		content, extra, want string
		unread               []string
	}{
		{content: "<@!" + w.ada + "> <@&" + oncall + "> <#" + w.room.Channel + ">, <t:1618953630:R> </deploy now:12> <a:ship:34>",
			want: "@ada @oncall #general, 2021-04-20 21:20 UTC /deploy now :ship:"},
		{content: "<@404> <#404> <@&404> <#" + hidden + ">", want: "<@404> <#404> <@&404> <#" + hidden + ">"},
		{extra: `{"embeds": [{"author": {"name": "Grafana"}, "title": "Disk full", "color": 255, "footer": {"text": "prod"},
			"fields": [{"name": "Owner:", "value": "<@` + w.ada + `>"}, {"name": "\u200b", "value": "97%"}], "image": {"url": "x"}}]}`,
			want: "Grafana\nDisk full\nOwner: @ada\n97%\nprod", unread: []string{"an embedded picture or video"}},
		{extra: `{"components": [{"type": 17, "accent_color": null, "components": [
			{"type": 9, "components": [{"type": 10, "content": "Build failed"}], "accessory": {"type": 2, "label": "Log", "url": "https://ci"}},
			{"type": 14}, {"type": 13, "name": "out.txt", "size": 3, "file": {"url": "https://cdn/out.txt"}},
			{"type": 1, "components": [{"type": 3, "placeholder": "Then", "options": [{"label": "Retry"}, {"label": "Skip"}]}]},
			{"type": 99}]}]}`,
			want: "Build failed\n[button: Log https://ci]\n[menu: Then Retry, Skip]\n[file: out.txt]", unread: []string{"a component of an unknown kind"}},
		{extra: `{"poll": {"question": {"text": "Lunch?"}, "results": {"answer_counts": [{"id": 2, "count": 3}]},
			"answers": [{"answer_id": 1, "poll_media": {"text": "Soup"}}, {"answer_id": 2, "poll_media": {"text": "국수"}}]}}`,
			want: "[poll] Lunch?\n- Soup (votes: 0)\n- 국수 (votes: 3)"},
		{extra: `{"sticker_items": [{"id": "1", "name": "Wave"}]}`, want: "[sticker: Wave]"},
	} {
		post := discordsim.Post{Text: tc.content}
		if tc.extra != "" {
			post.Extra = fields(t, tc.extra)
		}
		id := w.Post(w.room, alerts, post)
		q := w.question()
		q.ReplyTo = id
		got, _, err := a.Before(t.Context(), q, time.Time{}, 0)
		if err != nil || len(got) != 1 || got[0].Text != tc.want || !slices.Equal(got[0].Unread, tc.unread) {
			t.Errorf("got %+v, %v\nwant %q and %q", got, err, tc.want, tc.unread)
		}
	}
}

func TestAForwardArrivesWithItsFiles(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.start()
	first := w.Post(w.Channel(), w.User("bob"), discordsim.Post{
		Text: "sales fell\nagain", Files: []testserver.File{{Name: "a.csv", Data: []byte("1,2")}},
	})
	m := w.received(w.Post(w.DM(w.ada), w.ada, discordsim.Post{Forward: first}))
	if want := "[forwarded]\n> sales fell\n> again\n> [file: a.csv]"; m.Text != want || m.ReplyTo != "" || len(m.Attachments) != 1 {
		t.Fatalf("got %+v, want the text %q and the file", m, want)
	}
	w.Advance(48 * time.Hour)
	if data, err := w.adapter().Download(t.Context(), m, m.Attachments[0], 10); string(data) != "1,2" || err != nil {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestAQuestionIsReadInItsLanguageAndWithoutPreviews(t *testing.T) {
	w := newWorld(t)
	w.start()
	preview := map[string]any{"url": "https://example.com/a", "title": "A page", "image": map[string]any{}}
	m := w.received(w.Post(w.room, w.ada, discordsim.Post{Text: mention + "summarize https://example.com/a", Embeds: []map[string]any{preview}}))
	if m.Text != "summarize https://example.com/a" || m.Unread != nil {
		t.Errorf("got %+v", m)
	}
	m = w.received(w.Post(w.room, w.ada, discordsim.Post{Text: mention + "이게 뭐예요?", Extra: fields(t, `{"components": [{"type": 12}]}`)}))
	if !slices.Equal(m.Unread, []string{"삽입된 이미지나 동영상"}) {
		t.Errorf("Unread = %q", m.Unread)
	}
}

func TestNamesFollowChanges(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.ask(w.room, "<#"+w.room.Channel+"> <@&77>")
	w.Rename(w.room, "sales")
	w.ask(w.room, "<#"+w.room.Channel+"> <@&"+w.Role("staff", 0)+">")
	w.wantReceived(w.room, "#general <@&77>", "#sales @staff")
}

func TestOtherTalkIsOverheardOnlyWithTheIntent(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	stop := w.start()
	thread, bob := w.Thread(w.room), w.User("bob")
	first, his := w.Chat(thread, w.ada, "plain"), w.Chat(thread, bob, "hello")
	w.Chat(thread, w.ada, "<@"+bob+"> look")
	w.Chat(thread, w.Bot("other"), "a bot")
	w.Post(thread, w.ada, discordsim.Post{Text: "to him", ReplyTo: his, Quiet: true})
	w.Post(thread, w.ada, discordsim.Post{Text: "to myself", ReplyTo: first})
	w.ask(thread, "a question")
	stop()
	w.EndSessions()
	w.Chat(thread, w.ada, "while down")
	stop = w.start()
	w.ask(thread, "back")
	stop()
	w.cfg.MessageContent = false
	w.start()
	w.Chat(thread, w.ada, "withheld")
	w.ask(thread, "last")
	want := map[string]bool{
		"ada: plain": false, "bob: hello": false, "ada: @bob look": true, "ada: to him": true, "ada: to myself": false, "ada: while down": false,
	}
	w.inbox.do(func() {
		if !maps.Equal(w.inbox.overheard, want) {
			t.Errorf("overheard %v, want %v", w.inbox.overheard, want)
		}
	})
}

func TestLaTeXIsMadeReadable(t *testing.T) {
	w := newWorld(t)
	parts := w.adapter().Split(adapters.Reply{Text: `It is \(\frac{3}{4} \times 2^2\), or $5 of $10.`})
	if !strings.Contains(parts[0].Text, "3/4 × 2², or $5 of $10.") {
		t.Errorf("got %q", parts[0].Text)
	}
}
