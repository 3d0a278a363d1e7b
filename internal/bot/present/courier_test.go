package present_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/present"
)

const refusal = "Sorry, this chat refused my answer"

var rows = adapters.File{Name: "rows.csv", Data: []byte("1,2,3")}

func TestARejectionIsFinalAndThePersonIsTold(t *testing.T) {
	onSlack := []fault{{Code: "message_limit_exceeded"}, {Code: "app_access_restricted"}, {Code: "token_revoked"},
		{Code: "never_heard_of"}, {Status: 403}}
	onDiscord := []fault{{Code: "200000"}, {Code: "1", Status: 422}, {Status: 405}}
	each(t, onSlack, onDiscord, func(s *scene, f fault) {
		s.draft("The")
		tries := s.fail(f, holding("answer is"))
		s.undeliverable("The answer is 42.")
		s.shows(refusal)
		if n := tries.Load(); n > 6 {
			s.Errorf("%d tries, want at most an edit and a post in each of three forms", n)
		}
	})
}

func TestAnApologyOutlastsWhatPasses(t *testing.T) {
	each(t, []fault{{RetryAfter: 9 * time.Second}, {Status: 502}}, []fault{{Status: 503}}, func(s *scene, f fault) {
		rejection := map[string]fault{"slack": {Code: "app_access_restricted"}, "discord": {Code: "200000"}}[s.sim.Name()]
		var tries atomic.Int32
		s.sim.SetFault(func(request string) fault {
			if strings.Contains(request, "answer is") {
				return rejection
			}
			if n := tries.Add(1); n == 1 || n <= 5 && f.RetryAfter == 0 {
				return f
			}
			return fault{}
		})
		s.undeliverable("The answer is 42.")
		s.shows(refusal)
	})
}

func TestAFailureWithNoReasonIsRetriedBriefly(t *testing.T) {
	each(t, []fault{{Code: "internal_error"}, {Status: 500}}, []fault{{Status: 500}}, func(s *scene, f fault) {
		tries := s.fail(f, holding("answer is"))
		s.undeliverable("The answer is 42.")
		s.shows(refusal)
		if n := tries.Load(); n != 6 {
			s.Errorf("%d tries, want 6", n)
		}
	})
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	each(t, []fault{{Code: "service_unavailable"}, {Status: 502}}, []fault{{Status: 503}}, func(s *scene, f fault) {
		var tries atomic.Int32
		s.fail(f, func(string) bool { return tries.Add(1) <= 6 })
		s.answer("Answer")
		s.shows("Answer")
	})
}

func TestAFormThatFailsWithNoReasonGivesWayToAPlainerOne(t *testing.T) {
	each(t, []fault{{Status: 500}, {Code: "never_heard_of"}}, []fault{{Status: 500}, {Code: "50035"}}, func(s *scene, f fault) {
		rich := map[string]string{"slack": `"type":"markdown"`, "discord": "message_reference"}[s.sim.Name()]
		s.ask(s.sim.Channel())
		tries := s.fail(f, holding(rich))
		s.answer("Answer")
		s.shows("Answer")
		if tries.Load() == 0 {
			s.Error("the rich form was not tried")
		}
	})
}

func TestADraftThatCannotBeEditedIsReplaced(t *testing.T) {
	onSlack := []fault{{Code: "block_mismatch"}, {Code: "edit_window_closed"}, {Code: "internal_error"}, {RetryAfter: time.Minute}}
	onDiscord := []fault{{Code: "30046"}, {Code: "50083"}, {Status: 503}, {RetryAfter: time.Minute}}
	each(t, onSlack, onDiscord, func(s *scene, f fault) {
		filler := strings.Repeat("word ", map[string]int{"slack": 2100, "discord": 350}[s.sim.Name()])
		s.draft("Draft " + filler + "\n\nLater " + filler)
		s.fail(f, isEdit)
		text := "First " + filler + "\n\nSecond " + filler
		posts := s.answer(text)
		s.shows("First", "Second")
		if id := s.sim.Replies(s.room)[1].ID; posts[1].ID != id {
			s.Errorf("the last post's ID = %q, want %q", posts[1].ID, id)
		}

		s.begin(true) // killed before the message was finished
		s.answer(text)
		s.shows("First", "Second")
	})
}

func TestAStreamThatCannotBeStoppedIsReplaced(t *testing.T) {
	each(t, []fault{{RetryAfter: time.Minute}, {Code: "fatal_error"}}, nil, func(s *scene, f fault) {
		s.ask(s.sim.Channel())
		s.draft("The")
		var posts atomic.Int32
		s.sim.SetFault(func(request string) fault {
			if strings.HasPrefix(request, "chat.stopStream") {
				return f
			}
			if posts.Add(1) == 1 { // so that the courier looks, and the keyless stream is all there is to find
				return fault{Status: 500}
			}
			return fault{}
		})
		s.answer("The answer")
		s.shows("The answer")
	})
}

func TestAFileThatFailsIsNamed(t *testing.T) {
	onSlack := []fault{{Code: "internal_error"}, {Code: "storage_limit_reached"}, {Status: 503}, {RetryAfter: time.Hour}}
	each(t, onSlack, []fault{{Status: 500}, {Status: 503}}, func(s *scene, f fault) {
		s.fail(f, func(request string) bool {
			return strings.Contains(request, ".csv") && !strings.Contains(request, "could not")
		})
		files := []adapters.File{{Name: "chart.png", Data: []byte("png")}, rows, {Name: "more.csv", Data: []byte("4")}}
		s.answer("Answer", files...)
		s.shows("Answer", "file chart.png", "I could not attach rows.csv, more.csv")

		s.sim.SetFault(nil)
		s.begin(true)
		s.answer("Answer", files...)
		s.shows("Answer", "file chart.png", "file rows.csv", "file more.csv")
	})
}

func TestAFileThatWasNeverSharedIsNotLookedFor(t *testing.T) {
	t.Parallel()
	s, sim := onSlack(t)
	s.fail(fault{Status: 500}, holding("1,2,3"))
	s.answer("Answer", rows)
	s.shows("Answer", "I could not attach rows.csv")
	if n := sim.Calls("conversations.history"); n > 0 {
		t.Errorf("%d reads, want none", n)
	}
}

// rationed is an adapter that may not look for a post before a certain time.
type rationed struct {
	adapters.Adapter
	until time.Time
}

func (r rationed) Find(ctx context.Context, p adapters.Post) (string, error) {
	if wait := time.Until(r.until); wait > 0 {
		return "", &adapters.Busy{RetryAfter: wait}
	}
	return r.Adapter.Find(ctx, p)
}

func TestAFileThatArrivedIsNotCalledMissing(t *testing.T) {
	each(t, []fault{{Lose: true}}, []fault{{Lose: true}}, func(s *scene, f fault) {
		a, err := s.connect()
		s.must(err)
		s.courier = present.NewCourier(rationed{a, time.Now().Add(10 * time.Second)}, s, nil, false, quiet)
		lost := s.fail(f, holding(map[string]string{"slack": "files.completeUploadExternal", "discord": "1,2,3"}[s.sim.Name()]))
		posts := s.answer("Answer", rows)
		s.shows("Answer", "file rows.csv")
		if lost.Load() != 1 || posts[1].ID == "" {
			s.Errorf("%d uploads, and the file's ID is %q; want one, and its ID", lost.Load(), posts[1].ID)
		}
	})
}

func TestAKillWhileThePlatformFailsIsNotTheQuestionsFault(t *testing.T) {
	each(t, []fault{{Status: 500}}, []fault{{Status: 500}}, func(s *scene, f fault) {
		s.fail(f, holding("1,2,3"))
		if s.answer("Answer", rows); !s.acquitted.Load() {
			s.Error("the wait for the upload counts as a stall")
		}
	})
}

func TestAKillDuringASlowCallIsNotTheQuestionsFault(t *testing.T) {
	each(t, []fault{{}}, []fault{{}}, func(s *scene, f fault) {
		f.After = func() {
			for end := time.Now().Add(10 * time.Second); !s.acquitted.Load() && time.Now().Before(end); {
				time.Sleep(10 * time.Millisecond)
			}
		}
		s.fail(f, holding("Answer"))
		if s.answer("Answer"); !s.acquitted.Load() {
			s.Error("the wait for the post counts as a stall")
		}
	})
}

func TestAnUploadThatHangsEndsTheUploads(t *testing.T) {
	each(t, []fault{{Hang: true}}, []fault{{Hang: true}}, func(s *scene, f fault) {
		tries := s.fail(f, holding("1,2,3"))
		s.answer("Answer", rows, adapters.File{Name: "more.csv", Data: rows.Data})
		s.shows("Answer", "I could not attach rows.csv, more.csv")
		if n := tries.Load(); n != 1 {
			s.Errorf("%d uploads were waited for, want 1", n)
		}
	})
}

func TestADraftThatHangsIsCutOff(t *testing.T) {
	each(t, []fault{{Hang: true}}, []fault{{Hang: true}}, func(s *scene, f fault) {
		s.draft("Begun")
		first := s.sim.Replies(s.room)[0].ID
		hung := s.fail(f, holding("Stale"))
		live := s.courier.Watch(s.Context(), s.target, time.Millisecond)
		live.Show(agents.Progress{Text: "Stale"})
		for hung.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		live.Close()
		posts := s.answer("Answer")
		s.shows("Answer")
		if posts[0].ID == first {
			s.Error("the answer is in a message that the hung edit could still overwrite")
		}
	})
}

func TestRemovingButtonsGoesOnInTheBackground(t *testing.T) {
	each(t, []fault{{Status: 503}}, []fault{{Status: 503}}, func(s *scene, f fault) {
		posts, err := s.deliver(adapters.Reply{Text: "Approve?", Buttons: []adapters.Button{{Label: "Yes", Value: "y"}}})
		s.must(err)
		s.fail(f, isEdit)
		posts[0].Buttons = nil
		ctx, cancel := context.WithCancel(s.Context())
		s.courier.Amend(ctx, posts[0])
		cancel()
		s.sim.SetFault(nil)
		for end := time.Now().Add(time.Minute); len(s.sim.Replies(s.room)[0].Buttons) > 0; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(end) {
				s.Fatal("the buttons stayed")
			}
		}
	})
}

func TestAnAcknowledgementIsNotWaitedFor(t *testing.T) {
	each(t, []fault{{Status: 503}, {RetryAfter: time.Hour}}, []fault{{Status: 503}}, func(s *scene, f fault) {
		s.target.To.Kind = adapters.Click
		s.fail(f, holding(""))
		s.undeliverable("Thanks")
	})
}

func TestAnAnswerIsPostedWhenItCannotBeLookedFor(t *testing.T) {
	t.Parallel()
	s, sim := onSlack(t)
	sim.Refuse("conversations.history", "internal_error")
	s.begin(true)
	s.answer("Answer")
	s.shows("Answer")
}

func TestARestartLooksOnlyForWhatMayExist(t *testing.T) {
	t.Parallel()
	s, sim := onSlack(t)
	s.draft("Draft")
	s.begin(true)
	s.answer("Answer", rows)
	if n := sim.Calls("conversations.history"); n != 0 {
		t.Errorf("%d searches, want none", n)
	}
	s.begin(true) // the file was recorded as begun, and its id was not
	s.answer("Answer", rows)
	s.shows("Answer", "file rows.csv")
}

func TestTheFirstReleasesReceiptIsTakenUp(t *testing.T) {
	t.Parallel()
	s, _ := onSlack(t)
	posts := s.answer("Draft", rows)
	s.receipt = fmt.Appendf(nil, `{%q:%q}`, posts[0].Key, posts[0].ID)
	s.begin(true)
	s.answer("Answer", rows)
	s.shows("Answer", "file rows.csv")
}
