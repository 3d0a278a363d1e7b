package profile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// ParseTime reads a date or a time in ISO form, or a number since 1970 in any
// usual unit, which it also returns. The time is as a clock shows it: a zone
// or a fraction of a second after it is ignored.
func ParseTime(text string) (t time.Time, epoch time.Duration, ok bool) {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		const earliest, latest = 6e8, 4.2e9 // 1989 and 2103
		for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
			if seconds := n / float64(time.Second/unit); earliest < seconds && seconds < latest {
				return time.Unix(int64(seconds), 0).UTC(), unit, true
			}
		}
		return time.Time{}, 0, false
	}
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if len(text) < len(layout) || layout == time.DateOnly && len(text) > len(layout) {
			continue
		}
		if t, err := time.Parse(layout, text[:len(layout)]); err == nil {
			return t, 0, true
		}
	}
	return time.Time{}, 0, false
}

// EpochName says what a number since 1970 counts: "Unix seconds", say.
func EpochName(unit time.Duration) string {
	return "Unix " + map[time.Duration]string{
		time.Second: "seconds", time.Millisecond: "milliseconds", time.Microsecond: "microseconds", time.Nanosecond: "nanoseconds",
	}[unit]
}

// readTimes fills in c if all the values are times of one form, and reports whether they are.
func (c *Column) readTimes(name string, values []string) bool {
	found := Column{Kind: Date}
	for i, value := range values {
		t, epoch, ok := ParseTime(value)
		if !ok || i > 0 && epoch != found.Epoch || epoch > 0 && i == 0 && !soundsLikeTime(name) {
			return false
		}
		if i == 0 || t.Before(found.First) {
			found.First = t
		}
		if t.After(found.Last) {
			found.Last = t
		}
		if epoch > 0 || len(value) > len(time.DateOnly) {
			found.Kind = Time
		}
		found.Epoch = epoch
	}
	c.Kind, c.First, c.Last, c.Epoch = found.Kind, found.First, found.Last, found.Epoch
	return true
}

// soundsLikeTime tells a column of times since 1970 from one of ids or amounts of the same size.
func soundsLikeTime(name string) bool {
	for word := range terms.Runs(terms.Fold(terms.SplitNames(name))) {
		known := []string{"at", "on", "ts", "dt", "ms", "epoch", "unix", "utc", "start", "end", "since", "until", "seen", "when"}
		if slices.Contains(known, word) || slices.ContainsFunc([]string{"time", "stamp", "date", "ed", "일시", "시각"},
			func(ending string) bool { return strings.HasSuffix(word, ending) }) {
			return true
		}
	}
	return false
}
