package memory_test

import (
	"testing"
	"time"

	"github.com/switchboard/switchboard/memory"
)

func TestUsageCountsTowardsTheParentAndTheTotal(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.turn(room, "in the channel")
		f.ok(f.Add(f.ctx, memory.Message{Key: elsewhere, Parent: room.Channel, ID: "m", Lane: "own", Asker: "olu", Sent: epoch}))
		f.ok(must(f.Next(f.ctx, "own")).Finish(f.ctx, memory.Ending{Outcome: "answered", Counted: true, Tokens: 5}))

		both, first := memory.Usage{Questions: 2, Tokens: 15}, memory.Usage{Questions: 1, Tokens: 10}
		for since, want := range map[time.Time]memory.Usage{epoch: both, epoch.Add(time.Second): first} {
			_, inChannel, err := f.Usage(f.ctx, "ada", room.Channel, since)
			f.ok(err)
			f.equal("the channel's", inChannel, want)
			f.equal("everyone's", must(f.TotalUsage(f.ctx, since)), want)
		}
	})
}
