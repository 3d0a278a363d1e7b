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
			Description: "Conversation, writing, translation, advice, explanations, arithmetic, puzzles and code; " +
				"summarising a chat, link or file; setting up a recurring post. Any task that brings its own text or numbers, or needs no look-up.",
			Examples: []string{
				"Write a polite note to move our meeting.",
				"Explain how a hash table works.",
				"Translate this paragraph into German.",
				"A crate holds 24 jars, and a quarter of them broke. How many whole jars are in 3 crates?",
				"이 문장을 더 자연스럽게 고쳐 줘.",
				"Pick out the verbs in this text and list them: She opened the door and left.",
				"원격 근무는 팀 문화에 어떤 장단점이 있을까요? 이유와 함께 설명해 주세요.",
			},
		},
		Model: cfg.Model, Tools: cfg.Tools, MaxSteps: cfg.MaxSteps,
		Brief: func(ctx context.Context, _ agents.Question, _ int) (agents.Brief, error) {
			text, err := instructions.Render(ctx, struct{}{})
			return agents.Brief{Instructions: text}, err
		},
	})
}
