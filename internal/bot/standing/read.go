package standing

import (
	"context"
	_ "embed"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/watch.tmpl
	watchText   string
	watchPrompt = prompt.New[struct{}]("watch", watchText)
)

const readingSchema = `{"type":"object","properties":{"kind":{"type":"string","enum":["alert","repeat","other"]},` +
	`"figure":{"type":"string"},"is":{"type":"string","enum":["below","at most","above","at least","equal to"]},` +
	`"level":{"type":"number"},"cron":{"type":"string"},"zone":{"type":"string"}},` +
	`"required":["kind","figure","is","level","cron","zone"],"additionalProperties":false}`

// A reading is a wish as the model writes it.
type reading struct {
	Kind, Figure, Is, Cron, Zone string
	Level                        float64
}

// readWish reads a message by code or, where that cannot account for it, by the model.
func readWish(ctx context.Context, m model.Model, q agents.Question) (w wish, ok bool, err error) {
	if w, ok = readPin(q.Text); ok {
		return w, true, nil
	}
	if w, ok = readAlert(q.Text, q.Local()); ok {
		return w, true, nil
	}
	instructions, err := watchPrompt.Render(ctx, struct{}{})
	if err != nil {
		return w, false, err
	}
	r, err := model.Structured[reading](ctx, m, model.Request{Purpose: Name, System: instructions, Schema: []byte(readingSchema),
		Messages: []model.Message{{Role: model.User, Text: q.Text}}})
	if errors.Is(err, model.ErrMalformed) {
		return w, false, nil
	}
	w, ok = r.wish(q.Local())
	return w, ok, err
}

func (r reading) wish(now time.Time) (w wish, ok bool) {
	if fields := strings.Fields(r.Cron); len(fields) == 5 {
		w.When = cadence{Clock: strings.Join(fields[:2], " "), Days: strings.Join(fields[2:], " ")}
	}
	if r.Kind != "alert" {
		w.When.Zone = r.Zone
		return w, r.Kind == "repeat" && w.When.Days != ""
	}
	w.Op = map[string]string{"below": "<", "at most": "<=", "above": ">", "at least": ">=", "equal to": "="}[r.Is]
	w.Subject, w.Level, w.When.Zone = r.Figure, strconv.FormatFloat(r.Level, 'f', -1, 64), r.Zone
	w.settleSubject(now)
	return w, true
}

// usualCadence is for an alert that names none. A period that is over can only
// change when the next one ends; anything else is looked at each hour.
func usualCadence(subject string, now time.Time, least time.Duration) cadence {
	spans := period.Find(subject, now)
	over := len(spans) > 0 && !spans[0].Last.IsZero() && spans[0].Last.AddDate(0, 0, 1).Before(now)
	switch {
	case least > 7*24*time.Hour:
		return cadence{Days: everyMonth}
	case least > 24*time.Hour:
		return cadence{Days: everyWeek}
	case over || least > time.Hour:
		return cadence{Days: everyDay}
	}
	return cadence{Clock: "0 *"}
}
