// Package general is the expert for conversation, writing and code, and for
// whatever no other expert takes.
package general

import (
	"context"
	_ "embed"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/expert/prompt"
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
			Name: "general",
			Description: "Chat, writing, translation, advice, code, maths problems, summaries and recurring posts: " +
				"any task that brings its own text or numbers.",
			Examples: []string{
				"Write a polite note to move our meeting.",
				"A crate holds 24 jars and 5 broke. How many are left?",
				"이 문장을 더 자연스럽게 고쳐 줘.",
			},
		},
		Model: cfg.Model, Tools: cfg.Tools, MaxSteps: cfg.MaxSteps,
		Brief: func(ctx context.Context, _ agents.Question, _ int) (agents.Brief, error) {
			text, err := instructions.Render(ctx, struct{}{})
			return agents.Brief{Instructions: text}, err
		},
	})
}
