package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/present"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/router"
)

// question answers a message that is no command.
func (t *turn) question(ctx context.Context) error {
	if t.Text == "" && len(t.Attachments) == 0 {
		return t.tell(ctx, Handled, "I could not see a question there. Mention me by name, not by role, followed by your question, or say `help`.")
	}
	if refusal, err := t.overLimit(ctx); err != nil {
		return err
	} else if refusal != "" {
		return t.tell(ctx, Refused, refusal)
	}
	t.end.Counted = true
	place, err := t.recall(ctx, t.Message)
	if err != nil {
		return err
	}
	if p := place.askedBack(t.Message); p != nil && t.Schedule == "" {
		if len(t.Attachments) == 0 && t.Router.Answers(ctx, p.Asked.Text, p.Text, t.Text) {
			return t.resume(ctx, place, p, agents.Response{Text: t.Text}, "Answered")
		}
		t.closePause(ctx, p, "Dropped for a new question")
	}
	return t.run(ctx, place, t.job.Number, func(ctx context.Context, watch func(any)) (router.Result, error) {
		q, err := t.prepare(ctx, place)
		if err != nil {
			return router.Result{}, err
		}
		ctx, log := agents.WithScope(ctx, place.scope), t.job.Log(t.job.Number)
		if t.job.Attempt > 1 {
			if result, err := t.Router.Resume(ctx, log, "", agents.Response{}, watch); !errors.Is(err, graph.ErrUnknownThread) {
				return result, err
			}
		}
		return t.Router.Ask(ctx, log, q, watch)
	})
}

// prepare gathers who asks, the files that came along and the talk around the question.
func (t *turn) prepare(ctx context.Context, place *place) (q agents.Question, err error) {
	from := t.profile(ctx, place.asked)
	q = agents.Question{Text: t.Text, Speaker: cmp.Or(from.Name, from.ID), Time: t.Time, Zone: cmp.Or(from.TimeZone, t.zone.String())}
	q.Original, q.Private = t.Original, t.Private
	if t.Late > 0 {
		place.notes = append(place.notes, fmt.Sprintf("The bot was down, so this stands for %d due times.", t.Late+1))
	}
	if err := t.keepUploads(ctx, place, &q); err != nil {
		return q, err
	}
	lines, err := t.surroundings(ctx, place)
	q.Context = strings.TrimSpace(transcript(lines[max(0, len(lines)-50):], t.zone) + q.Context)
	return q, err
}

// surroundings reads the message that the question replies to or, while the
// bot remembers nothing of a thread, the thread since its last reset.
func (t *turn) surroundings(ctx context.Context, place *place) (_ []adapters.Line, err error) {
	m, since := t.Message, time.Time{}
	reader, ok := t.adapter.(adapters.Reader)
	inThread := m.Parent != "" || m.Conversation.Thread != "" && m.ReplyTo != ""
	switch {
	case !ok || m.Kind != "" || m.ID == "":
		return nil, nil
	case inThread && len(place.scope.History) == 0:
		if since, err = t.job.ErasedAt(ctx); err != nil {
			return nil, err
		}
	case m.ReplyTo == "" || m.Conversation.Thread != "":
		return nil, nil
	default:
		m.Parent = "" // which leaves the thread unread
	}
	lines, err := reader.Context(ctx, m)
	if err != nil {
		place.notes = append(place.notes, "I could not read the earlier messages: "+err.Error())
	}
	return slices.DeleteFunc(lines, func(line adapters.Line) bool { return !since.IsZero() && !line.Time.After(since) }), nil
}

func (t *turn) profile(ctx context.Context, m adapters.Message) adapters.User {
	if namer, ok := t.adapter.(adapters.Namer); ok {
		return namer.Profile(ctx, m.From)
	}
	return m.From
}

// run shows the progress of a new or resumed run, and delivers where it ends.
func (t *turn) run(ctx context.Context, place *place, run int64, work func(context.Context, func(any)) (router.Result, error)) error {
	result, err := t.watch(ctx, len(place.scope.Reviewers) > 0, work)
	if err != nil {
		return err
	}
	t.report.Trace.Route = result.Route
	switch {
	case result.Pause != nil:
		return t.openPause(ctx, place, run, result)
	case result.Rejected:
		return t.tell(ctx, Rejected, "Sorry, a reviewer did not approve my answer, so I have none to give you on this.")
	case result.Route == "":
		return t.tell(ctx, Refused, result.Answer.Text)
	}
	answer := result.Answer
	answer.Notes = slices.Concat(place.notes, place.unseenImages(result), answer.Notes)
	reply := present.Render(answer)
	reply.Footer, reply.Buttons = result.Route+" expert", t.invitesVotes(place, result)
	if t.Schedule != "" {
		reply.Footer += " · schedule " + t.Schedule + ": " + result.Question.Text
	}
	if _, err := t.courier.Deliver(ctx, t.target, reply); err != nil {
		return err
	}
	t.report.Outcome, t.report.Answer = Answered, answer
	turn := history.NewTurn(result.Question, result.Route, answer)
	if answer.Private || place.scope.Private { // any open source may be in it, if only by way of an earlier turn
		turn.Behind, _ = t.policy.Sources(place.asked)
	}
	return t.remember(place, turn)
}

// watch runs work until it ends, is stopped or has taken too long.
func (t *turn) watch(ctx context.Context, unseen bool, work func(context.Context, func(any)) (router.Result, error)) (router.Result, error) {
	if t.job.Stopped != "" {
		return router.Result{}, t.job.Stopped
	}
	live := t.courier.Watch(ctx, t.target, t.Pace)
	defer live.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t.running.Store(t.job.Number, stop)
	defer t.running.Delete(t.job.Number)
	ctx, cancel := context.WithTimeoutCause(ctx, t.Settings.Limits.RunTimeout.Duration, errTimeout)
	defer cancel()

	result, err := work(ctx, func(event any) {
		t.recorder.Note(event)
		if p, ok := event.(agents.Progress); ok && !unseen {
			live.Show(p)
		}
	})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return result, err
}

// remember adds the turn to the conversation and, once the reply has gone,
// folds old turns into the summary without holding up the next question.
func (t *turn) remember(place *place, turn history.Turn) (err error) {
	m := place.scope.ModelOr(t.Models[t.Settings.Model.Name])
	budget := min(t.Settings.Memory.HistoryTokens, m.Info().ContextTokens/3)
	if history.Tokens(place.scope.History...)+history.Tokens(turn.Turn) > budget {
		t.then = func() {
			if _, busy := t.folding.LoadOrStore(t.job.Key, struct{}{}); busy {
				return
			}
			t.background.Go(func() {
				defer t.folding.Delete(t.job.Key)
				ctx, recorder := trace.Begin(trace.WithID(t.alive, t.job.Number))
				err := panics.Catch(func() error { return history.Fold(ctx, t.Store, t.job.Key, m, budget) })
				if err = errors.Join(err, t.job.Charge(ctx, recorder.Trace().Usage().Tokens())); err != nil && ctx.Err() == nil {
					t.Logger.WarnContext(ctx, "could not summarise old turns; the next turn tries again", "error", err)
				}
			})
		}
	}
	t.end.Turn, err = json.Marshal(turn)
	return err
}
