// Package report tells those who run the bot how it is doing: message by message, or summed over a period.
package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

// keptDays is how long the inbox keeps a finished message.
const keptDays = 35

// A Report sums up a period. Its JSON is the output of `bot report`, so a field may be added but never renamed.
type Report struct {
	// From and To are the first day and the last, in Zone.
	From string `json:"from"`
	To   string `json:"to"`
	Zone string `json:"zone"`
	// Questions are the messages that ended, other than commands and pauses. A paused question counts when it ends.
	Questions int `json:"questions"`
	Answered  int `json:"answered"`
	People    int `json:"people"`
	// MedianMS and SlowMS are the 50th and 95th percentile of the time that an answer took.
	MedianMS int64   `json:"median_ms"`
	SlowMS   int64   `json:"p95_ms"`
	Days     []Day   `json:"days"`
	Outcomes []Count `json:"outcomes"`
	Routes   []Count `json:"routes"`
	Channels []Count `json:"channels"`
	Thumbs   Thumbs  `json:"thumbs"`
	// Warnings counts those shown with answers, by kind, with the latest of each.
	Warnings   []Count   `json:"warnings"`
	Unanswered []Subject `json:"unanswered"`
	Usage      Usage     `json:"usage"`
	// Notes say what the figures leave out.
	Notes []string `json:"notes"`
}

// A Day is one day of the period.
type Day struct {
	Date      string `json:"date"`
	Questions int    `json:"questions"`
	Answered  int    `json:"answered"`
	Tokens    int    `json:"tokens"`
}

// A Count is how often something came up.
type Count struct {
	Name    string `json:"name"`
	Count   int    `json:"count"`
	Example string `json:"example,omitempty"`
}

// Thumbs are those on the period's answers.
type Thumbs struct {
	Up         int         `json:"up"`
	Down       int         `json:"down"`
	Reasons    []Count     `json:"reasons"`
	Complaints []Complaint `json:"complaints"`
}

// A Question is one that the report points to.
type Question struct {
	Number int64  `json:"number"`
	Text   string `json:"question"`
	// Why is an outcome, a reason for a thumbs down, or "nothing_found".
	Why string `json:"why"`
}

// A Complaint is a thumbs down.
type Complaint struct {
	Question
	Words string `json:"words,omitempty"`
}

// A tally adds up messages.
type tally struct {
	*Report
	zone                                          *time.Location
	days                                          map[string]*Day
	outcomes, routes, channels, reasons, warnings counts
	people                                        map[string]bool
	times                                         []int64
	unanswered                                    []Question
	models                                        map[string]*ModelUsage
	untraced                                      int
}

type counts map[string]Count

func (c counts) add(name, example string) { c[name] = Count{name, c[name].Count + 1, example} }

func (c counts) ranked() []Count {
	ranked := slices.AppendSeq([]Count{}, maps.Values(c))
	slices.SortFunc(ranked, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return ranked
}

// Gather reports on the days from one to another, both included, in the zone of the first.
func Gather(ctx context.Context, store *memory.Store, cfg *config.Config, from, to time.Time) (*Report, error) {
	r := &Report{From: from.Format(time.DateOnly), To: to.Format(time.DateOnly), Zone: from.Location().String(), Notes: []string{}}
	r.Thumbs.Complaints = []Complaint{}
	t := &tally{Report: r, zone: from.Location(), days: map[string]*Day{}, people: map[string]bool{}, models: map[string]*ModelUsage{},
		outcomes: counts{}, routes: counts{}, channels: counts{}, reasons: counts{}, warnings: counts{}}
	// Days are counted in UTC, where each has a midnight.
	first := time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, time.UTC)
	for day := first; day.Format(time.DateOnly) <= r.To; day = day.AddDate(0, 0, 1) {
		r.Days = append(r.Days, Day{Date: day.Format(time.DateOnly)})
	}
	for i := range r.Days {
		t.days[r.Days[i].Date] = &r.Days[i]
	}
	thumbs, err := record.AllThumbs(ctx, store)
	if err != nil {
		return nil, err
	}
	readErr := store.Messages(ctx, first.AddDate(0, 0, -1), func(row memory.Trace) {
		if day := t.days[row.Sent.In(t.zone).Format(time.DateOnly)]; day != nil {
			m, failure := read(row, thumbs)
			err = cmp.Or(err, failure)
			t.add(m, day)
		}
	})
	if time.Since(from) > keptDays*24*time.Hour {
		r.note("Messages are kept for %d days, so earlier days show nothing.", keptDays)
	}
	t.finish(cfg)
	return r, cmp.Or(readErr, err)
}

func (r *Report) note(format string, a ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, a...)) }

func (t *tally) add(m Message, day *Day) {
	t.charge(m)
	day.Tokens += m.Tokens
	outcome := record.Outcome(m.Outcome)
	if outcome == "" || outcome == record.Handled || outcome == record.Paused {
		return
	}
	t.Questions, day.Questions = t.Questions+1, day.Questions+1
	t.outcomes.add(m.Outcome, "")
	t.channels.add(m.Key.Channel, "")
	if outcome == record.Answered {
		t.Answered, day.Answered = t.Answered+1, day.Answered+1
	}
	if m.Asker != "" {
		t.people[m.Asker] = true
	}
	t.addThumbs(m)
	if m.Data == nil {
		t.untraced++
		return
	}
	t.routes.add(cmp.Or(m.Run.Route, "none"), "")
	for _, w := range m.Run.Warnings {
		t.warnings.add(w.Kind, w.Text)
	}
	if outcome == record.Answered {
		t.times = append(t.times, m.Run.Total)
	}
	switch looksUp := m.Run.Route == "sql" || m.Run.Route == "search"; {
	case outcome == record.Answered && looksUp && m.Run.Bare:
		t.unanswered = append(t.unanswered, Question{m.Number, m.Run.Question, "nothing_found"})
	case outcome != record.Answered && outcome != record.Stopped && m.Run.Question != "":
		t.unanswered = append(t.unanswered, Question{m.Number, m.Run.Question, m.Outcome})
	}
}

func (t *tally) addThumbs(m Message) {
	t.Thumbs.Up, t.Thumbs.Down = t.Thumbs.Up+m.Thumbs.Up, t.Thumbs.Down+m.Thumbs.Down
	for i := range m.Thumbs.Down {
		var f record.Feedback // a thumb of the first release has none
		if i < len(m.Thumbs.Feedback) {
			f = m.Thumbs.Feedback[i]
		}
		why := cmp.Or(f.Reason, "not_given")
		t.reasons.add(why, "")
		t.Thumbs.Complaints = append(t.Thumbs.Complaints, Complaint{Question{m.Number, m.Run.Question, why}, f.Text})
	}
}

func (t *tally) finish(cfg *config.Config) {
	t.People, t.Outcomes, t.Routes, t.Channels = len(t.people), t.outcomes.ranked(), t.routes.ranked(), t.channels.ranked()
	t.Thumbs.Reasons, t.Warnings, t.Unanswered = t.reasons.ranked(), t.warnings.ranked(), subjects(t.unanswered)
	slices.Reverse(t.Thumbs.Complaints)
	if slices.Sort(t.times); len(t.times) > 0 {
		rank := func(percent int) int64 { return t.times[(len(t.times)*percent+99)/100-1] }
		t.MedianMS, t.SlowMS = rank(50), rank(95)
	}
	if t.untraced > 0 {
		t.note("Questions whose trace has been erased (%d) count only by day, outcome and channel.", t.untraced)
	}
	t.price(cfg)
}
