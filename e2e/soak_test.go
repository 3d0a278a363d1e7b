package e2e_test

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/botproc"
	"github.com/switchboard/switchboard/internal/testserver/dbtest"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

var (
	soakQuestions = flag.Int("soak.questions", 120, "questions in each soak")
	soakKills     = flag.Int("soak.kills", 4, "kills in each soak")
	soakSeed      = flag.Uint64("soak.seed", 1, "seed of the soak's faults")
	soakSpeed     = flag.Int("soak.speed", 10, "how many times shorter the minute of Slack's rate limits is")
	soakRestart   = flag.String("soak.restart", "", "shell command that restarts PostgreSQL; without it, its connections are cut")
)

const soakConversations = 40

// A soak asks questions on both platforms while everything goes wrong.
type soak struct {
	*world
	slack     *slacksim.Server
	platforms []testserver.Platform
	talks     []*talk
	asked     int
	bots      []*botproc.Process

	mu    sync.Mutex
	dice  *rand.Rand
	calm  bool
	hold  chan struct{}
	wrong int // turns seen in another conversation
}

// A talk is one conversation. Question n is asked in talk n % soakConversations.
type talk struct {
	testserver.Platform
	place *place
	user  string
}

func newSoak(t *testing.T) *soak {
	s := &soak{world: &world{T: t, dir: t.TempDir(), memory: "memory.db", brain: &brain{}}}
	s.dice = rand.New(rand.NewPCG(*soakSeed, 0))
	s.slack = slacksim.New(slacksim.RateLimits(), slacksim.Speed(*soakSpeed))
	discord := discordsim.New(discordsim.RateLimits())
	s.server, s.platforms = modelsim.New(s.script, modelsim.Forget()), []testserver.Platform{s.slack, discord}
	t.Cleanup(func() { s.slack.Shutdown(); discord.Shutdown(); s.server.Close() })
	s.shop("")
	s.configure("%s%s[http]\nlisten = '127.0.0.1:0'", s.slack.Config(), discord.Config())
	s.configure("[limits]\nquestions_per_user_per_minute = 0\nqueue_per_conversation = 0\nqueue = 0")
	for i := range soakConversations {
		p := s.platforms[i%2]
		talk := &talk{p, p.Channel(), p.User(fmt.Sprint("user", i))}
		if i%8 < 2 {
			talk.place = p.DM(talk.user)
		}
		s.talks = append(s.talks, talk)
	}
	s.slack.SetFault(s.faults(slackRejections))
	discord.SetFault(s.faults(discordRejections))
	return s
}

// roll returns a number below 100, or 100 when there are to be no faults.
func (s *soak) roll() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calm {
		return 100
	}
	return s.dice.IntN(100)
}

func (s *soak) set(calm bool, hold chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calm, s.hold = calm, hold
}

var soakWord = regexp.MustCompile(`(?:about|Re) q(\d+)\b`)

func numbers(text string) (found []int) {
	for _, m := range soakWord.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(m[1])
		found = append(found, n)
	}
	return found
}

func (s *soak) script(r modelsim.Request) (out modelsim.Response) {
	n, _ := strconv.Atoi(strings.TrimPrefix(subject(r), "q"))
	roll := s.roll()
	s.mu.Lock()
	for _, other := range numbers(r.Body) {
		if other%soakConversations != n%soakConversations {
			s.wrong++
			s.Logf("question %d is in a request about %d: %s", other, n, r.Body)
		}
	}
	out.Hold = s.hold
	s.mu.Unlock()
	switch sql := n%3 == 0; {
	case roll == 0:
		return modelsim.Response{RetryAfter: time.Second}
	case roll == 1:
		return modelsim.Response{Status: 503}
	case r.Routes != nil:
		return modelsim.Response{Text: fmt.Sprintf(`{"route":%q}`, map[bool]string{true: "sql", false: "general"}[sql])}
	case r.Tools == nil:
		return modelsim.Response{Text: "They talked."}
	case sql && len(r.ToolResults()) == 0:
		return modelsim.Response{Calls: calling("", soakQuery(n)).calls}
	}
	out.Text, out.Cut = fmt.Sprintf("Re q%d there is much to say, and all of it is said here. Done.", n), roll == 2
	if roll < 50 {
		out.FirstToken, out.PerSecond = time.Duration(roll)*5*time.Millisecond, 50
	}
	return out
}

// round asks once in each conversation, without waiting for earlier answers.
// It first waits until Slack has been told that the last round is stored: Slack
// redelivers late, and the bot can only keep the order in which questions reach it.
func (s *soak) round(meanwhile func()) {
	s.until("Slack's events are acknowledged", func() bool { return s.slack.Pending() == 0 })
	var asking sync.WaitGroup
	first := s.asked
	s.asked += len(s.talks)
	asking.Go(func() {
		for i, talk := range s.talks {
			talk.Say(talk.place, talk.user, fmt.Sprintf("Tell me about q%d", first+i))
			time.Sleep(5 * time.Millisecond)
		}
	})
	meanwhile()
	asking.Wait()
}

type tally struct{ lost, doubled, outOfOrder, wrongPlace, stray, files int }

func (s *soak) tally() (t tally) {
	whole := map[int]bool{}
	seen := map[int]int{}
	owed := map[int]int{} // files, by talk
	for i, talk := range s.talks {
		last := i - soakConversations
		for _, m := range talk.Replies(talk.place) {
			found := numbers(m.Text)
			switch {
			case len(m.Files) > 0 || strings.Contains(m.Text, "could not attach result.csv"):
				owed[i]--
			case strings.Contains(m.Text, "refused my answer") && fateOf(last+soakConversations) == postRefused:
				last += soakConversations
				whole[last] = true
			case len(found) == 0:
				t.stray++
			}
			for _, n := range found {
				if seen[n]++; seen[n] > 1 {
					t.doubled++
				}
				if n%soakConversations != i {
					t.wrongPlace++
				}
				if n < last {
					t.outOfOrder++
				}
				last, whole[n] = n, whole[n] || !m.Streaming && strings.Contains(m.Text, "Done.") && strings.Contains(m.Text, " expert")
			}
		}
	}
	for n := range s.asked {
		if !whole[n] {
			t.lost++
		}
		if hasFile(n) {
			owed[n%soakConversations]++
		}
	}
	for _, n := range owed {
		t.files += max(n, -n)
	}
	return t
}

// drain waits for as long as answers keep coming, and then for their files and the removal of their drafts.
func (s *soak) drain() {
	pause := time.Duration(max(100, s.asked/5)) * time.Millisecond // a tally reads every message
	for left, since := s.asked, time.Now(); time.Since(since) < patience; time.Sleep(pause) {
		now := s.tally()
		if now == (tally{}) {
			return
		}
		if now.lost < left {
			left, since = now.lost, time.Now()
		}
	}
}

func (s *soak) launch(i int) {
	s.bots[i] = s.spawn()
	s.until("the bot connects", func() bool { return strings.Count(s.bots[i].Log(), "up=true") >= 2 })
}

// run spreads the kills over the rounds, and calls midway once.
func (s *soak) run(processes int, midway func()) {
	s.bots = make([]*botproc.Process, processes)
	for i := range s.bots {
		s.launch(i)
	}
	rounds, kills := (*soakQuestions+soakConversations-1)/soakConversations, 0
	for r := range rounds {
		s.round(func() {
			if r == rounds/2 {
				midway()
			}
			if r%3 == 1 {
				s.platforms[r%2].Drop()
			}
			for ; kills < *soakKills*(r+1)/rounds; kills++ {
				time.Sleep(time.Duration(s.roll()) * 12 * time.Millisecond)
				s.bots[kills%processes].Stop(os.Kill)
				s.launch(kills % processes)
			}
		})
	}
	s.drain()
	s.check(fmt.Sprintf("%d kills of %d process(es)", kills, processes))
}

func (s *soak) check(after string) {
	t := s.tally()
	s.mu.Lock()
	t.wrongPlace += s.wrong
	s.mu.Unlock()
	s.Logf("%d questions, after %s: %+v", s.asked, after, t)
	if t != (tally{}) {
		for _, talk := range s.talks {
			for _, m := range talk.Replies(talk.place) {
				s.Logf("%s %s: %.70q", talk.Name(), m.Channel, m.Text)
			}
		}
		s.FailNow()
	}
}

func (w *world) address(bot *botproc.Process) string {
	return "http://" + regexp.MustCompile(`msg=listening address=(\S+)`).FindStringSubmatch(bot.Log())[1]
}

func (w *world) get(bot *botproc.Process, path string) (status int, body string) {
	response, err := http.Get(w.address(bot) + path)
	w.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	w.must(err)
	return response.StatusCode, string(data)
}

func (s *soak) gauge(name string) float64 {
	_, metrics := s.get(s.bots[0], "/metrics")
	return s.gaugeIn(metrics, name)
}

// liveHeap is in MB. The collector's goal is that much and its percentage more, which follows the load.
func (s *soak) liveHeap() float64 {
	_, metrics := s.get(s.bots[0], "/metrics")
	return s.gaugeIn(metrics, "go_memstats_next_gc_bytes") / (1 + s.gaugeIn(metrics, "go_gc_gogc_percent")/100) / 1e6
}

func (s *soak) gaugeIn(metrics, name string) float64 {
	value, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(metrics)[1], 64)
	s.must(err)
	return value
}

func TestSoak(t *testing.T) {
	s := newSoak(t)
	s.run(1, func() {})

	// One process now lives through two equal batches, and must be no larger after the second.
	s.set(true, nil)
	var goroutines, heap [2]float64
	for batch := range 2 {
		for range max(2, min(*soakQuestions/2, 1000)/soakConversations) {
			s.round(func() {})
		}
		s.drain()
		s.until("the queue is empty", func() bool { return s.gauge("switchboard_queue_depth") == 0 })
		goroutines[batch], heap[batch] = s.gauge("go_goroutines"), s.liveHeap()
	}
	s.check("two calm batches")
	t.Logf("goroutines %v, live heap in MB %.1f", goroutines, heap)
	// Each idle connection keeps two goroutines, and a busier moment may have opened more.
	if goroutines[1] > goroutines[0]+2*soakConversations*2 || heap[1] > 2*heap[0]+8 {
		t.Error("the process grows")
	}
}

func TestSoakReplicas(t *testing.T) {
	database := dbtest.EmptyPostgres(t)
	s := newSoak(t)
	s.memory = database
	s.run(3, func() {
		s.bots[1].Signal(syscall.SIGSTOP)
		time.Sleep(10 * time.Second) // long enough for the others to take over
		s.bots[1].Signal(syscall.SIGCONT)
		if *soakRestart == "" {
			dbtest.Exec(t, database, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
		} else if out, err := exec.Command("sh", "-c", *soakRestart).CombinedOutput(); err != nil {
			t.Fatalf("restart the database: %v\n%s", err, out)
		}
	})

	// A replica goes, and stays away, with its share of 40 answers half written.
	for i, signal := range []os.Signal{syscall.SIGSTOP, os.Kill} {
		hold := make(chan struct{})
		s.set(true, hold)
		s.round(func() {})
		s.until("every answer has begun", func() bool { return s.slack.Pending() == 0 && s.gauge("switchboard_queue_depth") == soakConversations })
		time.Sleep(time.Second)
		start := time.Now()
		s.bots[i+1].Signal(signal)
		close(hold)
		s.drain()
		t.Logf("a replica's conversations were all answered %.1f s after it was sent: %v", time.Since(start).Seconds(), signal)
		s.bots[i+1].Signal(syscall.SIGCONT)
		time.Sleep(3 * time.Second) // for whatever a thawed replica might still post
		s.check(signal.String())
	}
}
