package memory

import (
	"cmp"
	"context"
	"time"
)

// A Message is an entry of the inbox.
type Message struct {
	Key Key
	// Parent, if set, is another Key's channel, whose [Store.Usage] the message also counts towards.
	Parent string
	// ID is unique in the Key's channel.
	ID string
	// Lane is the queue that it waits in. A lane's messages are worked on one
	// at a time, in the order they were Sent.
	Lane    string
	Asker   string
	Sent    time.Time
	Payload []byte
}

// Add stores a message, unless one with its ID was stored before.
func (s *Store) Add(ctx context.Context, m Message) error {
	lane := s.lanes + m.Lane
	_, err := s.change(ctx, `INSERT INTO inbox (channel, thread, message, lane, asker, sent, payload, parent)
		VALUES ($1, $2, $3, $4, $5, $6, $7, nullif($8, '')) ON CONFLICT DO NOTHING`,
		m.Key.Channel, m.Key.Thread, m.ID, lane, m.Asker, micros(m.Sent), m.Payload, m.Parent)
	if err == nil {
		s.queue.wake(ctx, lane)
	}
	return err
}

// Work calls drain for each lane that has messages, on at most n lanes at once.
// Across all processes a lane is drained by one at a time, and drain's context
// ends if that can no longer be promised. drain calls [Store.Next] until there
// is none. Once ctx ends, Work waits for the calls under way and returns.
func (s *Store) Work(ctx context.Context, n int, drain func(ctx context.Context, lane string)) error {
	if s.lanes == "" {
		lanes, err := column[string](ctx, s.reader(), openLanes+` GROUP BY lane ORDER BY min(sent)`)
		if err != nil {
			return err
		}
		for _, lane := range lanes {
			s.queue.wake(ctx, lane)
		}
	}
	return s.queue.work(ctx, n, drain)
}

const (
	privatePrefix = "private/"
	openLanes     = `SELECT lane FROM inbox WHERE outcome = '' AND lane NOT LIKE '` + privatePrefix + `%'`
)

// Next claims the first message of a lane that drain was given, or returns nil.
func (s *Store) Next(ctx context.Context, lane string) (*Job, error) {
	j := &Job{store: s, held: s.queue.lease()}
	var sent int64
	// One that was begun goes first, even if an older one has arrived late.
	err := s.reader().scan(ctx, `SELECT id, channel, thread, message, asker, sent, payload, claim + 1, stalls, stopped, receipt
		FROM inbox WHERE lane = $1 AND outcome = '' ORDER BY claim = 0, sent, id LIMIT 1`, args{lane},
		&j.Number, &j.Key.Channel, &j.Key.Thread, &j.ID, &j.Asker, &sent, &j.Payload, &j.Attempt, &j.Stalls, &j.Stopped, &j.Receipt)
	if err != nil {
		return nil, ignoreNoRows(err)
	}
	n, err := s.change(ctx, `UPDATE inbox SET claim = $2, stalls = stalls + 1 WHERE id = $1 AND claim + 1 = $2 AND outcome = ''`,
		j.Number, j.Attempt)
	if n == 0 || err != nil {
		return nil, cmp.Or(err, ErrOvertaken)
	}
	j.Lane, j.Sent = lane, fromMicros(sent)
	return j, nil
}

// Waiting counts the unfinished messages in one lane and in all.
func (s *Store) Waiting(ctx context.Context, lane string) (inLane, total int, err error) {
	err = s.reader().scan(ctx, `SELECT (SELECT count(*) FROM inbox WHERE outcome = '' AND lane = $1), (SELECT count(*) FROM inbox WHERE outcome = '')`,
		args{s.lanes + lane}, &inLane, &total)
	return inLane, total, err
}

// A Stop is a reason to end a job early, and the error of the job's writes from
// then on. The job must still be finished.
type Stop string

func (s Stop) Error() string { return "the question was " + string(s) }

// The reasons to stop.
const (
	Cancelled Stop = "cancelled"
	Erased    Stop = "erased"
)

// Cancel stops the jobs under way in a conversation or, if nested, in its whole
// channel, that were sent before the given time. Unless asker is empty, it stops
// only theirs. It returns how many there were.
func (s *Store) Cancel(ctx context.Context, k Key, nested bool, asker string, before time.Time) (int, error) {
	n, err := s.change(ctx, `UPDATE inbox SET stopped = $4 WHERE `+within+` AND outcome = '' AND claim > 0 AND sent <= $5
		AND stopped IN ('', $4) AND $6 IN ('', asker)`, k.Channel, k.Thread, flag(nested), string(Cancelled), micros(before), asker)
	return int(n), err
}

// Stopped returns the numbers of the unfinished jobs that have been told to stop.
func (s *Store) Stopped(ctx context.Context) (map[int64]Stop, error) {
	var (
		number int64
		why    Stop
	)
	stopped := map[int64]Stop{}
	err := s.reader().each(ctx, `SELECT id, stopped FROM inbox WHERE outcome = '' AND stopped <> ''`, nil,
		func() { stopped[number] = why }, &number, &why)
	return stopped, err
}
