package e2e_test

import (
	"strings"
	"testing"
)

func TestAnEntryThatIsNoIDIsNamedAndTheBotStillStarts(t *testing.T) {
	w, _ := onSlack(t)
	w.configure("[access]\ndeny_users = ['@ada']")
	w.start()
	w.contains("the log", w.bot.Log(), "level=WARN", "access.deny_users", "@ada")
	out, _, code := w.cli("", "doctor")
	w.contains("doctor", out, "FAIL  ids", `access.deny_users: "@ada" is not a user id`)
	if code != 1 {
		t.Errorf("doctor's exit code = %d, want 1", code)
	}
}

func TestOnlyWhatUsesAPlatformNeedsItsToken(t *testing.T) {
	w := atTerminal(t)
	w.write("handbook/leave.md", "# Leave\n\nEveryone has 25 days.\n")
	w.configure("[[documents]]\nname = 'handbook'\npath = 'handbook'")
	w.configure("[slack]\nbot_token = '${E2E_UNSET}'\napp_token = '${E2E_UNSET}'\n[discord]\ntoken = '${E2E_UNSET}'")
	for _, args := range []string{"ask Hello", "index", "trace", "backup copy.db", "graph", "export", "manifest slack", "manifest discord"} {
		w.ok(strings.Fields(args)...)
	}
	for _, command := range []string{"run", "doctor"} {
		_, errs, code := w.cli("", command)
		w.contains("bot "+command, errs, "slack.bot_token", "discord.token", "E2E_UNSET")
		if code != 2 {
			t.Errorf("bot %s: exit code %d, want 2", command, code)
		}
	}
}
