package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/switchboard/switchboard/internal/testserver"
)

// latency is the median time of n answers, one after another.
func (s *stage) latency(n int, place func() *testserver.Place) float64 {
	return median(n, func() float64 {
		time.Sleep(3 * time.Millisecond) // the last answer's bookkeeping is not this one's wait
		_, whole := s.ask(place())
		return whole
	})
}

func speed(command []string) []figure {
	s := newStage(command)
	defer s.close()
	ready := s.start()
	time.Sleep(1500 * time.Millisecond)
	idle, _ := s.usage()
	anonymous := s.anonymous()

	room := s.slack.Channel()
	s.latency(200, func() *testserver.Place { return room })
	s.stop()
	stored := s.storedMegabytes()

	s.start()
	s.latency(3, s.slack.Channel)
	s.slow.Store(true)
	firstWord := median(5, func() float64 {
		first, _ := s.ask(s.slack.Channel())
		return first
	})
	s.slow.Store(false)
	added := s.latency(100, s.slack.Channel)

	_, cpuBefore := s.usage()
	before, begun := s.asked.Load(), time.Now()
	var people sync.WaitGroup
	for range 64 {
		people.Go(func() {
			for time.Since(begun) < 4*time.Second {
				s.ask(s.slack.Channel())
			}
		})
	}
	people.Wait()
	replies, took := float64(s.asked.Load()-before), time.Since(begun)
	_, cpu := s.usage()
	return []figure{
		{"Start to ready, ms", ready},
		{"Idle memory, MB", idle},
		{"Of that, anonymous, MB", anonymous},
		{"First word with a 400 ms model, ms", firstWord},
		{"Added latency, median ms", added},
		{"Replies a second, 64 conversations", replies / took.Seconds()},
		{"CPU for each reply, ms", (cpu - cpuBefore) / replies},
		{"Memory file after 200 turns, MB", stored},
	}
}

// growth shows whether a turn costs more in a long conversation, or among many.
func growth(command []string) (figures []figure) {
	s := newStage(command)
	defer s.close()
	s.start()
	room := s.slack.Channel()
	for _, turn := range []int64{200, 2000} {
		for s.asked.Load() < turn-100 {
			s.ask(room)
		}
		figures = append(figures, figure{fmt.Sprintf("Turns %d to %d, median ms", turn-99, turn),
			s.latency(100, func() *testserver.Place { return room })})
	}
	stored := 0
	for _, conversations := range []int{10_000, 100_000} {
		s.stop()
		s.populate(stored, conversations)
		stored = conversations
		s.start()
		figures = append(figures, figure{fmt.Sprintf("A turn among %d stored conversations, median ms", conversations),
			s.latency(300, s.slack.Channel)})
	}
	return figures
}

// populate copies the first real turn, and its message, into more conversations.
func (s *stage) populate(from, to int) {
	db, err := sql.Open("sqlite3", filepath.Join(s.dir, "memory.db"))
	check(err)
	defer db.Close()
	const numbers = `WITH RECURSIVE n(i) AS (SELECT ? + 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) `
	for _, statement := range []string{
		`INSERT INTO turns (channel, thread, created, data) SELECT channel || (i % 1000), i, created, data FROM n, turns WHERE id = 1`,
		`INSERT INTO inbox (channel, thread, message, lane, asker, sent, outcome, counted, tokens, trace)
			SELECT channel || (i % 1000), i, i, lane, asker || (i % 5000), sent, outcome, counted, tokens, trace FROM n, inbox WHERE id = 1`,
	} {
		_, err := db.Exec(numbers+statement, from, to)
		check(err)
	}
}
