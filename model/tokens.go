package model

import "unicode/utf8"

const (
	messageTokens = 6    // a chat template's framing of one message, call or tool
	imageTokens   = 1100 // a full-size image, at the large providers
)

// Tokens estimates how many tokens text takes. It needs no tokenizer and errs
// high, for prose in any script and for rows of numbers alike.
func Tokens(text string) int {
	quarters := 0
	for _, r := range text {
		switch {
		case r >= 'a' && r <= 'z' || r == ' ':
			quarters++
		case r >= 'A' && r <= 'Z':
			quarters += 2
		case r < utf8.RuneSelf: // many tokenizers take digits and punctuation one by one
			quarters += 4
		case r < 0x800: // accented Latin, Greek, Cyrillic, Hebrew, Arabic
			quarters += 3
		case r >= '가' && r <= '힣':
			quarters += 5
		case r <= 0xFFFF:
			quarters += 6
		default: // emoji and rare ideographs
			quarters += 12
		}
	}
	return (quarters + 3) / 4
}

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
