package slack_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/quick"
	"time"

	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
	"github.com/switchboard/switchboard/internal/text/notice"
)

func fields(t *testing.T, text string) (all map[string]any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &all))
	return all
}

func rich(parts string) string { return `{"blocks":[{"type":"rich_text","elements":[` + parts + `]}]}` }

func run(elements string) string { return `{"type":"rich_text_section","elements":[` + elements + `]}` }

func word(text string) string { return `{"type":"text","text":"` + text + `"}` }

func TestAMessageReadsAsPeopleSeeIt(t *testing.T) {
	w := started(t)
	for name, c := range map[string]struct{ markup, fields, want, unread string }{
		"rich text": {"<!subteam^S1|@ops> <#C1|sales>", rich(run(`{"type":"user","user_id":"U0SIMBOT"},` + word(" a < b &amp; ") + `,
			{"type":"usergroup","usergroup_id":"S1"},{"type":"channel","channel_id":"C1"},{"type":"emoji","name":"tada"},
			{"type":"text","text":"old","style":{"strike":true}},{"type":"text","text":"id","style":{"code":true}},
			{"type":"link","url":"https://a.example","text":" page"},{"type":"broadcast","range":"here"}`)),
			"a < b &amp; @ops#sales:tada:~~old~~`id` page (https://a.example)@here", ""},
		"only words": {"<@U0SIMBOT> a &lt; b", rich(run(`{"type":"user","user_id":"U0SIMBOT"},` + word(" a < b"))), "a < b", ""},
		"lists, quotes and code": {"copy", rich(`{"type":"rich_text_list","style":"ordered","offset":2,"elements":[` + run(word("a")) + `]},
			{"type":"rich_text_list","style":"bullet","indent":1,"elements":[` + run(word("b")) + `]},
			{"type":"rich_text_quote","elements":[` + word(`c\nd`) + `]},{"type":"rich_text_preformatted","elements":[` + word("e") + `]}`),
			"3. a\n  - b\n> c\n> d\n```\ne\n```", ""},
		"an alert in blocks": {"Disk alert", `{"blocks":[{"type":"header","text":{"type":"plain_text","text":"db-1"}},{"type":"divider"},
			{"type":"section","fields":[{"type":"mrkdwn","text":"*Used* &gt; 97%"}],"accessory":{"type":"image","image_url":"x"}},
			{"type":"context","elements":[{"type":"mrkdwn","text":"since <!date^1^{date}|Monday>"}]},
			{"type":"actions","elements":[{"type":"button","text":{"type":"plain_text","text":"Runbook"},"url":"https://r.example"}]}]}`,
			"Disk alert\ndb-1\n*Used* > 97%\nsince Monday\n[Runbook (https://r.example)]", ""},
		"an alert in fields": {"", `{"attachments":[{"id":"x","color":5,"pretext":"Firing","title":"CPU","title_link":"https://g.example",
			"text":"high","fields":[{"title":"Host","value":"web-2"},{"title":"Load","value":41.5}],"footer":"Grafana","fallback":"no"}]}`,
			"Firing\nCPU (https://g.example)\nhigh\nHost: web-2\nLoad: 41.5\nGrafana", ""},
		"only a fallback": {"", `{"attachments":[{"fallback":"build 7 failed"}]}`, "build 7 failed", ""},
		"nested blocks": {"", `{"blocks":[{"type":"container","title":{"type":"plain_text","text":"a"},"child_blocks":[
			{"type":"layout","rows":[{"items":[{"block":{"type":"card","body":{"type":"mrkdwn","text":"b"}}}]}]}]},
			{"type":"data_visualization","title":"c","chart":{"series":[{"name":"d","data":[{"label":"May","value":1200000}]}]}}]}`,
			"a\nb\nc\nd: May = 1200000", ""},
		"cells of every type": {"", `{"blocks":[{"type":"table","rows":[[{"type":"raw_text","text":"a"},{"type":"raw_text","text":"b"}],
			[null,{"type":"raw_number","value":1.5}],[{"type":"raw_number","value":0.2,"text":"20%"}]]}]}`,
			"| a | b |\n| --- | --- |\n|  | 1.5 |\n| 20% |  |", ""},
		"a forward": {"why?", `{"attachments":[{"is_share":true,"author_name":"Bo","channel_name":"ops","text":"one\ntwo"}]}`,
			"why?\n> [forwarded from Bo in #ops]\n> one\n> two", ""},
		"a forward that is withheld": {"why?", `{"attachments":[{"is_share":true}]}`, "why?", "a forwarded message that Slack withheld"},
		"what has no text": {"see", `{"blocks":[{"type":"image","alt_text":"a graph"},{"type":"call"},{"type":"hologram"}],
			"files":[{"id":"F1","filetype":"quip"},{"id":"F2","mode":"hidden_by_limit"}]}`, "see\na graph",
			"an image; a call; a part of the message that has no text; a canvas; a file that Slack no longer shows"},
		"fields of other types": {"kept", `{"blocks":7,"attachments":[3,{"fields":"x","blocks":{"rows":1}}],"files":"none"}`, "kept", ""},
	} {
		dm := w.DM(w.User(name))
		w.Write(dm, w.ada, c.markup, fields(t, c.fields))
		m := w.next()
		equal(t, name, [...]string{m.Text, strings.Join(m.Unread, "; ")}, [...]string{c.want, c.unread})

		entries, _, err := w.bot.Before(t.Context(), w.ask(dm).To, time.Time{}, 10)
		must(t, err)
		equal(t, name+", read back", [...]string{entries[0].Text, strings.Join(entries[0].Unread, "; ")}, [...]string{c.want, c.unread})
	}
}

func TestAPastedTableIsAlsoAFile(t *testing.T) {
	w := started(t)
	dm, names := w.DM(w.ada), map[string]bool{}
	roundTrips := func(cells [][3]string) bool {
		rows := [][]string{{"name", "a, b", `"c"`}}
		for _, row := range cells {
			rows = append(rows, row[:])
		}
		w.Paste(dm, w.ada, "sum", rows)
		m := w.next()
		data, err := w.bot.Download(t.Context(), m, m.Attachments[0], 1<<20)
		must(t, err)
		got, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
		fresh := !names[m.Attachments[0].Name]
		names[m.Attachments[0].Name] = true
		return err == nil && reflect.DeepEqual(got, rows) && fresh
	}
	must(t, quick.Check(roundTrips, &quick.Config{MaxCount: 10, Rand: rand.New(rand.NewSource(1))}))

	rows := [][]string{{"지역", "매출"}}
	for i := range 999 {
		rows = append(rows, []string{"서울", strconv.Itoa(i)})
	}
	w.Paste(dm, w.ada, "합계는?", rows)
	m := w.next()
	shown := strings.Count(m.Text, "서울")
	holds(t, m.Text, "합계는?\n| 지역 | 매출 |", fmt.Sprintf("[%d more rows in %s]", 999-shown, m.Attachments[0].Name))
	equal(t, "rows in the file", strings.Count(m.Attachments[0].Content, "서울"), 999)
}

func TestAForwardBringsItsFiles(t *testing.T) {
	w := started(t)
	room := w.Channel()
	w.Forward(room, w.ada, "why?", "Bo", "error <42>")
	equal(t, "text", w.next().Text, "why?\n> [forwarded from Bo]\n> error <42>")
	dm := w.DM(w.ada)
	w.Write(dm, w.ada, "", fields(t, `{"attachments":[{"is_share":true,"files":[{"id":"F1","name":"a.csv"}]}]}`))
	m := w.next()
	for !m.Direct { // the mention comes twice
		m = w.next()
	}
	equal(t, "file", m.Attachments[0].Name, "a.csv")
}

func TestNamesAreLookedUpAfterTheAcknowledgement(t *testing.T) {
	w := started(t)
	bo, sales, secret := w.User("Kim, Bo"), w.Channel(), w.PrivateChannel(w.ada)
	w.Rename(sales, "sales")
	w.Rename(secret, "layoffs")
	table := `{"attachments":[{"blocks":[{"type":"table","rows":[[{"type":"rich_text","elements":[` +
		run(`{"type":"user","user_id":"`+bo+`"}`) + `]},{"type":"raw_text","text":"1"}]]}]}],"files":[{"filetype":"quip"}]}`
	w.Write(w.DM(w.ada), w.ada, fmt.Sprintf("<@%s> <#%s> <#%s|> <@U404> #CEO", bo, sales.Channel, secret.Channel), fields(t, table))
	m := w.next()
	w.allAcknowledged()
	equal(t, "calls before the acknowledgement", w.Calls("users.info")+w.Calls("conversations.info"), 0)

	for range 2 {
		whole := w.bot.Complete(notice.WithLanguage(t.Context(), language.Korean), m)
		holds(t, whole.Text, "@Kim, Bo #sales #"+secret.Channel+" @U404 #CEO\n")
		equal(t, "file and unread", [...]string{whole.Attachments[0].Content, whole.Unread[0]}, [...]string{"@Kim Bo,1\n", "캔버스"})
	}
	equal(t, "calls", [...]int{w.Calls("users.info"), w.Calls("conversations.info")}, [...]int{2, 3})
}

func TestASilentDirectoryLeavesIDs(t *testing.T) {
	w := started(t)
	defer w.Stall("users.info")()
	w.SayMarkup(w.DM(w.ada), w.ada, "ask <@"+w.ada+">")
	equal(t, "text", w.bot.Complete(t.Context(), w.next()).Text, "ask @"+w.ada)
}

func TestAWriterOfNoStatedTeamIsLookedUp(t *testing.T) {
	w := started(t, slacksim.OldManifest())
	room, file := w.Channel(), testserver.File{Name: "a.csv", Data: []byte("1")}
	w.Share(room)
	for user, external := range map[string]bool{w.ada: false, w.Outsider("Eve"): true} {
		w.Say(room, user, "first", file)
		m := w.next()
		equal(t, "external before the lookup", m.From.External, true)
		m = w.bot.Complete(t.Context(), m)
		equal(t, "external", m.From.External, external)
		w.Say(room, user, "second", file)
		equal(t, "external, as remembered", w.next().From.External, external)

		p := answerTo(m) // a stream needs the right team
		w.draft(p, "Hi")
		equal(t, "streams", w.Replies(room)[len(w.Replies(room))-1].Streaming, true)
		w.finish(p, "Hi")
	}
	w.Refuse("users.info", "internal_error")
	w.Say(room, w.User("Bo"), "third", file)
	equal(t, "external while in doubt", w.bot.Complete(t.Context(), w.next()).From.External, true)
}

func TestTalkInThreadsIsOverheard(t *testing.T) {
	overBothTransports(t, func(t *testing.T, w *world) {
		w.run()
		w.wantLink(true)
		for _, room := range []*testserver.Place{w.Channel(), w.PrivateChannel(w.ada)} {
			w.Chat(room, w.ada, "not in a thread")
			w.finish(w.ask(room), "the bot's own")
			w.Chat(room, w.App("deploys"), "an app's")
			id := w.Chat(room, w.ada, "and by region?")
			equal(t, "overheard", next(t, w.inbox.overheard), "and by region?")
			w.Edit(room, id, "edited")
			w.SayMarkup(room, w.ada, "<@U9> look")
			equal(t, "overheard", next(t, w.inbox.overheard), "aside: @U9 look")
			w.allAcknowledged()
			equal(t, "further messages", len(w.inbox.messages)+len(w.inbox.overheard), 0)
		}
	})
}

func TestAMentionThatIsEditedInIsAQuestion(t *testing.T) {
	w := started(t)
	room := w.Channel()
	id := w.Chat(room, w.ada, "how many?")
	w.Edit(room, id, "<@U0SIMBOT> how many?")
	m := w.next()
	equal(t, "message", [...]string{m.ID, m.Conversation.Thread, m.Text}, [...]string{id, id, "how many?"})

	// The inbox may have forgotten that it answered one so old.
	w.Emit(map[string]any{"type": "app_mention", "channel": room.Channel, "user": w.ada, "ts": "1600000000.000001",
		"text": "<@U0SIMBOT> old", "edited": map[string]any{"ts": id}})
	w.allAcknowledged()
	equal(t, "further messages", len(w.inbox.messages), 0)
}
