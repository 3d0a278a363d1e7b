// Package e2e_test drives the built binary against simulated platforms, a
// scripted model and real databases.
package e2e_test

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

var binary string

func TestMain(m *testing.M) {
	if os.Getenv(asMCPServer) != "" {
		_ = serveMCP() // it ends with the bot that started it
		return
	}
	dir, err := os.MkdirTemp("", "switchboard-e2e")
	if err == nil {
		binary, err = botproc.Build(dir)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(dir)
	os.Exit(code)
}

type (
	place   = testserver.Place
	message = testserver.Message
)

// A world is one bot, its model and, unless it is at the terminal, one platform.
type world struct {
	*testing.T
	testserver.Platform
	*brain
	dir string
	// program, if set, runs in place of the built binary.
	program string
	// modelKeys go in [model], and sections after it.
	modelKeys, sections string
	memory              string
	bot                 *botproc.Process
	ada, minjun         string
}

func (w *world) Name() string { return w.Platform.Name() }

func atTerminal(t *testing.T) *world {
	t.Parallel()
	return &world{T: t, brain: newBrain(t), dir: t.TempDir(), memory: "memory.db"}
}

func onSlack(t *testing.T, options ...slacksim.Option) (*world, *slacksim.Server) {
	s := slacksim.New(options...)
	t.Cleanup(s.Shutdown)
	return atTerminal(t).join(s), s
}

func onDiscord(t *testing.T) (*world, *discordsim.Server) {
	s := discordsim.New(discordsim.MessageContent())
	t.Cleanup(s.Shutdown)
	return atTerminal(t).join(s), s
}

func (w *world) join(p testserver.Platform) *world {
	w.Platform, w.ada, w.minjun = p, p.User("Ada"), p.User("민준")
	w.Cleanup(func() {
		if v := p.Violations(); len(v) > 0 {
			w.Errorf("the platform's rules were broken: %q", v)
		}
	})
	return w
}

func onBoth(t *testing.T, test func(*world)) {
	t.Parallel()
	t.Run("slack", func(t *testing.T) { w, _ := onSlack(t); test(w) })
	t.Run("discord", func(t *testing.T) { w, _ := onDiscord(t); test(w) })
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) configure(format string, a ...any) {
	w.sections += "\n" + fmt.Sprintf(format, a...) + "\n"
}

func (w *world) write(name, text string) {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(text), 0o644))
}

// shop adds a database whose orders total 742.
func (w *world) shop(keys string, a ...any) {
	db, err := sql.Open("sqlite3", filepath.Join(w.dir, "shop.sqlite"))
	w.must(err)
	defer db.Close()
	_, err = db.Exec(`CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total INTEGER);
		INSERT INTO orders VALUES (1, 'Harrow', 120), (2, 'Harrow', 305), (3, '=cmd()', 77), (4, '<!channel> @everyone', 240)`)
	w.must(err)
	w.configure("[[databases]]\nname = 'shop'\nurl = 'shop.sqlite'\ndescription = 'Orders'\n"+keys, a...)
}

func (w *world) writeConfig() {
	config := fmt.Sprintf("[model]\nbase_url = %q\napi_key = %q\nname = 'sim'\n%s\n[memory]\nurl = %q\n", w.server.URL, modelKey, w.modelKeys, w.memory)
	if w.Platform != nil {
		config += w.Config()
	}
	w.write("config.toml", config+w.sections)
}

// spawn starts a bot and does not wait for it.
func (w *world) spawn() *botproc.Process {
	w.writeConfig()
	bot, err := botproc.Start(botproc.Command(w.dir, cmp.Or(w.program, binary), "run"))
	w.must(err)
	w.Cleanup(func() {
		bot.Stop(os.Kill)
		if log := bot.Log(); strings.Contains(log, "DATA RACE") || strings.Contains(log, modelKey) {
			w.Errorf("the log shows a race or a secret:\n%s", log)
		} else if w.Failed() {
			w.Logf("the bot's log:\n%s", log)
		}
	})
	return bot
}

func (w *world) start() {
	w.Helper()
	w.bot = w.spawn()
	w.until("the bot connects", func() bool { return strings.Contains(w.bot.Log(), "up=true") && w.Connections() > 0 })
}

func (w *world) kill() {
	w.bot.Stop(os.Kill)
	w.until("the platform sees that the bot has gone", func() bool { return w.Connections() == 0 })
}

func (w *world) crash() {
	w.Helper()
	w.kill()
	w.start()
}

func (w *world) stop() {
	w.Helper()
	if code := w.bot.Stop(syscall.SIGTERM); code != 0 {
		w.Errorf("exit code after SIGTERM = %d, want 0", code)
	}
}

// cli runs a command to its end.
func (w *world) cli(stdin string, args ...string) (stdout, stderr string, code int) {
	if _, err := os.Stat(filepath.Join(w.dir, "config.toml")); err != nil && args[0] != "init" {
		w.writeConfig()
	}
	var out, errs bytes.Buffer
	cmd := botproc.Command(w.dir, cmp.Or(w.program, binary), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	_ = cmd.Run()
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// ok runs a command that must succeed.
func (w *world) ok(args ...string) string {
	w.Helper()
	out, errs, code := w.cli("", args...)
	if code != 0 {
		w.Fatalf("bot %s: exit code %d\n%s%s", strings.Join(args, " "), code, out, errs)
	}
	return out
}

// patience is only ever used up by a failing test. Under the race detector, on a busy machine, a first PDF takes minutes.
const patience = 5 * time.Minute

func (w *world) until(what string, done func() bool) {
	w.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) showing(p *place, words ...string) (found []message) {
	return slices.DeleteFunc(w.Replies(p), func(m message) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(m.Text, word) })
	})
}

// sees waits for a message in p that holds all the words, and returns the latest.
func (w *world) sees(p *place, words ...string) message {
	w.Helper()
	var found []message
	defer func() {
		if len(found) == 0 {
			w.Logf("the conversation shows: %+v", w.Replies(p))
		}
	}()
	w.until(fmt.Sprintf("a reply shows %q", words), func() bool {
		found = slices.DeleteFunc(w.showing(p, words...), func(m message) bool { return m.Streaming })
		return len(found) > 0
	})
	return found[len(found)-1]
}

// answer waits for the finished answer to the question with this word in it.
func (w *world) answer(p *place, word string) message {
	w.Helper()
	return w.sees(p, "Re "+word, " expert")
}

// ask has Ada ask about a word, and waits for the answer.
func (w *world) ask(p *place, word string, files ...testserver.File) message {
	w.Helper()
	w.Say(p, w.ada, "Tell me about "+word, files...)
	return w.answer(p, word)
}

// settle waits until this process has finished n messages, bookkeeping included.
func (w *world) settle(n int) {
	w.Helper()
	w.until(fmt.Sprint(n, " messages are finished"), func() bool { return strings.Count(w.bot.Log(), "msg=finished") >= n })
}

func (w *world) slash(p *place, user, command string) {
	w.Helper()
	w.until("the command is registered", func() bool { return w.Slash(p, user, command) })
}

// times checks how many of the bot's messages in p hold a text.
func (w *world) times(n int, p *place, text string) {
	w.Helper()
	if found := w.showing(p, text); len(found) != n {
		w.Errorf("%d messages show %q, want %d: %+v", len(found), text, n, w.Replies(p))
	}
}

func (w *world) contains(what, text string, words ...string) {
	w.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.Errorf("%s lacks %q:\n%s", what, word, text)
		}
	}
}

func (w *world) lacks(what, text string, words ...string) {
	w.Helper()
	for _, word := range words {
		holds := strings.Contains(text, word)
		if _, err := strconv.Atoi(word); err == nil { // an id or a timestamp may have a number's digits by chance
			holds = regexp.MustCompile(`(^|\D)` + word + `(\D|$)`).MatchString(text)
		}
		if holds {
			w.Errorf("%s holds %q:\n%.2000q", what, word, text)
		}
	}
}
