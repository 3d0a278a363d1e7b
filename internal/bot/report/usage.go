package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/switchboard/switchboard/internal/bot/config"
)

// Usage is what the period's model calls took, those of commands and of failed questions included.
type Usage struct {
	Tokens int `json:"tokens"`
	// Cost is that of the Models which have a price, in the currency of the prices. It is nil if none has.
	Cost   *float64     `json:"cost,omitempty"`
	Models []ModelUsage `json:"models"`
}

// ModelUsage is one model's part.
type ModelUsage struct {
	Name   string   `json:"name"`
	Calls  int      `json:"calls"`
	Input  int      `json:"input_tokens"`
	Output int      `json:"output_tokens"`
	Cost   *float64 `json:"cost,omitempty"`
}

func (t *tally) charge(m Message) {
	t.Usage.Tokens += m.Tokens
	for _, step := range m.Run.Steps {
		if step.Model == "" {
			continue
		}
		u := cmp.Or(t.models[step.Model], &ModelUsage{Name: step.Model})
		u.Calls, u.Input, u.Output = u.Calls+1, u.Input+step.Input, u.Output+step.Output
		t.models[step.Model] = u
	}
}

func (t *tally) price(cfg *config.Config) {
	t.Usage.Models = []ModelUsage{}
	for _, u := range t.models {
		t.Usage.Models = append(t.Usage.Models, *u)
	}
	slices.SortFunc(t.Usage.Models, func(a, b ModelUsage) int {
		return cmp.Or(b.Input+b.Output-a.Input-a.Output, cmp.Compare(a.Name, b.Name))
	})
	rounded := func(cost float64) *float64 { return new(math.Round(cost*1e6) / 1e6) }
	unknown, total := t.Usage.Tokens, 0.0
	var unpriced []string
	for i, u := range t.Usage.Models {
		unknown -= u.Input + u.Output
		m := priced(append([]config.Model{cfg.Model}, cfg.Models...), u.Name)
		if m == nil {
			unpriced = append(unpriced, u.Name)
			continue
		}
		cost := (*m.InputPrice*float64(u.Input) + *m.OutputPrice*float64(u.Output)) / 1e6
		total += cost
		t.Usage.Models[i].Cost, t.Usage.Cost = rounded(cost), rounded(total)
	}
	for _, name := range unpriced {
		t.note("The model %s has no input_price and output_price, so its cost is not counted.", name)
	}
	if unknown > 0 {
		t.note("Tokens whose model is not on record (%s) are not priced: they summarised old turns, or their trace has been erased.",
			grouped(unknown))
	}
}

// priced returns the first model of that name with a price, or nil.
func priced(models []config.Model, name string) *config.Model {
	for _, m := range models {
		if m.Name == name && m.InputPrice != nil && m.OutputPrice != nil {
			return &m
		}
		if fallback := priced(m.Fallbacks, name); fallback != nil {
			return fallback
		}
	}
	return nil
}
