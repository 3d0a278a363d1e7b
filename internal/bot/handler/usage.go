package handler

import (
	"cmp"
	"context"

	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

// UsageToday returns what the asker has used since midnight, and what the channel has with all its threads.
func (r *Request) UsageToday(ctx context.Context) (byAsker, inChannel memory.Usage, err error) {
	return r.Store.Usage(ctx, r.Job.Asker, cmp.Or(record.ParentOf(r.Message), r.Job.Key.Channel), r.Midnight())
}
