package slack_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/testserver"
)

func TestAPrivateReplyIsSeenByOnePerson(t *testing.T) {
	w := started(t)
	private := w.bot.Split(adapters.Reply{Text: "yours", Private: true, Files: []adapters.File{{Name: "a", Data: []byte("1")}}})
	check := func(what string, in *testserver.Place, p *adapters.Post, ephemeral bool) {
		t.Helper()
		must(t, w.put(p, private[0], false))
		must(t, w.put(p, private[0], false))
		w.shows(in, "yours")
		equal(t, what+" is ephemeral", w.Replies(in)[0].Ephemeral, ephemeral)
		err := w.put(&adapters.Post{To: p.To, Key: "file"}, private[1], false)
		equal(t, what+" refuses a file", errors.Is(err, adapters.ErrUndeliverable), ephemeral)
	}
	room, thread, dm := w.Channel(), w.Channel(), w.DM(w.ada)
	check("a mention", room, w.ask(room), true)
	w.Chat(thread, w.ada, "root")
	check("a reply", thread, w.ask(thread), true)
	equal(t, "thread", w.Replies(thread)[0].Thread, thread.Thread)
	check("a DM", dm, w.ask(dm), false)
	for _, in := range []*testserver.Place{w.Channel(), w.DM(w.User("Bo"))} {
		w.Slash(in, w.ada, "usage")
		check("a command", in, answerTo(w.next()), true)
	}

	room = w.Channel()
	p := w.ask(room)
	equal(t, "a private draft is Busy", isBusy(w.put(p, private[0], true)), true)
	w.draft(p, "Thinking")
	equal(t, "an edit is refused", errors.Is(w.put(p, private[0], false), adapters.ErrGone), true)
	w.shows(room, "Thinking▌")
}

func TestASlashQuestionIsShownAboveItsAnswer(t *testing.T) {
	w := started(t)
	room := w.Channel()
	w.Slash(room, w.ada, "how many <!channel> orders?")
	m := w.next()
	w.finish(answerTo(m), "42")
	w.finish(&adapters.Post{To: m, Key: "second"}, "and more")
	w.Slash(room, w.ada, "Summarize day")
	w.finish(answerTo(w.next()), "Quiet")
	w.shows(room, "> Ada asked: how many <!channel> orders?\n\n42", "and more", "Quiet")
	equal(t, "ephemeral", w.Replies(room)[0].Ephemeral, false)
}

func TestAFileIsSentFromDisk(t *testing.T) {
	w := started(t)
	room, path, content := w.Channel(), filepath.Join(t.TempDir(), "x"), strings.Repeat("1,2\n", 1<<18)
	r := adapters.Reply{Files: []adapters.File{{Name: "rows.csv", Path: path}}}
	equal(t, "a missing file is undeliverable", errors.Is(w.put(w.ask(room), r, false), adapters.ErrUndeliverable), true)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	must(t, w.put(w.ask(room), r, false))
	f := w.Replies(room)[0].Files[0]
	equal(t, "file", [...]any{f.Name, string(f.Data) == content}, [...]any{"rows.csv", true})
}

func TestServerErrorsOnEveryPostAreWaitedOut(t *testing.T) {
	w := started(t)
	room, r := w.Channel(), adapters.Reply{Text: "**poison**"}
	unavailable := func(p *adapters.Post, failing string) bool {
		fault := testserver.Fault{Status: http.StatusInternalServerError}
		return errors.Is(w.failing(failing, fault, func() error { return w.put(p, r, false) }), adapters.ErrUnavailable)
	}
	all, one := w.ask(room), w.ask(room)
	for try := range 8 {
		equal(t, "unavailable when all posts fail", unavailable(all, ""), try > 0)
		equal(t, "unavailable when one fails", unavailable(one, "poison"), false)
	}
	must(t, w.put(all, r, false))
	w.shows(room, "**poison**") // in its richest form still
}
