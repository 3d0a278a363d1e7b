package app

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/switchboard/switchboard/memory"
)

// A scanBook keeps what each database has scanned today in the memory, where a
// restart, a replica and every command find it. It opens that at the first scan.
type scanBook struct {
	config memory.Config

	mu    sync.Mutex
	store *memory.Store
}

// A scanTotal is the stored record of one database.
type scanTotal struct {
	Day   string `json:"day"`
	Bytes int64  `json:"bytes"`
}

// A ledger is one database's page of the book.
type ledger struct {
	book     *scanBook
	database string
}

// Charge implements database.Ledger.
func (l ledger) Charge(ctx context.Context, day string, bytes int64) (int64, error) {
	b := l.book
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.store == nil {
		store, err := memory.Open(ctx, b.config)
		if err != nil {
			return 0, err
		}
		b.store = store
	}
	var total scanTotal
	err := b.store.Amend(ctx, "scans", l.database, func(old []byte) []byte {
		if json.Unmarshal(old, &total) != nil || total.Day < day {
			total = scanTotal{Day: day}
		}
		if total.Day == day || bytes > 0 { // what an earlier day gets back is not today's
			total.Bytes += bytes
		}
		value, _ := json.Marshal(total) // it holds a text and a number
		return value
	})
	return total.Bytes, err
}

func (b *scanBook) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.store == nil {
		return nil
	}
	return b.store.Close()
}
