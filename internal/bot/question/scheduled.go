package question

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/bot/standing"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/router"
)

// AskScheduled answers a schedule's question, or runs its pin, with the rights that its creator has now.
func AskScheduled(ctx context.Context, r *handler.Request) (handler.Result, error) {
	pin, exists, err := schedule.PinOf(ctx, r.Store, r.Schedule)
	if err != nil || !exists { // it was removed while this waited
		return handler.Result{Outcome: record.Handled}, err
	}
	if roster, ok := r.Platform.(adapters.Roster); ok {
		creator, present, err := roster.Member(ctx, r.Message)
		if err != nil {
			return handler.Result{}, fmt.Errorf("look up the schedule's creator: %w", err)
		}
		if !present {
			return endSchedules(ctx, r, notice.CreatorLeft)
		}
		asCreator := *r
		asCreator.From = creator
		r = &asCreator
	}
	switch {
	case r.Policy.Refusal(r.Message) != "", r.Policy.ScheduleRefusal(r.Message) != "":
		return endSchedules(ctx, r, notice.CreatorDenied)
	case pin != nil:
		return runPin(ctx, r, pin)
	}
	return Ask(ctx, r)
}

// endSchedules removes all that the creator has in the channel, so that one notice stands for them.
func endSchedules(ctx context.Context, r *handler.Request, why notice.ID) (handler.Result, error) {
	ids, items, err := r.Schedules(r.Message).Ending(ctx)
	return handler.Result{Remove: items}.Saying(record.Refused, why.Text(ctx, strings.Join(ids, ", "))), err
}

// runPin posts a pinned report, or what is new about an alert. An alert's state
// changes with the end of the message, so a kill neither loses a post nor doubles it.
func runPin(ctx context.Context, r *handler.Request, pin *schedule.Pin) (handler.Result, error) {
	report, err := reportOf(ctx, r, pin)
	if err != nil || report.Answer == nil {
		return handler.Result{Outcome: record.Handled, Route: standing.Name}, err
	}
	c, err := recall(ctx, r, r.Message)
	if err != nil {
		return handler.Result{}, err
	}
	a := &asking{request: r, conversation: c, carried: record.Question{Asked: r.Message, Scheduled: true, Schedule: r.Schedule}}
	if r.Late > 0 {
		a.note(notice.ScheduleWasLate.Text(ctx, r.Late+1))
	}
	q := agents.Question{Text: r.Text, Speaker: r.Writer(ctx).Name, Time: r.Time, Zone: r.From.TimeZone}
	result, err := a.answer(ctx, router.Result{Question: q, Route: standing.Name, Answer: *report.Answer})
	if err != nil {
		return result, err
	}
	if result.Route = standing.Name; result.Turn.FoldWith != nil { // making room for it would take a model
		result.Turn = nil
	}
	if report.Failed {
		result.Outcome, result.Posts = record.Failed, append(result.Posts, tellOwner(ctx, r)...)
	}
	if pin.Condition == nil {
		return result, nil
	}
	state, err := r.Schedules(r.Message).StateItem(r.Schedule, report.State)
	result.Put = append(result.Put, state)
	return result, err
}

// reportOf runs a pin. What is to be posted is saved first: if a later attempt
// found the data changed back, the state would never learn of the post.
func reportOf(ctx context.Context, r *handler.Request, pin *schedule.Pin) (report standing.Report, err error) {
	log := r.Job.Log(r.Job.Number)
	if r.Job.Attempt > 1 {
		saved, err := log.Load(ctx, "")
		if err != nil {
			return report, err
		}
		if len(saved) > 0 {
			err = json.Unmarshal(saved[0].Data, &report)
			return report, err
		}
	}
	due := standing.Due{Pin: pin, ID: r.Schedule, Title: r.Text, Owner: r.Writer(ctx).Name, Time: r.Time,
		Databases: r.Databases, Font: r.Config.Bot.Font}
	if due.State, err = schedule.State(ctx, r.Store, r.Schedule); err != nil {
		return report, err
	}
	_, closed := r.Policy.Sources(r.Message)
	channel := r.Policy.Channel(r.Message)
	report = due.Run(agents.WithScope(ctx, agents.Scope{Closed: closed, Experts: channel.Experts, Reviewers: channel.Reviewers}))
	if report.Answer == nil || ctx.Err() != nil {
		return report, ctx.Err()
	}
	data, err := json.Marshal(report)
	if err != nil {
		return report, err
	}
	return report, log.Append(ctx, "", graph.Record{Seq: 1, Data: data})
}

// tellOwner points the creator to a failure, since the bot's posts in a channel notify nobody.
func tellOwner(ctx context.Context, r *handler.Request) []handler.Post {
	guide, ok := r.Platform.(chat.Guide)
	if !ok || r.Direct || !r.Config.Access.DirectMessages {
		return nil
	}
	dm, err := guide.Direct(ctx, r.Message, r.From.ID)
	if err != nil {
		return nil // the channel has been told
	}
	text := notice.OwnerTold.Text(ctx, r.Schedule, markdown.Escape(guide.ChannelName(ctx, r.Message)))
	return []handler.Post{{Reply: adapters.Reply{Text: text}, Name: "owner", To: dm, Optional: true}}
}
