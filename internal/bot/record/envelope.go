package record

import (
	"cmp"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/schedule"
	"github.com/switchboard/switchboard/memory"
)

// An Envelope is a message as the inbox stores it.
type Envelope struct {
	adapters.Message
	// Notice is a reply that was settled at intake, and Outcome what it amounts to.
	Notice  string  `json:"notice,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Pause is the id of the pause that the message is meant for, or that has Expired.
	Pause string `json:"pause,omitempty"`
	// Overheard marks a message with no mention, which counts only if it answers a question back.
	Overheard bool `json:"overheard,omitempty"`
	// Schedule is the id of the schedule that asks.
	Schedule string `json:"schedule,omitempty"`
	schedule.Origin
}

// An Outcome is a word for how a message ended. Traces and metrics show it.
type Outcome string

// The outcomes.
const (
	Answered      Outcome = "answered"
	Paused        Outcome = "paused"
	Refused       Outcome = "refused"
	Failed        Outcome = "failed"
	Stopped       Outcome = "stopped"
	Rejected      Outcome = "rejected"
	Expired       Outcome = "expired"
	SetAside      Outcome = "set_aside"
	Undeliverable Outcome = "undeliverable"
	Handled       Outcome = "command"
)

// KeyOf names a conversation in the store.
func KeyOf(c adapters.Conversation) memory.Key {
	return memory.Key{Channel: c.Platform + "/" + c.Workspace + "/" + c.Channel, Thread: c.Thread}
}

// ChannelOf returns the conversation of the channel that m, or its thread, is in.
func ChannelOf(m adapters.Message) adapters.Conversation {
	c := m.Conversation
	c.Channel, c.Thread = cmp.Or(m.Parent, c.Channel), ""
	return c
}

// AskerOf names a message's writer in the store. Ids are unique on a platform.
func AskerOf(m adapters.Message) string { return m.Conversation.Platform + "/" + m.From.ID }
