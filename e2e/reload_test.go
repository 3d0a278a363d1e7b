package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// hangUp sends SIGHUP, and waits for one more line of the log with the given words.
func (w *world) hangUp(words string) {
	w.Helper()
	before := strings.Count(w.bot.Log(), words)
	w.bot.Signal(syscall.SIGHUP)
	w.until("the log says "+words, func() bool { return strings.Count(w.bot.Log(), words) > before })
}

func TestReloadDropsNoQuestion(t *testing.T) {
	onBoth(t, func(w *world) {
		const retired, debug = "no longer in use", "[log]\nlevel = 'debug'\n"
		hold, query := make(chan struct{}), calling("sql", call("run_sql", "database", "shop", "query", sumQuery))
		w.on("slow", plot{hold: hold})
		w.on("revenue", query)
		w.configure(debug)
		w.on("cells", calling("sql", call("run_sql", "database", "sales", "query", "SELECT sum(total) AS n FROM sales")))
		w.write("sales.csv", "region,total\nNorth,500\nSouth,731\n")
		w.configure("[[databases]]\nname = 'sales'\nurl = 'sales.csv'")
		w.shop("")
		w.start()
		w.contains("a spreadsheet on the first config", w.ask(w.Channel(), "cells").Text, "1231")
		room := w.Channel()
		w.Say(room, w.ada, "Tell me about slow")
		w.until("a draft shows", func() bool { return len(w.showing(room, "Re slow")) > 0 })

		w.write("handbook/leave.md", "# Leave\nTwenty days.\n")
		w.configure("[[documents]]\nname = 'handbook'\npath = 'handbook'\n[access]\ndeny_users = [%q]", w.minjun)
		w.writeConfig()
		w.hangUp("documents are indexed")
		w.hangUp("the config is reloaded")
		other := w.Channel()
		w.Say(other, w.minjun, "Tell me about secrets")
		w.sees(other, "do not have access")
		w.contains("an answer on the new config", w.ask(other, "revenue").Text, "742")
		w.lacks("the log while a question is on the first config", w.bot.Log(), retired)

		close(hold)
		w.answer(room, "slow")
		w.until("both earlier configs are released", func() bool { return strings.Count(w.bot.Log(), retired) == 2 })
		w.times(1, room, "Re slow")
		w.contains("a spreadsheet once they are", w.ask(w.Channel(), "cells").Text, "1231")
		w.stop()
	})
}

func TestReloadRefusesABadFileAndNamesWhatNeedsARestart(t *testing.T) {
	w, _ := onDiscord(t)
	w.configure("[access]\ndeny_users = [%q]\n[limits]\nrefusal_window = '0s'", w.minjun)
	w.start()
	path := filepath.Join(w.dir, "config.toml")
	good, err := os.ReadFile(path)
	w.must(err)
	for text, problem := range map[string]string{
		string(good) + "queue = 'long'": "queue: want a whole number", string(good) + "[bot]\nprompts = 'nowhere'": "bot.prompts",
		"": "no platform is configured",
	} {
		w.write("config.toml", text)
		w.hangUp(problem)
	}
	w.must(os.Remove(path))
	w.hangUp("read the config")
	room := w.Channel()
	w.Say(room, w.minjun, "Tell me about secrets")
	w.sees(room, "do not have access")

	w.write("config.toml", string(good)+"[access.model]\nusers = ['@ada']")
	w.hangUp("matches nothing")

	w.memory, w.sections = "other.db", "threads = true\n[limits]\nconcurrent_runs = 2\n[log]\nmessage_text = true"
	w.writeConfig()
	for range 2 {
		w.hangUp(fmt.Sprintf("keys=%q", "memory.url, discord.threads, limits.concurrent_runs"))
	}
	w.Say(room, w.minjun, "Tell me about quinces")
	w.answer(room, "quinces")
}

func TestCommandsThatUseNoPlatformNeedNoToken(t *testing.T) {
	w := atTerminal(t)
	w.write("handbook/leave.md", "# Leave\nTwenty days.\n")
	w.configure("[slack]\nbot_token = '${UNSET_A}'\napp_token = '${UNSET_B}'\n[discord]\ntoken = '${UNSET_C}'")
	w.configure("[[documents]]\nname = 'handbook'\npath = 'handbook'")
	for _, command := range []string{"ask hello", "index", "graph", "trace", "backup copy.db", "manifest slack", "manifest discord"} {
		w.ok(strings.Fields(command)...)
	}
	if _, errs, code := w.cli("", "run"); code != 2 || !strings.Contains(errs, "UNSET_C") {
		t.Errorf("bot run: exit code %d, %s", code, errs)
	}
}
