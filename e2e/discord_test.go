package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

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

func TestDiscordQueriesPastedCells(t *testing.T) {
	w, discord := onDiscord(t)
	table := regexp.MustCompile(`pasted_\d+_\d`)
	w.on("cells", plot{route: "sql"})
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		query := call("run_sql", "query", "SELECT sum(total) AS n FROM "+table.FindString(r.Body))
		return modelsim.Response{Calls: []model.ToolCall{query}}, r.Tools != nil && r.Messages[len(r.Messages)-1].Role == model.User
	})
	w.start()
	const cells = "region    note    total\nNorth        500\n서울    new    731"
	short, long, replied, dm := w.Channel(), w.Channel(), w.Channel(), w.DM(w.ada)
	w.Say(short, w.ada, "Tell me about cells\n"+cells)
	w.contains("a short paste", w.answer(short, "cells").Text, "1231")

	paste := testserver.File{Name: "message.txt", Data: []byte("region\ttotal\r\n" + strings.Repeat("North\t3\r\n", 2500))}
	w.contains("a long paste", w.ask(long, "cells", paste).Text, "7500")

	earlier := w.Chat(replied, w.minjun, cells)
	w.Answer(message{Place: *replied, ID: earlier}, w.ada, "<@"+discordsim.BotID+"> Tell me about cells")
	w.contains("the message replied to", w.answer(replied, "cells").Text, "1231")

	discord.Post(dm, w.ada, discordsim.Post{Text: "Tell me about cells", Forward: earlier})
	w.contains("a forward", w.answer(dm, "cells").Text, "1231")
}

func TestDiscordShowsTheModelWhatAReaderSees(t *testing.T) {
	w, discord := onDiscord(t)
	w.on("alerts", plot{text: `it is \(\frac{3}{4}\) full.`})
	w.start()
	room := w.Channel()
	alert := discord.Post(room, discord.Bot("Grafana"), discordsim.Post{Embeds: []map[string]any{{
		"title": "Disk full", "image": map[string]any{"url": "graph.png"},
		"fields": []map[string]any{{"name": "Owner", "value": "<@" + w.minjun + "> in <#" + room.Channel + ">"}},
	}}})
	thread := discord.ThreadOn(alert)
	w.contains("the answer", w.ask(thread, "alerts").Text, "3/4 full", "an embedded picture")
	w.contains("the request", w.sent("alerts"), "Disk full", "Owner: @민준 in #general")

	w.ask(discord.ForumPost(discord.Forum(), w.minjun, "Export hangs", discordsim.Post{Text: "since Monday"}), "posts")
	w.contains("the request", w.sent("posts"), "Export hangs", "since Monday")
}

func TestDiscordReadsAnEarlierFile(t *testing.T) {
	w, discord := onDiscord(t)
	w.on("sales", calling("sql", call("run_sql", "query", "SELECT sum(total) AS n FROM sales")))
	w.start()
	room, sales := w.Channel(), testserver.File{Name: "sales.csv", Data: []byte("region,total\nNorth,500\nSouth,731\n")}
	root := discord.Post(room, w.minjun, discordsim.Post{Files: []testserver.File{sales}})
	w.contains("in its thread", w.ask(discord.ThreadOn(root), "sales").Text, "1231")
	w.Answer(message{Place: *room, ID: root}, w.ada, "<@"+discordsim.BotID+"> Tell me about sales")
	w.contains("in a reply", w.answer(room, "sales").Text, "1231")
	other := w.Channel()
	w.Say(other, w.ada, "Tell me about sales in "+discord.Link(root))
	w.contains("by a link", w.answer(other, "sales").Text, "1231")
}

func TestDiscordOpensOnlyLinksThatMayBeShown(t *testing.T) {
	w, discord := onDiscord(t)
	staff, room, dm := w.Channel(), w.Channel(), w.DM(w.ada)
	discord.Hide(staff, w.ada)
	link := discord.Link(w.Chat(staff, w.ada, "The code is ZEBRA-42."))
	w.start()
	w.Say(room, w.ada, "Tell me about public "+link)
	w.contains("the answer", w.answer(room, "public").Text, "not everyone here may read it")
	w.lacks("the request", w.sent("public"), "ZEBRA-42")
	w.Say(dm, w.ada, "Tell me about private "+link)
	w.answer(dm, "private")
	w.contains("the request", w.sent("private"), "ZEBRA-42")
}

func TestDoctorOnDiscord(t *testing.T) {
	discord := discordsim.New()
	t.Cleanup(discord.Shutdown)
	w := atTerminal(t).join(discord)
	w.configure("threads = true\n[bot]\nfollow_threads = true")
	out, errs, _ := w.cli("", "doctor")
	w.contains("bot doctor", out+errs, "ok    discord", `lacks="Create Public Threads"`, "follow_threads does nothing")

	section := strings.Replace(discord.Config(), "false", "true", 1)
	w.write("config.toml", "[model]\nbase_url = '"+w.server.URL+"'\n"+section+"forums = ['"+w.Channel().Channel+"']")
	out, _, _ = w.cli("", "doctor")
	w.contains("bot doctor", out, "FAIL  discord", "switch on Message Content Intent", "is not a forum")
}
