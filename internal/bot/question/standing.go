package question

import (
	"context"
	"strconv"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/internal/bot/standing"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// A desk is where a question's run finds, and leaves, what outlasts its conversation: schedules and learned definitions.
type desk asking

// withDesk returns a context that carries the desk. Nothing is read until it is needed.
func (a *asking) withDesk(ctx context.Context) context.Context {
	if len(a.request.Config.Databases) == 0 {
		return ctx
	}
	ctx = lessons.With(ctx, (*desk)(a))
	if a.carried.Scheduled { // a schedule must not be able to breed
		return ctx
	}
	return standing.With(ctx, (*desk)(a))
}

// answers reports whether the request's message is the reply that a question back waits for.
func answers(ctx context.Context, r *handler.Request, p *record.Pause) bool {
	if spoken := notice.WithLanguage(ctx, p.Speaks()); standing.Confirms(spoken, p.Pause) {
		return standing.IsReply(spoken, r.Text)
	}
	return r.Router.Answers(ctx, p.Asked.Text, p.Text, r.Text)
}

func (d *desk) Book() schedule.Book { return d.request.Schedules(d.carried.Asked) }

func (d *desk) Lessons(ctx context.Context) ([]lessons.Lesson, error) {
	return record.Lessons(ctx, d.request.Store)
}

func (d *desk) Blank() lessons.Lesson {
	return lessons.Lesson{ID: strconv.FormatInt(d.request.Job.Number, 10), Asker: d.carried.Asked.From.ID}
}

func (d *desk) Learn(ctx context.Context, l lessons.Lesson) error {
	item, err := record.LessonItem(l)
	if err != nil {
		return err
	}
	return d.request.Job.Put(ctx, item)
}
