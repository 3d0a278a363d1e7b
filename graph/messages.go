package graph

import (
	"crypto/rand"
	"fmt"
	"slices"
)

// A Message is an entry of a list that [MergeMessages] maintains, or a change to one.
type Message[T any] struct {
	ID    string `json:"id"`
	Value T      `json:"value,omitzero"`
	// Remove deletes the entry with this ID or, with no ID, all of them.
	Remove bool `json:"remove,omitempty"`
}

// NewMessage gives value a fresh ID. IDs are made before the write, so that a
// replay of the log arrives at the same list.
func NewMessage[T any](value T) Message[T] { return Message[T]{ID: rand.Text(), Value: value} }

// MergeMessages is for reducers. A change with a new ID is appended, and one
// with a known ID replaces that entry in place.
func MergeMessages[T any](list, changes []Message[T]) ([]Message[T], error) {
	list = slices.Clone(list)
	for _, change := range changes {
		switch i := slices.IndexFunc(list, func(m Message[T]) bool { return m.ID == change.ID }); {
		case change.Remove && change.ID == "":
			list = nil
		case change.Remove && i < 0:
			return nil, fmt.Errorf("there is no message %q to remove", change.ID)
		case change.Remove:
			list = slices.Delete(list, i, i+1)
		case change.ID == "":
			return nil, fmt.Errorf("a message has no ID; make it with NewMessage")
		case i < 0:
			list = append(list, change)
		default:
			list[i] = change
		}
	}
	return list, nil
}
