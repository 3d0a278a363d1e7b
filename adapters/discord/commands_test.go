package discord_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

func TestAskingNeedsNoIntent(t *testing.T) {
	w := newWorld(t)
	w.cfg.Ask = true
	w.start()
	file := testserver.File{Name: "a.csv", Data: []byte("1,2")}
	wantFile := func(m adapters.Message) {
		t.Helper()
		if data, err := w.adapter().Download(t.Context(), m, m.Attachments[0], 10); string(data) != "1,2" || err != nil {
			t.Errorf("the file is %q, %v", data, err)
		}
	}
	w.until("the command", func() bool { return w.SlashWithFile(w.room, w.ada, "ask what did <@"+w.ada+"> sell?", &file) })
	m := w.await("the command", isSlash)
	if wantFile(m); m.Text != "what did @ada sell?" {
		t.Errorf("Text = %q", m.Text)
	}

	w.SetLocale(w.ada, "ko")
	w.RunOn(w.Post(w.room, w.User("bob"), discordsim.Post{Text: "error 42", Files: []testserver.File{file}}), w.ada, "Ask about this")
	m = w.await("the command on a message", func(m adapters.Message) bool { return m.From.Locale == "ko" })
	if wantFile(m); !strings.HasPrefix(m.Text, "bob 님의") || !strings.HasSuffix(m.Text, "\n> error 42\n> [file: a.csv]") {
		t.Errorf("Text = %q", m.Text)
	}
	if got := w.Reach("Ask about this"); !slices.Equal(got, []string{"the bot's DMs", "the bot's guilds"}) {
		t.Errorf("it is offered in %q", got)
	}
}

func TestCommandsAreDescribedInOtherLanguages(t *testing.T) {
	w := newWorld(t)
	w.cfg.Ask, w.cfg.Translations = true, map[string][]adapters.Command{
		"ko": {{Name: "summarize", Description: "요약", Argument: "기간"}}, "es": {{Name: "summarize", Description: "Resumir"}},
		"tlh": {{Name: "summarize", Description: "Discord has no such locale"}},
	}
	w.start()
	w.slash()
	for _, tc := range []struct{ name, locale, want string }{
		{"summarize", "ko", "summarize|요약|text|기간"},
		{"summarize", "es-ES", "summarize|Resumir|text|period"},
		{"ask", "ko", "ask|질문하기|question|질문 내용|file|질문할 파일"},
		{"Ask about this", "ko", "이 메시지에 대해 질문|"},
		{"ask", "tlh", "ask|Ask a question|question|Your question|file|A file to ask about"},
	} {
		if got := strings.Join(w.Described(tc.name, tc.locale), "|"); got != tc.want {
			t.Errorf("%s in %s = %q, want %q", tc.name, tc.locale, got, tc.want)
		}
	}
}

func TestPrivateAnswersAreEphemeral(t *testing.T) {
	w := newWorld(t)
	w.cfg.Ask, w.cfg.Commands = true, append(w.cfg.Commands, adapters.Command{Name: "memory", Private: true})
	w.start()
	a := w.adapter()
	for _, tc := range []struct {
		command                 string
		hiddenAtOnce, confiding bool
	}{{"memory", true, false}, {"summarize", false, true}, {"ask memory leaks in Go?", false, false}} {
		room := w.Channel()
		w.until("the command", func() bool { return w.Slash(room, w.ada, tc.command) })
		m := w.await("the command", func(m adapters.Message) bool { return m.Conversation.Channel == room.Channel })
		w.until("the deferral", func() bool { return len(w.Replies(room)) == 1 })
		if got := w.Replies(room)[0].Ephemeral; got != tc.hiddenAtOnce {
			t.Errorf("/%s is deferred with Ephemeral = %t", tc.command, got)
		}
		for i, part := range a.Split(adapters.Reply{Text: strings.Repeat("word ", 500), Private: tc.confiding}) {
			w.put(a, adapters.Post{To: m, Key: "a-" + string(rune('0'+i)), Reply: part})
		}
		private, shown := tc.hiddenAtOnce || tc.confiding, w.Replies(room)
		if len(shown) != 2 || shown[0].Ephemeral != private || shown[1].Ephemeral != private || shown[0].Streaming {
			t.Errorf("/%s shows %+v", tc.command, shown)
		}
		w.Advance(16 * time.Minute)
		_, err := a.Put(t.Context(), adapters.Post{To: m, Key: "b-0", Reply: adapters.Reply{Text: "late", Private: tc.confiding}})
		if errors.Is(err, adapters.ErrUndeliverable) != private {
			t.Errorf("a late answer to /%s: %v", tc.command, err)
		}
	}
}

func TestAFileIsSentFromDisk(t *testing.T) {
	w := newWorld(t)
	a, q := w.adapter(), w.question()
	file := adapters.File{Name: `매출 "all".csv`, Path: filepath.Join(t.TempDir(), "spool")}
	data := bytes.Repeat([]byte("1,2\n"), int(a.MaxFileBytes(q)/4))
	if err := os.WriteFile(file.Path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	p := adapters.Post{To: q, Key: "a-0", Reply: a.Split(adapters.Reply{Files: []adapters.File{file}})[0]}
	w.put(a, p)
	if got := w.Replies(w.room)[0].Files; len(got) != 1 || got[0].Name != file.Name || !bytes.Equal(got[0].Data, data) {
		t.Errorf("%d files arrived, or not whole", len(got))
	}
	if err := os.Truncate(file.Path, a.MaxFileBytes(q)+1); err != nil {
		t.Fatal(err)
	}
	if got := a.Split(adapters.Reply{Files: []adapters.File{file}})[0]; !strings.Contains(got.Text, "10 MiB") {
		t.Errorf("one byte more gives %+v", got)
	}
	p.Files[0].Path += " gone"
	if _, err := a.Put(t.Context(), p); !errors.Is(err, adapters.ErrUndeliverable) {
		t.Errorf("a missing file gives %v", err)
	}
}
