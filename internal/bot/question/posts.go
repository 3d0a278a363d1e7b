package question

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/history"
	"github.com/switchboard/switchboard/internal/bot/record"
)

// The bot knows its own posts from its memory, and never from their text in the
// chat. So a reset, the retention period and the asker's rights apply to them.

// indexOf finds the turn that a message, known by any of these ids, asked or answered, or returns -1.
func indexOf(turns []history.Turn, ids ...string) int {
	return slices.IndexFunc(turns, func(t history.Turn) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return id != "" && slices.Contains(t.Messages, id) })
	})
}

// remembers reports whether a message is part of one of this conversation's turns.
func (a *asking) remembers(id string) bool { return indexOf(a.memory.Stored, id) >= 0 }

// bringBack makes the turn that a message is part of the latest, as that is what a follow-up refers to.
func (a *asking) bringBack(id string) bool {
	i := indexOf(a.memory.Stored, id)
	if i < 0 {
		return false
	}
	turns := a.memory.Turns
	a.scope.History = slices.Concat(turns[:i], turns[i+1:], turns[i:i+1])
	a.memory.Turns, a.memory.LastUsed, a.carried.Under = a.scope.History, a.memory.Stored[i].Used, id
	return true
}

// adopt puts the turn that a thread hangs from before the thread's own. It stays
// in the channel's memory, and is looked up again for each question.
func (a *asking) adopt(ctx context.Context, ids ...string) (bool, error) {
	asked := a.carried.Asked
	channel := record.ChannelOf(asked)
	if channel == asked.Conversation {
		return false, nil
	}
	turn, err := a.turnIn(ctx, channel, ids...)
	if turn == nil {
		return false, err
	}
	if len(a.memory.Turns) == 0 {
		a.memory.LastUsed = turn.Used
	}
	a.scope.History = slices.Concat([]agents.Turn{turn.Turn}, a.scope.History)
	a.memory.Turns, a.carried.Under = a.scope.History, turn.Messages[0]
	a.drawOn(turn)
	return true, nil
}

// drawOn makes the answer as private as a turn of another conversation is.
func (a *asking) drawOn(turn *history.Turn) {
	a.scope.Private, a.memory.Used = a.scope.Private || turn.Private, append(a.memory.Used, turn.Used...)
	a.carried.Drawn = append(a.carried.Drawn, turn.Used...)
}

// recallPost gives a run that resumes the turn that its question was asked under.
func (a *asking) recallPost(ctx context.Context) (err error) {
	if id := a.carried.Under; id != "" && !a.bringBack(id) {
		_, err = a.adopt(ctx, id)
	}
	return err
}

// turnIn returns the turn of another conversation that a message is part of, if it is remembered and open to the asker here.
func (a *asking) turnIn(ctx context.Context, c adapters.Conversation, ids ...string) (*history.Turn, error) {
	remembered, err := history.Load(ctx, a.request.Store, record.KeyOf(c), a.scope.Closed...)
	if i := indexOf(remembered.Stored, ids...); i >= 0 && err == nil {
		return &remembered.Stored[i], nil
	}
	return nil, err
}
