package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
			{w.minjun, strings.Repeat("too long ", 10), "characters"},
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

func TestTheOverallBudget(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure("[limits]\ntokens_per_day = 1")
		w.start()
		w.ask(w.Channel(), "first")
		w.settle(1)
		w.crash()
		room := w.Channel()
		w.Say(room, w.minjun, "Tell me about second")
		w.sees(room, "overall limit of 1 tokens", "midnight")
		w.Say(room, w.minjun, "usage")
		w.sees(room, "You: 0 questions", "Everyone: 1 question")
		w.lacks("what the model was sent", w.sent("second"), "second")
	})
}

func TestAThreadSharesItsChannelsBudget(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure("[limits]\ntokens_per_channel_per_day = 1\nrefusal_window = '0s'")
		w.start()
		first, second := w.Channel(), w.Channel()
		w.ask(first, "one")
		w.ask(w.Thread(second), "two")
		w.settle(2)
		for _, p := range []*place{w.Thread(first), second, w.Thread(second)} {
			w.Say(p, w.minjun, "Tell me about more")
			w.sees(p, "1 tokens a day")
		}
	})
}

func TestInitSetsUpAPublicServer(t *testing.T) {
	w, discord := onDiscord(t)
	const first = "\ny\nsim\n\nn\ny\n123\n\n\nnone\n"
	out, errs, code := w.cli(w.server.URL+first+"Seoul\nAsia/Seoul\ny\nperhaps\ny\n@ada\n"+w.ada+"\nlots\n50,000\n\n", "init")
	if code != 0 || strings.Count(out, "Please") != 4 {
		t.Fatalf("exit code %d, and want four questions asked again:\n%s%s", code, out, errs)
	}
	written, err := os.ReadFile(filepath.Join(w.dir, "config.toml"))
	w.must(err)
	w.contains("the config", string(written), "follow_threads = true", "message_content = true")

	_, w.sections, _ = strings.Cut(string(written), "message_content = true\n") // the rest comes from the simulators
	w.start()
	room, dm := w.Channel(), w.DM(w.minjun)
	w.slash(room, w.minjun, "usage")
	w.sees(room, "Asia/Seoul", "50000", "2000000")
	w.slash(room, w.minjun, "reset")
	w.sees(room, "may not erase")
	w.slash(room, w.ada, "reset")
	w.sees(room, "Ada reset")
	w.Say(dm, w.minjun, "Tell me about secrets")
	w.sees(dm, "direct messages")
	thread := w.Thread(room)
	w.ask(thread, "plums")
	discord.Chat(thread, w.ada, "Tell me about prunes")
	w.answer(thread, "prunes")
}
