package command

import (
	"context"

	"github.com/switchboard/switchboard/internal/bot/handler"
)

func listSchedules(ctx context.Context, r *handler.Request, _ string) (handler.Result, error) {
	text, err := r.Schedules(r.Message).List(ctx)
	return say(text), err
}

func unschedule(ctx context.Context, r *handler.Request, id string) (handler.Result, error) {
	text, items, err := r.Schedules(r.Message).Removal(ctx, id)
	result := say(text)
	result.Discard = items
	return result, err
}
