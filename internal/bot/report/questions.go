package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/bot/trace"
	"github.com/switchboard/switchboard/memory"
)

// A Message is a finished message with all that is known of it.
type Message struct {
	memory.Trace
	// Run is zero if the trace has been erased.
	Run    trace.Trace
	Thumbs record.Thumbs
}

func read(row memory.Trace, thumbs map[int64]record.Thumbs) (m Message, err error) {
	m = Message{Trace: row, Thumbs: thumbs[row.Number]}
	if row.Data == nil {
		return m, nil
	}
	if m.Run, err = trace.Decode(row.Data); err != nil {
		err = fmt.Errorf("read trace %d: %w", row.Number, err)
	}
	return m, err
}

// A Filter selects messages. An empty field selects all.
type Filter struct {
	Asker record.UserID
	// Channel is an id, or a leading part of platform/workspace/channel/thread.
	Channel        string
	Route, Outcome string
	// Thumbs is "up", "down" or "none".
	Thumbs string
	// Through, unless zero, is the highest number.
	Through int64
}

func (f Filter) selects(m Message) bool {
	thumbs := map[string]bool{"": true, "up": m.Thumbs.Up > 0, "down": m.Thumbs.Down > 0, "none": m.Thumbs.Up+m.Thumbs.Down == 0}
	inChannel := f.Channel == "" || strings.HasSuffix(m.Key.Channel, "/"+f.Channel) ||
		strings.HasPrefix(record.Where(m.Key)+"/", strings.TrimSuffix(f.Channel, "/")+"/")
	return inChannel && thumbs[f.Thumbs] && (f.Asker == "" || f.Asker.Is(m.Asker)) &&
		cmp.Or(f.Route, m.Run.Route) == m.Run.Route && cmp.Or(f.Outcome, m.Outcome) == m.Outcome
}

// Latest returns up to n messages that have a trace, newest first.
func Latest(ctx context.Context, store *memory.Store, f Filter, n int) (found []Message, err error) {
	const page = 500
	thumbs, err := record.AllThumbs(ctx, store)
	for from := cmp.Or(f.Through, math.MaxInt64); err == nil; {
		var rows []memory.Trace
		rows, err = store.Traces(ctx, from, page)
		for _, row := range rows {
			m, readErr := read(row, thumbs)
			if err, from = cmp.Or(err, readErr), row.Number-1; len(found) < n && f.selects(m) {
				found = append(found, m)
			}
		}
		if len(rows) < page || len(found) >= n {
			break
		}
	}
	return found, err
}
