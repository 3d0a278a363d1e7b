// Package general is the expert for conversation, writing and code, and for
// whatever no other expert takes.
package general

import (
	"context"
	_ "embed"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

var (
	//go:embed prompts/general.tmpl
	text         string
	instructions = prompt.New[struct{}]("general", text)
)

// Config sets up the expert.
type Config struct {
	Model model.Model
	// Tools are added to those that every expert has.
	Tools []agents.Tool
	// MaxSteps is as in [agents.Config].
	MaxSteps int
}

// New returns the expert named "general".
func New(cfg Config) (*agents.Expert, error) {
	return agents.New(agents.Config{
		Profile: agents.Profile{
			Name: "general", Kind: "task", Help: notice.AboutGeneral.Plain,
			Description: "Anything that needs nothing looked up: writing, translation, advice, programming, puzzles, " +
				"maths problems, work on a text in the message, summaries, recurring posts and chat.",
			Examples: []string{
				"Write a polite note to move our meeting.",
				"A shop buys 24 jars at $3 each and 5 break. How much did it lose?",
				"Explain what makes this sentence passive: The ball was kicked.",
				"문자열을 뒤집는 파이썬 함수를 짜 줘.",
			},
		},
		Model: cfg.Model, Tools: cfg.Tools, MaxSteps: cfg.MaxSteps, Steer: steer(cfg.Model),
		Brief: func(ctx context.Context, _ agents.Question, _ int) (agents.Brief, error) {
			text, err := instructions.Render(ctx, struct{}{})
			return agents.Brief{Instructions: text}, err
		},
	})
}
