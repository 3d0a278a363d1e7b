package command

import (
	"context"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/handler"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/expert/lessons"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/memory"
)

// openLessons lists the learned definitions of the databases that the writer may use here.
func openLessons(ctx context.Context, r *handler.Request) ([]lessons.Lesson, error) {
	all, err := record.Lessons(ctx, r.Store)
	open, _ := r.Policy.Sources(r.Message)
	return slices.DeleteFunc(all, func(l lessons.Lesson) bool { return !slices.Contains(open, l.Database) }), err
}

func listDefinitions(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	all, err := openLessons(ctx, r)
	if len(all) == 0 {
		return say(notice.NoLessons.Text(ctx)), err
	}
	var lines []string
	for _, l := range all {
		line := notice.LessonListed.Text(ctx, l.ID, l.Metric(), l.Database, l.Statement, notice.Day(l.Time.In(r.Zone)))
		lines = append(lines, "- "+markdown.Escape(line))
	}
	return say(strings.Join(lines, "\n") + "\n\n" + notice.HowToUndefine.Text(ctx)), err
}

func undefine(ctx context.Context, r *handler.Request, id string) (handler.Result, error) {
	all, err := openLessons(ctx, r)
	i := slices.IndexFunc(all, func(l lessons.Lesson) bool { return l.ID == id })
	if i < 0 {
		return say(notice.NoSuchLesson.Text(ctx)), err
	}
	l := all[i]
	if !r.Policy.IsAdmin(r.From) && !r.Policy.Among(r.From, r.Policy.Reviewers(l.Database)) {
		return say(notice.OnlyReviewersUndefine.Text(ctx)), nil
	}
	item, err := record.LessonItem(l)
	result := say(notice.LessonWithdrawn.Text(ctx, l.ID, markdown.Escape(l.Statement)))
	result.Remove = []memory.Item{item}
	return result, err
}
