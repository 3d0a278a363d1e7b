package graph

import (
	"bytes"
	"context"
	"slices"
	"sync"
)

// A Record is one entry of a thread's log.
type Record struct {
	// Seq counts a thread's records from 1.
	Seq int
	// Data is a JSON object in UTF-8, which later releases can read.
	Data []byte
}

// A Store keeps the logs of threads. A run calls it from one goroutine at a
// time, but runs may share it.
type Store interface {
	// Append adds r to the thread, durably by the time it returns. It fails
	// with [ErrConflict] unless r.Seq is one more than that of the last record.
	Append(ctx context.Context, thread string, r Record) error
	// Load returns the thread's records in order; none if it is unknown.
	Load(ctx context.Context, thread string) ([]Record, error)
}

// A MemoryStore is a [Store] that lasts as long as the process. The zero
// MemoryStore is empty and ready for concurrent use.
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
	m.threads[thread] = append(m.threads[thread], Record{r.Seq, bytes.Clone(r.Data)})
	return nil
}

// Load implements [Store]. The caller must not change a record's Data.
func (m *MemoryStore) Load(_ context.Context, thread string) ([]Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.threads[thread]), nil
}
