package sql

import (
	"context"

	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/expert/prompt"
)

// maxFactTokens bounds what a question is told of the data: each line that a small model does not need makes it worse.
const maxFactTokens = 200

// facts returns, within so many tokens, what the database's profile says that bears on a question.
func (v *view) facts(ctx context.Context, question string, tokens int) string {
	own := v.source.cached()
	if own == nil {
		return ""
	}
	asked := profile.Asked{Question: question, Tokens: min(tokens, maxFactTokens), NoSamples: v.Held}
	text := v.source.Profile.Hints(ctx, v.schema, v.source.defined(own), asked)
	if text == "" {
		return ""
	}
	return prompt.Quote(text)
}
