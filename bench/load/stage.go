package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

// A stage is one bot with an empty memory, and the servers around it.
type stage struct {
	command []string
	dir     string
	slack   *slacksim.Server
	model   *modelsim.Server
	bot     *botproc.Process
	user    string

	// slow gives the model 400 ms to its first token, and 50 tokens a second.
	slow    atomic.Bool
	asked   atomic.Int64
	waiting sync.Map // question number → *answer
}

type answer struct {
	first atomic.Pointer[time.Time]
	whole chan time.Time
}

var (
	inQuestion = regexp.MustCompile(`topic(\d+)`)
	inAnswer   = regexp.MustCompile(`Answer(\d+)\b`)
	body       = strings.Repeat("is a matter that takes some plain words to explain ", 6)
)

func newStage(command []string) *stage {
	dir, err := os.MkdirTemp("", "switchboard-load")
	check(err)
	s := &stage{command: command, dir: dir}
	s.slack, s.model = slacksim.New(slacksim.OnWrite(s.saw)), modelsim.New(s.script, modelsim.Forget())
	s.user = s.slack.User("Ada")
	// An empty file is an empty SQLite database. It gives the router a choice to make.
	check(os.WriteFile(filepath.Join(dir, "shop.sqlite"), nil, 0o644))
	check(os.WriteFile(filepath.Join(dir, "config.toml"), fmt.Appendf(nil, `%s
[model]
base_url = %q
api_key = "none"
name = "sim"
[memory]
url = "memory.db"
[[databases]]
name = "shop"
url = "shop.sqlite"
description = "Orders"
[limits]
questions_per_user_per_minute = 0
`, s.slack.Config(), s.model.URL), 0o644))
	return s
}

func (s *stage) close() {
	if s.bot != nil {
		s.bot.Stop(os.Kill)
	}
	s.slack.Shutdown()
	s.model.Close()
	check(os.RemoveAll(s.dir))
}

func (s *stage) script(r modelsim.Request) (out modelsim.Response) {
	if s.slow.Load() {
		out.FirstToken, out.PerSecond = 400*time.Millisecond, 50
	}
	switch {
	case r.Routes != nil:
		out.Text = `{"route":"general"}`
	case r.System == "": // old turns are being folded
		out.Text = "They discussed a number of topics."
	default:
		out.Text = fmt.Sprintf("Answer%s %s Done.", inQuestion.FindStringSubmatch(r.LastUser())[1], body)
	}
	return out
}

func (s *stage) saw(m testserver.Message) {
	now, match := time.Now(), inAnswer.FindStringSubmatch(m.Text)
	if match == nil {
		return
	}
	if waiting, ok := s.waiting.Load(match[1]); ok {
		a := waiting.(*answer)
		if a.first.CompareAndSwap(nil, &now); strings.Contains(m.Text, "Done.") {
			s.waiting.Delete(match[1])
			a.whole <- now
		}
	}
}

// start returns the milliseconds until the bot was connected.
func (s *stage) start() float64 {
	for s.slack.Connections() > 0 {
		time.Sleep(time.Millisecond)
	}
	begun := time.Now()
	var err error
	s.bot, err = botproc.Start(botproc.Command(s.dir, s.command[0],
		slices.Concat(s.command[1:], []string{"run", "--config", "config.toml"})...))
	check(err)
	for s.slack.Connections() == 0 {
		select {
		case <-s.bot.Exited:
			check(errors.New(s.bot.Log()))
		case <-time.After(time.Millisecond):
		}
	}
	return milliseconds(time.Since(begun))
}

func (s *stage) stop() {
	time.Sleep(200 * time.Millisecond)
	s.bot.Stop(syscall.SIGTERM)
}

// ask returns the milliseconds until the first word, and until the whole answer.
func (s *stage) ask(p *testserver.Place) (first, whole float64) {
	n, a, begun := fmt.Sprint(s.asked.Add(1)), &answer{whole: make(chan time.Time, 4)}, time.Now()
	s.waiting.Store(n, a)
	s.slack.Say(p, s.user, "Please explain topic"+n)
	select {
	case end := <-a.whole:
		return milliseconds(a.first.Load().Sub(begun)), milliseconds(end.Sub(begun))
	case <-time.After(time.Minute):
		panic("no answer; the bot's log:\n" + s.bot.Log())
	}
}

// usage returns the bot's resident megabytes, and the CPU milliseconds that it has used.
func (s *stage) usage() (resident, cpu float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.bot.PID()))
	check(err)
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	field := func(i int) float64 {
		value, err := strconv.ParseFloat(fields[i], 64)
		check(err)
		return value
	}
	const userTicks, systemTicks, pages = 11, 12, 21
	return field(pages) * float64(os.Getpagesize()) / 1e6, (field(userTicks) + field(systemTicks)) * 10
}

// anonymous returns the resident megabytes that are the bot's alone. The rest are
// pages of its program, which the kernel shares, and takes back when it needs them.
func (s *stage) anonymous() float64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", s.bot.PID()))
	check(err)
	var size, resident, shared float64
	_, err = fmt.Sscan(string(statm), &size, &resident, &shared)
	check(err)
	return (resident - shared) * float64(os.Getpagesize()) / 1e6
}

func (s *stage) storedMegabytes() (size float64) {
	files, err := filepath.Glob(filepath.Join(s.dir, "memory.db*"))
	check(err)
	for _, file := range files {
		info, err := os.Stat(file)
		check(err)
		size += float64(info.Size()) / 1e6
	}
	return size
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(n int, sample func() float64) float64 {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = sample()
	}
	slices.Sort(samples)
	return samples[n/2]
}
