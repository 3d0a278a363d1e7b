package discord_test

import (
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

func TestTranslatesMessages(t *testing.T) {
	w := newWorld(t)
	w.start()
	thread, dm, bob := w.Thread(w.room), w.DM(w.ada), w.User("bob")

	got := w.ask(thread, "ask <@"+bob+"> about <:ship:12>")
	want := adapters.Message{
		ID: got.ID, Time: got.Time, Parent: w.room.Channel, Text: "ask @bob about :ship:",
		Conversation: adapters.Conversation{Platform: "discord", Workspace: discordsim.GuildID, Channel: thread.Channel},
		From:         adapters.User{ID: w.ada, Name: "ada", Roles: []string{"77"}},
	}
	if !reflect.DeepEqual(got, want) || time.Since(got.Time).Abs() > time.Hour {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if m := w.ask(dm, "안녕"); !m.Direct || m.Conversation.Workspace != "" || m.Text != "안녕" {
		t.Errorf("DM = %+v", m)
	}
	if m := w.ask(w.room, ""); m.Parent != "" || m.Text != "" {
		t.Errorf("bare mention = %+v", m)
	}
}

func TestOnlyWhatIsAddressedArrives(t *testing.T) {
	w := newWorld(t, discordsim.MessageContent())
	w.start()
	own := w.put(w.adapter(), post(w.ask(w.room, "mention"), "a-0", "<@"+discordsim.BotID+"> myself"))
	w.Edit(w.Chat(w.room, w.ada, "chatter"), "<@"+discordsim.BotID+"> edited")
	w.Chat(w.room, w.ada, "@everyone <@&77> other role")
	w.Say(w.room, w.Bot("other"), "another bot")
	w.Post(w.room, w.ada, discordsim.Post{Text: "<@" + discordsim.BotID + "> pinned", Type: 6})
	w.Chat(w.room, w.ada, "<@&"+discordsim.RoleID+"> own role")
	reply := w.Post(w.room, w.ada, discordsim.Post{Text: "reply", ReplyTo: own.ID, Quiet: true, NewLayout: true})
	if m := w.received(reply); m.ReplyTo != own.ID {
		t.Errorf("ReplyTo = %q, want %q", m.ReplyTo, own.ID)
	}
	w.wantReceived(w.room, "mention", "own role", "reply")
}

func TestWithheldContentArrivesEmpty(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.received(w.Chat(w.room, w.ada, "<@&"+discordsim.RoleID+"> hidden"))
	w.wantReceived(w.room, "")
}

func TestThreadWithUnknownParentIsDropped(t *testing.T) {
	w := newWorld(t)
	w.start()
	thread := w.Thread(w.room)
	w.Deny(thread, discordsim.View)
	w.Say(thread, w.ada, "secret")
	w.until("the command", func() bool { return w.Slash(thread, w.ada, "summarize") })
	if m := w.await("the command", isSlash); m.Parent != w.room.Channel {
		t.Errorf("Parent = %q", m.Parent)
	}
	w.wantReceived(thread, "summarize")
}

func TestReconnectsResume(t *testing.T) {
	w := newWorld(t, discordsim.Heartbeat(100*time.Millisecond))
	w.start()
	for _, cut := range []func(){w.Drop, w.Recall, func() { w.CloseWith(1001) }, func() { w.CloseWith(4000) }} {
		w.connects(cut)
		cut()
		w.ask(w.Channel(), "in the gap")
		w.until("the socket", func() bool { return w.Connections() == 1 })
	}
	w.connects(func() { w.WithholdAcks(true) })
	if n := w.Identifies(); n != 1 {
		t.Errorf("logged in %d times, want once", n)
	}
}

func TestKillLosesNothingThatWasNotStored(t *testing.T) {
	w := newWorld(t)
	w.inbox.refuse = "stuck"
	stop := w.start()
	w.until("the session to be saved", func() bool { saved, _ := w.inbox.Load(t.Context(), ""); return len(saved) > 0 })
	thread := w.Thread(w.room)
	w.Say(thread, w.ada, "stuck")
	w.Say(thread, w.ada, "behind it")
	w.ask(w.room, "another channel goes on")
	var atKill map[string][]byte
	w.until("a later save", func() bool { atKill, _ = w.inbox.Load(t.Context(), ""); return len(atKill) > 1 })
	w.wantReceived(thread)
	stop()

	w.inbox.saved, w.inbox.refuse = maps.Clone(atKill), ""
	unknown := w.Say(w.DM(w.ada), w.ada, "while down")
	w.start()
	w.received(unknown)
	if m := w.ask(thread, "live"); m.Parent != w.room.Channel {
		t.Errorf("Parent = %q after a resume", m.Parent)
	}
	w.wantReceived(thread, "stuck", "behind it", "live")
	if n := w.Identifies(); n != 1 {
		t.Errorf("logged in %d times, want once", n)
	}
}

func TestFailedReceiveIsRetried(t *testing.T) {
	w := newWorld(t)
	w.inbox.refuse = "first"
	w.start()
	w.Say(w.room, w.ada, "first")
	w.until("a refusal", func() bool { return w.inbox.count(&w.inbox.refusals) > 0 })
	w.inbox.do(func() { w.inbox.refuse = "" })
	w.ask(w.room, "second")
	w.wantReceived(w.room, "first", "second")
}

func TestCatchesUpInOrderAfterALongOutage(t *testing.T) {
	w := newWorld(t)
	w.Say(w.room, w.ada, "before the bot's time")
	stop := w.start()
	dm := w.DM(w.ada)
	w.ask(dm, "known")
	w.ask(w.room, "known")
	stop()
	w.EndSessions()

	want := []string{"known"}
	var last string
	for i := range 120 {
		w.Post(w.room, w.ada, discordsim.Post{Text: "chatter", NewLayout: true})
		want = append(want, fmt.Sprint("missed ", i))
		last = w.Say(w.room, w.ada, want[i+1])
	}
	idle := w.Say(dm, w.ada, "missed")

	// The first process to return stops halfway, and the second resumes its session.
	w.inbox.refuse = "missed 70"
	stop = w.start()
	w.until("a refusal", func() bool { return w.inbox.count(&w.inbox.refusals) > 0 })
	stop()
	w.inbox.refuse = ""
	w.start()

	w.ask(w.room, "live")
	w.wantReceived(w.room, append(want, "live")...)
	if m := w.received(last); !slices.Equal(m.From.Roles, []string{"77"}) || m.Direct || !w.received(idle).Direct {
		t.Errorf("from history: %+v", m)
	}
}

func TestCatchesUpWhenALiveSessionEnds(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.ask(w.room, "known")
	w.EndSessions()
	w.ask(w.room, "after a lost session")
	w.CloseWith(4009)
	w.ask(w.room, "after a timeout")
	w.until("three logins", func() bool { return w.Identifies() == 3 })
}

func TestReplicasHaveTheirOwnSessions(t *testing.T) {
	w := newWorld(t)
	w.cfg.Replica = true
	stop := w.start()
	w.ask(w.room, "known")
	stop()
	missed := w.Say(w.room, w.ada, "missed")
	w.start()
	w.start()
	w.received(missed)
	w.until("two sockets", func() bool { return w.Connections() == 2 })
	if n := w.Identifies(); n != 3 {
		t.Errorf("logged in %d times, want 3", n)
	}
}

func TestShardGetsOnlyItsOwnEvents(t *testing.T) {
	w := newWorld(t)
	w.cfg.ShardID, w.cfg.ShardCount = 900000000000000002>>22%2, 2
	w.start()
	dm := w.DM(w.ada)
	w.Say(dm, w.ada, "for shard 0")
	w.ask(w.room, "for this shard")
	w.wantReceived(dm)
}

func TestFatalFaultsNameTheFix(t *testing.T) {
	w := newWorld(t)
	for code, key := range map[int]string{4004: "discord.token", 4011: "discord.shard_count"} {
		done := make(chan error)
		w.connects(func() { go func() { done <- w.adapter().Run(t.Context(), w.inbox) }() })
		w.CloseWith(code)
		wantError(t, <-done, key)
	}
	w.cfg.MessageContent = true
	wantError(t, w.adapter().Run(t.Context(), w.inbox), "discord.message_content")
	w.cfg.Token = "wrong"
	wantError(t, w.adapter().Run(t.Context(), w.inbox), "discord.token")
}

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestLoginWaitsWhenFewAreLeft(t *testing.T) {
	w := newWorld(t)
	w.SetLoginsLeft(100)
	lines := make(logLines, 10)
	w.cfg.Logger = slog.New(slog.NewTextHandler(lines, nil))
	done := make(chan error)
	go func() { done <- w.adapter().Run(t.Context(), w.inbox) }()
	t.Cleanup(func() { <-done })
	if line := <-lines; !strings.Contains(line, "wait=28m48s") || w.Identifies() != 0 {
		t.Errorf("%d logins, and logged %q", w.Identifies(), line)
	}
}
