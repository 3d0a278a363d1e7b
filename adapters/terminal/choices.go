package terminal

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/switchboard/switchboard/adapters"
)

// choices are the buttons of the last post that had any. They are saved, without
// their labels, so that the next process in the thread can take the number too.
type choices struct {
	Post   string   `json:"post"`
	Values []string `json:"values,omitempty"`
}

func (a *Adapter) choicesKey() string { return "choices/" + a.cfg.Thread }

func (a *Adapter) loadChoices(ctx context.Context) error {
	saved, err := a.inbox.Load(ctx, a.choicesKey())
	a.locked(func() {
		if data := saved[a.choicesKey()]; data != nil && a.choices.Post == "" {
			err = json.Unmarshal(data, &a.choices)
		}
	})
	if err != nil {
		return fmt.Errorf("load the open choices: %w", err)
	}
	return nil
}

// offer replaces the choices. The caller holds a.mu.
func (a *Adapter) offer(ctx context.Context, c choices) {
	changed := c.Post != a.choices.Post || !slices.Equal(c.Values, a.choices.Values)
	a.choices = c
	if data, err := json.Marshal(c); err == nil && changed && a.inbox != nil {
		_ = a.inbox.Save(ctx, a.choicesKey(), data) // they still work in this process
	}
}

// click reports whether text is the number of a choice.
func (a *Adapter) click(text string) (adapters.Message, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, value := range a.choices.Values {
		if text == strconv.Itoa(i+1) {
			return adapters.Message{Kind: adapters.Click, Text: value, ReplyTo: a.choices.Post}, true
		}
	}
	return adapters.Message{}, false
}
