package slack_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func (w *world) useHTTP() {
	w.bot = w.adapter(slack.Config{BotToken: slacksim.BotToken, SigningSecret: slacksim.SigningSecret})
	web := httptest.NewServer(w.bot)
	w.t.Cleanup(web.Close)
	w.DeliverTo(web.URL)
}

func overBothTransports(t *testing.T, test func(*testing.T, *world), options ...slacksim.Option) {
	t.Parallel()
	for _, transport := range []string{"socket", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, options...)
			if transport == "http" {
				w.useHTTP()
			}
			test(t, w)
		})
	}
}

func TestMessagesAreTranslated(t *testing.T) {
	overBothTransports(t, func(t *testing.T, w *world) {
		w.run()
		w.wantLink(true)
		room, dm := w.Channel(), w.DM(w.ada)
		root := w.Say(room, w.ada, "is a < b & 한글?")
		m := w.next()
		thread := adapters.Conversation{Platform: "slack", Workspace: slacksim.Team, Channel: room.Channel, Thread: root}
		equal(t, "mention", [...]any{m.ID, m.Conversation, m.Text, m.ReplyTo, m.Direct, m.From.ID}, [...]any{root, thread, "is a < b & 한글?", "", false, w.ada})

		w.Say(room, w.Outsider("Eve"), "hello")
		m = w.next()
		equal(t, "outsider's reply", [...]any{m.Conversation, m.ReplyTo, m.From.External}, [...]any{thread, root, true})
		p := answerTo(m)
		w.draft(p, "Hi")
		w.shows(room, "Hi▌")

		must(t, w.put(p, adapters.Reply{Text: "Hi", Buttons: []adapters.Button{{Label: "More", Value: "more 1"}}}, false))
		w.Click(w.Replies(room)[0], w.ada, "More")
		m = w.next()
		equal(t, "click", [...]any{m.Kind, m.Conversation, m.Text, m.ReplyTo, m.From.External}, [...]any{adapters.Click, thread, "more 1", p.ID, false})

		w.Say(dm, w.ada, "psst")
		m = w.next()
		equal(t, "DM", [...]any{m.Conversation.Thread, m.Direct, m.Text}, [...]any{"", true, "psst"})

		thread.Thread = ""
		for command, want := range map[string]string{"reset": "reset", "summarize day": "summarize day", "": "help"} {
			w.Slash(room, w.ada, command)
			m = w.next()
			equal(t, "slash", [...]any{m.Kind, m.Conversation, m.Text, m.From.External}, [...]any{adapters.Slash, thread, want, false})
		}
		w.allAcknowledged()
	})
}

func TestMarkupBecomesPlainText(t *testing.T) {
	w := started(t)
	for markup, want := range map[string]string{
		"<@U0SIMBOT|bot> ask <@U1> in <#C1|general> <!here>": "ask @U1 in #general @here",
		"<https://a.example/?x=1&amp;y=2|the page>":          "the page (https://a.example/?x=1&y=2)",
		"<https://a.example> <https://b.example|b.example>":  "https://a.example https://b.example",
		"select <http://orders.id|orders.id>":                "select orders.id",
		"<mailto:a@b.example|a@b.example>":                   "a@b.example",
		"&lt;@U0SIMBOT&gt; &amp;lt;":                         "<@U0SIMBOT> &lt;",
	} {
		w.SayMarkup(w.DM(w.ada), w.ada, markup)
		equal(t, markup, w.next().Text, want)
	}
}

func TestNoiseIsAcknowledgedAndIgnored(t *testing.T) {
	w := started(t)
	room, dm := w.Channel(), w.DM(w.ada)
	mention, direct := w.ask(room), w.ask(dm)
	w.draft(direct, "the bot's own post")
	w.finish(direct, "and its edit")
	w.Edit(room, mention.To.ID, "no longer a mention")
	w.Edit(dm, direct.To.ID, "edited")
	w.Remove(dm, direct.To.ID)
	w.Say(room, w.App("deploys"), "from a bot")
	w.Emit(map[string]any{"type": "never_heard_of", "user": map[string]any{"id": 1}, "channel": []int{2}})
	w.Emit(map[string]any{"type": "message", "channel_type": "channel", "channel": room.Channel, "user": w.ada, "ts": "1.000001", "text": "chatter"})
	w.allAcknowledged()
	equal(t, "messages received", len(w.inbox.messages), 0)
}

func TestUnstoredEventComesAgain(t *testing.T) {
	overBothTransports(t, func(t *testing.T, w *world) {
		var tries atomic.Int32
		w.inbox.gate = func(context.Context, adapters.Message) error {
			if tries.Add(1) < 3 {
				return errors.New("disk full")
			}
			return nil
		}
		w.run()
		id := w.Say(w.Channel(), w.ada, "question")
		equal(t, "ID", w.next().ID, id)
		w.allAcknowledged()
	}, slacksim.Speed(50))
}

func TestStoppingLeavesUnstoredEventsUnacknowledged(t *testing.T) {
	overBothTransports(t, func(t *testing.T, w *world) {
		entered := make(chan bool, 100)
		w.inbox.gate = func(ctx context.Context, _ adapters.Message) error {
			entered <- true
			<-ctx.Done()
			return ctx.Err()
		}
		stop := w.run()
		w.wantLink(true)
		room := w.Channel()
		w.Say(room, w.ada, "one")
		w.Say(room, w.ada, "two")
		next(t, entered)
		stop()
		w.wantLink(false)
		equal(t, "unacknowledged", w.Pending(), 2)
	}, slacksim.OldManifest())
}

func TestChannelsKeepOrderAndDoNotWaitForEachOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	slow, fast, release := w.Channel(), w.Channel(), make(chan struct{})
	w.inbox.gate = func(ctx context.Context, m adapters.Message) error {
		if m.Conversation.Channel == slow.Channel && m.Text == "0" {
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return nil
	}
	w.run()
	const n = 200
	for i := range n {
		w.Say(slow, w.ada, strconv.Itoa(i))
		w.Say(fast, w.ada, strconv.Itoa(i))
	}
	seen := map[string]bool{}
	for _, place := range []*testserver.Place{fast, slow} {
		for i := 0; i < n; {
			if m := w.next(); !seen[m.ID] { // on a slow machine, Slack repeats itself
				seen[m.ID] = true
				equal(t, "message", [...]string{m.Conversation.Channel, m.Text}, [...]string{place.Channel, strconv.Itoa(i)})
				i++
			}
		}
		if place == fast {
			close(release)
		}
	}
}

func TestReconnects(t *testing.T) {
	w := started(t)
	w.Disconnect("refresh_requested")
	w.ask(w.Channel())
	equal(t, "link changes during a refresh", len(w.inbox.links), 0)

	w.Refuse("apps.connections.open", "internal_error")
	w.Drop()
	w.wantLink(false)
	w.until("a failed attempt", func() bool { return w.Calls("apps.connections.open") > 2 })
	w.Refuse("apps.connections.open", "")
	w.ask(w.Channel())
	w.wantLink(true)
}

func TestMissedPingsReconnect(t *testing.T) {
	t.Parallel()
	w := newWorld(t, slacksim.Speed(500))
	w.bot.SetSilence(500 * time.Millisecond)
	w.run()
	w.wantLink(true)
	w.SetPings(false)
	w.wantLink(false)
	w.SetPings(true)
	w.wantLink(true)
}

func TestSocketModeSwitchedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ended := make(chan error, 1)
	go func() { ended <- w.bot.Run(t.Context(), w.inbox) }()
	w.wantLink(true)
	w.Disconnect("link_disabled")
	says(t, next(t, ended), "Socket Mode is switched off")
}

func (w *world) request(header http.Header, body string) *httptest.ResponseRecorder {
	r, answer := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
	r.Header = header
	w.bot.ServeHTTP(answer, r)
	return answer
}

func TestHTTPChecksSignatures(t *testing.T) {
	t.Parallel()
	const body = `{"type":"url_verification","challenge":"abc"}`
	w, good := newWorld(t), slacksim.Sign(slacksim.SigningSecret, time.Now(), body)
	equal(t, "in Socket Mode", w.request(good, body).Code, http.StatusNotFound)
	w.useHTTP()
	equal(t, "before Run", w.request(good, body).Code, http.StatusServiceUnavailable)
	w.run()
	w.wantLink(true)
	equal(t, "challenge", w.request(good, body).Body.String(), "abc")
	for what, header := range map[string]http.Header{
		"unsigned":     {},
		"wrong secret": slacksim.Sign("other", time.Now(), body),
		"other body":   slacksim.Sign(slacksim.SigningSecret, time.Now(), "{}"),
		"stale":        slacksim.Sign(slacksim.SigningSecret, time.Now().Add(-6*time.Minute), body),
	} {
		equal(t, what, w.request(header, body).Code, http.StatusUnauthorized)
	}
}

func FuzzPayload(f *testing.F) {
	f.Add(`{"event":{"type":"app_mention","user":"U1","channel":"C1","ts":"1.2","text":"<@U0SIMBOT> <a:b|c> <!x> <#|>"}}`, false)
	f.Add(`{"event":{"type":"message","channel_type":"im","user":"U1","channel":"D1","ts":"99999999999999.x","files":[{}]}}`, false)
	f.Add(`{"event":{"type":"app_mention","user":"U1","channel":"C1","ts":"1.2","blocks":[{"type":"rich_text_list","indent":-1,
		"elements":[{"type":"rich_text_section","elements":[{"type":"user"},{"type":"date","timestamp":1e300}]}]}],
		"attachments":[{"is_share":true,"blocks":[{"type":"table","rows":[[null,{"type":"raw_number","value":1}],[]]}]}]}}`, false)
	f.Add(`command=/reset&trigger_id=1&channel_id=C1&user_id=U1`, true)
	f.Add(`payload={"type":"block_actions","actions":[{}],"user":{"id":"U1"},"channel":{"id":"C1"}}`, true)
	w := newWorld(f)
	w.useHTTP()
	w.run()
	w.wantLink(true)
	f.Fuzz(func(t *testing.T, body string, form bool) {
		header := slacksim.Sign(slacksim.SigningSecret, time.Now(), body)
		if form {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		equal(t, "status", w.request(header, body).Code, http.StatusOK)
		for len(w.inbox.messages) > 0 {
			m := <-w.inbox.messages
			if _, err := m.Time.MarshalJSON(); err != nil || m.ID == "" || m.From.ID == "" || m.Conversation.Channel == "" {
				t.Errorf("message cannot be stored or answered: %+v", m)
			}
		}
	})
}

// BenchmarkIntake counts the simulator's work too.
func BenchmarkIntake(b *testing.B) {
	w := newWorld(b)
	w.run()
	w.wantLink(true)
	var rooms [64]*testserver.Place
	for i := range rooms {
		rooms[i] = w.Channel()
	}
	for b.Loop() {
		for _, room := range rooms {
			w.Say(room, w.ada, "How many orders were there last month?")
		}
		for range rooms {
			<-w.inbox.messages
		}
	}
	b.ReportMetric(float64(b.N*len(rooms))/b.Elapsed().Seconds(), "events/s")
}
