package e2e_test

import (
	"strings"
	"testing"
)

func TestAccessRules(t *testing.T) {
	onBoth(t, func(w *world) {
		banned, open := w.Channel(), w.Channel()
		outcast := w.User("Olu")
		w.configure("[access]\ndeny_users = [%q]\ndeny_channels = [%q]\ndirect_messages = false\nadmins = [%q]\nonly_admins_reset = true", outcast, banned.Channel, w.minjun)
		w.start()
		for text, c := range map[string]struct {
			p    *place
			user string
		}{"do not have access": {w.Channel(), outcast}, "not enabled in this channel": {w.Thread(banned), w.ada}, "switched off": {w.DM(w.ada), w.ada}} {
			w.Say(c.p, c.user, "Tell me about secrets")
			w.sees(c.p, text)
		}
		if sent := w.sent("secrets"); sent != "" {
			w.Errorf("a refused question reached the model: %s", sent)
		}
		w.Say(open, w.ada, "reset")
		w.sees(open, "only an admin")
		w.Say(open, w.minjun, "reset")
		w.sees(open, "reset my memory")
	})
}

func TestOutsidersAreRefused(t *testing.T) {
	w, slack := onSlack(t)
	w.start()
	room := w.Channel()
	w.Say(room, slack.Outsider("Vendor"), "Tell me about secrets")
	w.sees(room, "only answer members")
}

func TestRoles(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[access]\nallow_roles = ['77']")
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about secrets")
	w.sees(room, "your roles")
	w.Say(room, w.User("Olu", "77"), "Tell me about staff")
	w.answer(room, "staff")
}

func TestADMIsNoWayRoundADeniedRole(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[access]\ndeny_roles = ['66']")
	w.start()
	guest := w.User("Olu", "66")
	dm := w.DM(guest)
	w.Say(dm, guest, "Tell me about secrets")
	w.sees(dm, "ask me in a channel")
}

func TestADatabaseIsUnknownOutsideItsChannelsAndUsers(t *testing.T) {
	onBoth(t, func(w *world) {
		room := w.Channel()
		w.shop("channels = [%q]\nusers = [%q]", room.Channel, w.ada)
		w.configure("[[channels]]\nid = %q\ninstructions = 'Mention the weather.'\ntone = 'solemn'", room.Channel)
		w.on("revenue", calling("sql", sumOrders))
		w.start()
		theirs := w.Thread(room)
		w.contains("the answer in a thread", w.ask(theirs, "revenue").Text, "742")
		w.contains("the request", w.sent("revenue"), "Mention the weather.", "solemn")

		w.on("again", plot{text: "in other words, 742."})
		w.ask(theirs, "again")
		elsewhere := w.Channel()
		w.ask(elsewhere, "other")
		w.Say(theirs, w.minjun, "Tell me about theirs")
		w.answer(theirs, "theirs")
		w.lacks("the requests", w.sent("other")+w.sent("theirs"), "shop", "orders", "run_sql", "742")
		w.lacks("the request elsewhere", w.sent("other"), "weather.")
		w.Say(elsewhere, w.ada, "sql: Tell me about revenue")
		w.sees(elsewhere, "not available here")
	})
}

func TestEachRefusalNamesItsLimit(t *testing.T) {
	onBoth(t, func(w *world) {
		hold := make(chan struct{})
		w.on("slow", plot{hold: hold})
		w.configure("[limits]\nquestions_per_user_per_minute = 2\nquestion_characters = 100\nqueue_per_conversation = 2")
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, strings.Repeat("가", 101))
		w.sees(room, "101자", "100자")
		w.settle(1)
		w.Say(room, w.ada, "Tell me about slow")
		w.Say(room, w.ada, "Tell me about second")
		w.Say(room, w.minjun, "Tell me about third")
		w.sees(room, "2 waiting questions")
		close(hold)
		w.answer(room, "second")
		w.Say(room, w.ada, "Tell me about fourth")
		w.sees(room, "2 questions a minute", "lifts in")
	})
}

func TestTokenBudgetsOutliveAReset(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[limits]\ntokens_per_user_per_day = 10\ntokens_per_channel_per_day = 20")
	w.start()
	room, other := w.Channel(), w.Channel()
	w.ask(room, "first")
	w.Say(room, w.ada, "reset")
	w.Say(room, w.minjun, "Tell me about more")
	w.sees(room, "this channel has reached the limit of 20 tokens", "midnight")
	w.Say(other, w.ada, "Tell me about more")
	w.sees(other, "you have reached the limit of 10 tokens")
	w.slash(room, w.ada, "usage")
	w.sees(room, "You: 1 question", "of 10")
}

func TestStop(t *testing.T) {
	onBoth(t, func(w *world) {
		w.on("slow", plot{hold: make(chan struct{})})
		w.configure("[limits]\nconcurrent_runs = 1")
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about slow")
		w.until("a draft shows", func() bool { return len(w.showing(room, "Re slow")) > 0 })
		w.Say(room, w.minjun, "stop")
		w.Say(room, w.ada, "stop")
		w.sees(room, "not working on a question of yours")
		w.sees(room, "Stopped.")
		w.times(0, room, "Re slow")
		w.ask(room, "next")
	})
}

func TestTheModelCommand(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure("[[models]]\nname = 'large'")
		w.start()
		room := w.Channel()
		w.slash(room, w.ada, "model large")
		w.sees(room, "now uses")
		w.settle(1)
		w.ask(room, "here")
		w.ask(w.Channel(), "there")
		if here, there := w.requests("here")[0].Model, w.requests("there")[0].Model; here != "large" || there != "sim" {
			w.Errorf("models = %s and %s, want large and sim", here, there)
		}
	})
}
