package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

// flood has someone write eight times in a channel, waits until finished messages are done in all, and returns the replies.
func (w *world) flood(user, text string, finished int) (replies []message) {
	w.Helper()
	room := w.Channel()
	var places []*place
	for range 8 {
		p := w.Thread(room)
		w.Say(p, user, text)
		places = append(places, p)
	}
	w.settle(finished)
	for _, p := range places {
		replies = append(replies, w.Replies(p)...)
	}
	// Slack shows a private reply in every thread of its channel.
	return slices.CompactFunc(replies, func(a, b message) bool { return a.ID == b.ID })
}

func TestOneRefusalInAWindow(t *testing.T) {
	onBoth(t, func(w *world) {
		outcast := w.User("Olu")
		w.configure("[access]\ndeny_users = [%q]\n[limits]\ntokens_per_user_per_day = 1\nrefusal_window = '1h'\nquestion_characters = 50", outcast)
		w.start()
		w.ask(w.Channel(), "first")
		w.settle(1)
		for i, tc := range []struct{ user, text, want string }{
			{outcast, strings.Repeat("too long ", 10), "do not have access"},
			{outcast, "whoami", outcast},
			{w.ada, "Tell me about more", "1 tokens a day"},
		} {
			if got := w.flood(tc.user, tc.text, 9+8*i); len(got) != 1 || !strings.Contains(got[0].Text, tc.want) {
				w.Errorf("eight times %q got %+v, want one reply with %q", tc.text, got, tc.want)
			}
		}
		room := w.Channel()
		w.slash(room, outcast, "help")
		if !w.sees(room, "do not have access").Ephemeral {
			w.Error("a command is refused in public")
		}
	})
}

func TestRightsByUser(t *testing.T) {
	onBoth(t, func(w *world) {
		admin := w.User("Olu")
		w.configure("[[models]]\nname = 'large'\n[access]\nadmins = [%q]\nonly_admins_reset = true\n[access.model]\nusers = [%q]", admin, w.minjun)
		w.start()
		for _, tc := range []struct {
			p                *place
			user, text, want string
		}{
			{w.Channel(), w.ada, "model large", "may not change the model"},
			{w.Channel(), w.ada, "model", "uses `sim`"},
			{w.Channel(), w.minjun, "model large", "now uses"},
			{w.Channel(), admin, "model large", "now uses"},
			{w.DM(w.ada), w.ada, "reset", "Ada reset my memory"},
		} {
			w.Say(tc.p, tc.user, tc.text)
			w.sees(tc.p, tc.want)
		}
	})
}

func TestRightsByRole(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[access.reset]\nroles = ['77']\n[access.model]")
	w.start()
	room, moderator := w.Channel(), w.User("Olu", "77", "78")
	w.slash(room, w.ada, "reset")
	w.sees(room, "may not erase")
	w.slash(room, moderator, "reset")
	w.sees(room, "Olu reset my memory")
	w.slash(room, moderator, "model default")
	w.sees(room, "may not change the model")
	thread := w.Thread(room)
	w.slash(thread, moderator, "whoami")
	w.sees(thread, "User: `"+moderator, "`77`, `78`", "Channel: `"+room.Channel, "Thread: `"+thread.Channel, discordsim.GuildID)
}

func TestPersonalCommandsArePrivate(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		for command, shows := range map[string]string{"usage": "Since midnight", "memory": "I remember nothing", "whoami": w.ada} {
			room := w.Channel()
			w.slash(room, w.ada, command)
			if !w.sees(room, shows).Ephemeral {
				w.Errorf("%s is answered in public", command)
			}
		}
	})
}

func TestAResetThatOpensAThreadSaysHowToEraseTheChannel(t *testing.T) {
	w, _ := onSlack(t)
	w.start()
	room := w.Channel()
	w.Say(room, w.ada, "reset")
	w.sees(room, "I erased nothing", "/reset")
	w.Say(room, w.ada, "reset")
	w.sees(room, "reset my memory of this conversation")
}

func TestDiscordOpensThreadsOnlyForQuestions(t *testing.T) {
	w, discord := onDiscord(t)
	outcast, forum := w.User("Olu"), discord.Forum()
	w.configure("threads = true\nforums = [%q]\n[access]\ndeny_users = [%q]", forum.Channel, outcast)
	w.start()
	room := w.Channel()
	thread := &place{Channel: w.Say(room, w.ada, "Tell me about kumquats")}
	w.Say(room, outcast, "Tell me about secrets")
	w.Say(room, w.ada, "도움말")
	w.sees(room, "do not have access")
	w.sees(room, "`whoami`")
	w.answer(thread, "kumquats")
	w.ask(thread, "more")
	w.contains("the follow-up", w.sent("more"), "kumquats")
	if got := discord.Threads(room); len(got) != 1 {
		w.Errorf("threads = %q, want one", got)
	}
	w.answer(discord.ForumPost(forum, w.ada, "Tell me about quinces", discordsim.Post{Text: "please"}), "quinces")
}

func TestDiscordAsksWithoutTheIntent(t *testing.T) {
	discord := discordsim.New()
	t.Cleanup(discord.Shutdown)
	w := atTerminal(t).join(discord)
	w.start()
	room, notes := w.Channel(), testserver.File{Name: "notes.txt", Data: []byte("The code is ZEBRA-42.")}
	w.until("the command is registered", func() bool { return discord.SlashWithFile(room, w.ada, "ask Tell me about notes", &notes) })
	w.answer(room, "notes")
	w.contains("the request", w.sent("notes"), "notes.txt")
	discord.RunOn(w.Chat(room, w.minjun, "Tell me about medlars"), w.ada, "Ask about this")
	w.answer(room, "medlars")
	w.contains("the Korean description", strings.Join(discord.Described("usage", "ko"), " "), "사용량")
}
