package present_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/adapters/discord"
	"github.com/switchboard/switchboard/adapters/slack"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/discordsim"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

type fault = testserver.Fault

var quiet = slog.New(slog.DiscardHandler)

// A scene is one question in a DM on a simulated platform, and the courier that answers it.
type scene struct {
	*testing.T
	sim     testserver.Platform
	connect func() (adapters.Adapter, error)
	room    *testserver.Place
	target  present.Target
	courier *present.Courier
	receipt []byte
	// acquitted says that a kill would not have counted against the question.
	acquitted atomic.Bool
}

func (s *scene) Record(_ context.Context, receipt []byte) error {
	s.receipt = receipt
	return nil
}

func (s *scene) Acquit(context.Context) error {
	s.acquitted.Store(true)
	return nil
}

func (s *scene) Held() bool { return true }

func newScene(t *testing.T, sim testserver.Platform, connect func() (adapters.Adapter, error)) *scene {
	s := &scene{T: t, sim: sim, connect: connect}
	s.ask(sim.DM(sim.User("Ada")))
	return s
}

func (s *scene) ask(in *testserver.Place) {
	asker := s.sim.User("Bo")
	id := s.sim.Say(in, asker, "question")
	s.room, s.receipt = in, nil
	s.target = present.Target{Name: id, To: adapters.Message{ID: id, Time: time.Now(), From: adapters.User{ID: asker},
		Conversation: adapters.Conversation{Workspace: slacksim.Team, Channel: in.Channel, Thread: in.Thread}}}
	s.begin(false)
}

// begin stands for a new process.
func (s *scene) begin(resumed bool) {
	a, err := s.connect()
	s.must(err)
	s.courier = present.NewCourier(a, s, s.receipt, resumed, quiet)
}

func onSlack(t *testing.T) (*scene, *slacksim.Server) {
	sim := slacksim.New()
	t.Cleanup(sim.Shutdown)
	return newScene(t, sim, func() (adapters.Adapter, error) {
		return slack.New(slack.Config{BotToken: slacksim.BotToken, AppToken: slacksim.AppToken,
			APIURL: sim.APIURL(), Logger: quiet})
	}), sim
}

func onDiscord(t *testing.T) (*scene, *discordsim.Server) {
	sim := discordsim.New()
	t.Cleanup(sim.Shutdown)
	return newScene(t, sim, func() (adapters.Adapter, error) {
		return discord.New(discord.Config{Token: discordsim.Token, APIURL: sim.APIURL(), Logger: quiet})
	}), sim
}

// each runs a test for every fault of each platform. They mostly wait, so all run at once.
func each(t *testing.T, onSlacks, onDiscords []fault, test func(*scene, fault)) {
	t.Parallel()
	var running sync.WaitGroup
	defer running.Wait()
	for _, f := range onSlacks {
		running.Go(func() { t.Run("slack/"+describe(f), func(t *testing.T) { s, _ := onSlack(t); test(s, f) }) })
	}
	for _, f := range onDiscords {
		running.Go(func() { t.Run("discord/"+describe(f), func(t *testing.T) { s, _ := onDiscord(t); test(s, f) }) })
	}
}

func describe(f fault) string {
	return fmt.Sprintf("code=%s,status=%d,wait=%v,hang=%t", f.Code, f.Status, f.RetryAfter, f.Hang)
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// fail gives the writes that match a fault, and counts them.
func (s *scene) fail(f fault, match func(request string) bool) *atomic.Int32 {
	count := new(atomic.Int32)
	s.sim.SetFault(func(request string) fault {
		if !match(request) {
			return fault{}
		}
		count.Add(1)
		return f
	})
	return count
}

func holding(text string) func(string) bool {
	return func(request string) bool { return strings.Contains(request, text) }
}

func isEdit(request string) bool {
	return strings.HasPrefix(request, "chat.update") || strings.HasPrefix(request, "PATCH")
}

func (s *scene) draft(text string) {
	s.Helper()
	s.must(s.courier.Draft(s.Context(), s.target, adapters.Reply{Text: text}))
}

// deliver fails with a timeout if the courier is still waiting when anyone would have given up.
func (s *scene) deliver(r adapters.Reply) ([]adapters.Post, error) {
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	return s.courier.Deliver(ctx, s.target, r)
}

func (s *scene) answer(text string, files ...adapters.File) []adapters.Post {
	s.Helper()
	posts, err := s.deliver(adapters.Reply{Text: text, Files: files})
	s.must(err)
	return posts
}

func (s *scene) undeliverable(text string) {
	s.Helper()
	if _, err := s.deliver(adapters.Reply{Text: text}); !errors.Is(err, adapters.ErrUndeliverable) {
		s.Fatalf("error = %v, want ErrUndeliverable", err)
	}
}

// shows checks how each of the bot's messages begins.
func (s *scene) shows(want ...string) {
	s.Helper()
	var got []string
	for _, m := range s.sim.Replies(s.room) {
		if len(m.Files) > 0 {
			m.Text = "file " + m.Files[0].Name
		}
		got = append(got, m.Text)
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		s.Fatalf("shown %.60q, want %q", got, want)
	}
}
