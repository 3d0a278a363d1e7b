package graph

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// ErrConflict is the error of a run that another on its thread has overtaken.
var ErrConflict = errors.New("another run has written to the thread")

// A Record is one entry of a thread's log. To fork a thread at a [Checkpoint],
// copy its records up to that Seq to a new thread.
type Record struct {
	Seq  int // from 1
	Data []byte
}

// A Store keeps each thread's log.
type Store interface {
	// Append returns once r is durable. It fails with [ErrConflict] unless r.Seq follows the last.
	Append(ctx context.Context, thread string, r Record) error
	// Load returns a thread's records in order, or none if it is unknown.
	Load(ctx context.Context, thread string) ([]Record, error)
}

// A MemoryStore is a Store that lasts as long as the process. The zero value is empty.
type MemoryStore struct {
	mu      sync.Mutex
	threads map[string][]Record
}

// Append implements [Store].
func (m *MemoryStore) Append(_ context.Context, thread string, r Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.Seq != len(m.threads[thread])+1 {
		return ErrConflict
	}
	if m.threads == nil {
		m.threads = map[string][]Record{}
	}
	m.threads[thread] = append(m.threads[thread], r)
	return nil
}

// Load implements [Store].
func (m *MemoryStore) Load(_ context.Context, thread string) ([]Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.threads[thread]), nil
}
