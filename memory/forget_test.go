package memory_test

import (
	"testing"

	"github.com/switchboard/switchboard/memory"
)

func TestASummaryWrittenDuringAnErasureIsNotSaved(t *testing.T) {
	onBoth(t, func(f *fixture) {
		for _, text := range []string{"a", "b", "c", "d"} {
			f.turn(room, text)
		}
		var turns []memory.Turn
		f.ok(f.Export(f.ctx, "", func(t memory.Turn) { turns = append(turns, t) }))
		f.ok(f.Fold(f.ctx, turns[0].ID, []byte("A")))
		f.ok(f.Fold(f.ctx, turns[2].ID, []byte("ABC")))
		f.ok(f.Forget(f.ctx, memory.Erasure{Turns: []int64{turns[1].ID}, Unfold: turns[1:2]}))
		f.ok(f.Fold(f.ctx, turns[3].ID, []byte("ABCD")))
		f.equal("memory", f.recall(room), "Acd")
		f.equal("the last message's turn", string(must(f.TurnOf(f.ctx, turns[3].Number)).Data), "d")
	})
}

func TestAForgottenAskersJobIsOvertakenAndNotDeliveredAgain(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.add(room, "click-ada", 0)
		job := must(f.Next(f.ctx, lane(room)))
		f.add(room, "question", 1)
		f.ok(f.Forget(f.ctx, memory.Erasure{Askers: []string{"ada"}, Signature: "-ada"}))
		f.is("finish", job.Finish(f.ctx, memory.Ending{Outcome: "answered", Turn: []byte("late")}), memory.ErrOvertaken)
		f.add(room, "question", 1)
		f.equal("the next job", must(f.Next(f.ctx, lane(room))), (*memory.Job)(nil))
	})
}

func TestMessagesOfOneInstantKeepTheirOwnTurns(t *testing.T) {
	onBoth(t, func(f *fixture) {
		for _, id := range []string{"first", "second"} {
			f.add(room, id, 0)
			job := must(f.Next(f.ctx, lane(room)))
			f.ok(job.Finish(f.ctx, memory.Ending{Outcome: "answered", Turn: []byte(id)}))
		}
		f.equal("the first's turn", string(must(f.TurnOf(f.ctx, 1)).Data), "first")
		f.equal("the last turn", string(must(f.LastTurn(f.ctx, room, false, "ada")).Data), "second")
	})
}
