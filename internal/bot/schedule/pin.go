package schedule

import (
	"context"
	"encoding/json"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/memory"
)

// A Pin is a statement that code runs when its schedule is due, in place of a question that a model answers.
type Pin struct {
	Database string `json:"database"`
	// SQL is the statement as it was confirmed, and Slots are the dates in it that move.
	SQL   string `json:"sql"`
	Slots []Slot `json:"slots,omitempty"`
	// Periods are the words for what a run covers, such as "last week".
	Periods  []string         `json:"periods,omitempty"`
	Meanings []agents.Meaning `json:"meanings,omitempty"`
	// Warnings were shown with the confirmation, and are shown with every post.
	Warnings []agents.Warning `json:"warnings,omitempty"`
	Form     Form             `json:"form,omitzero"`
	// Ranked reports that the statement's LIMIT was asked for, so that reaching it leaves nothing out.
	Ranked bool `json:"ranked,omitempty"`
	// Approved reports that one of the database's approvers allowed every run.
	Approved bool `json:"approved,omitempty"`
	// Condition, unless nil, makes the pin an alert.
	Condition *Condition `json:"condition,omitempty"`
}

// A Form is what a pinned report attaches.
type Form struct {
	// Chart asks for one, of the Kind unless that is empty.
	Chart bool   `json:"chart,omitempty"`
	Kind  string `json:"kind,omitempty"`
	// Export is "xlsx", "csv" or empty.
	Export string `json:"export,omitempty"`
}

// A Slot is SQL[Start:End], which stands for the first or the Last day of a Period, moved by some Days.
type Slot struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Period string `json:"period"`
	Last   bool   `json:"last,omitempty"`
	Days   int    `json:"days,omitempty"`
	// Form is a layout of package time, "quarter", or "unix" and the zeros that follow the seconds.
	Form string `json:"form"`
}

// A Condition compares a column with a level.
type Condition struct {
	Column string `json:"column"`
	// Op is <, <=, >, >= or =.
	Op    string  `json:"op"`
	Level float64 `json:"level"`
}

// Databases are those that pins run on.
type Databases interface {
	// Zone returns where a database's days begin, or nil if there is no such database.
	Zone(database string) *time.Location
	// Query runs one statement, within the database's limits. Where each needs approval,
	// it runs only one that is approved. Its notes and errors are fit for the chat.
	Query(ctx context.Context, database, sql string, approved bool) (q agents.Query, notes []string, err error)
}

// stateKind is that of the item which holds what an alert last said. It is apart
// from the schedule's, since the clock moves that one while the alert runs.
const stateKind = "alert"

type state struct {
	Asker string `json:"asker"`
	State string `json:"state"`
}

// A Getter is the part of a [memory.Store] that finds one item.
type Getter interface {
	Get(ctx context.Context, kind, id string) (*memory.Item, error)
}

// PinOf returns a schedule's pin, which is nil for a question, and whether the schedule still exists.
func PinOf(ctx context.Context, store Getter, id string) (pin *Pin, exists bool, err error) {
	it, err := store.Get(ctx, Kind, id)
	if it == nil {
		return nil, false, err
	}
	var s schedule
	err = json.Unmarshal(it.Value, &s)
	return s.Pin, true, err
}

// State returns what [Book.StateItem] last recorded for an alert, or "".
func State(ctx context.Context, store Getter, id string) (string, error) {
	it, err := store.Get(ctx, stateKind, id)
	if it == nil {
		return "", err
	}
	var s state
	err = json.Unmarshal(it.Value, &s)
	return s.State, err
}

// StateItem records what an alert has said.
func (b Book) StateItem(id, said string) (it memory.Item, err error) {
	it = memory.Item{Kind: stateKind, ID: id, Key: b.key(), Lasting: true}
	it.Value, err = json.Marshal(state{b.Asked.From.ID, said})
	return it, err
}

// itemsOf names all that is stored of a schedule.
func itemsOf(id string) []memory.Item {
	return []memory.Item{{Kind: Kind, ID: id}, {Kind: stateKind, ID: id}}
}
