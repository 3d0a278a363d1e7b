package model

import "github.com/switchboard/switchboard/internal/text/tokens"

const (
	messageTokens = 6    // a chat template's framing of one message, call or tool
	imageTokens   = 1100 // a full-size image, at the large providers
)

// Tokens estimates how many tokens text takes. It needs no tokenizer and errs
// high, for prose in any script and for rows of numbers alike.
func Tokens(text string) int { return tokens.Count(text) }

// Tokens estimates the size of the request, as the function [Tokens] does.
func (r Request) Tokens() int {
	n := messageTokens + Tokens(r.System) + Tokens(string(r.Schema))
	for _, tool := range r.Tools {
		n += messageTokens + Tokens(tool.Name) + Tokens(tool.Description) + Tokens(string(tool.Parameters))
	}
	for _, m := range r.Messages {
		n += messageTokens + Tokens(m.Text) + imageTokens*len(m.Images)
		for _, call := range m.Calls {
			n += messageTokens + Tokens(call.Name) + Tokens(call.Arguments)
		}
	}
	return n
}
