package summary

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/model"
)

const (
	// Sizes are in tokens.
	promptTokens  = 350
	wishTokens    = 150
	leastTokens   = 200
	partTokens    = 16000 // models pass over the middle of more
	notesTokens   = 1500
	passageTokens = 800 // about one subject, and within any embedding model's reach

	// mostParts is how many parts are worth a call each, unless the person names a method.
	mostParts = 64
)

// A plan is the input, cut up for a method.
type plan struct {
	Method string   `json:"method"`
	Dense  bool     `json:"dense,omitempty"`
	Wish   string   `json:"wish,omitempty"`
	Name   string   `json:"name"`
	Parts  []string `json:"parts"`
	// Size is how many tokens of material one call takes. Notes of a third of
	// that fit beside it.
	Size int `json:"size"`
}

// newPlan also returns a note that tells the person the method.
func newPlan(ctx context.Context, m model.Model, o *order, in input) (*plan, string) {
	scope, window := agents.ScopeOf(ctx), m.Info().ContextTokens
	p := &plan{Method: o.Method, Dense: o.Dense, Wish: clip.Tokens(o.Wish, wishTokens), Name: in.name.Text(ctx)}
	room := window - min(window/4, 8192) - promptTokens - model.Tokens(p.Wish+scope.Instructions+scope.Tone+scope.Audience)
	p.Size = max(room*3/4, leastTokens)
	part, tokens := min(p.Size, partTokens), model.Tokens(in.text)

	if p.Method == "" || p.Method == single {
		switch {
		case tokens <= p.Size:
			p.Method = single
		case tokens <= mostParts*part:
			p.Method = mapReduce
		default:
			p.Method = clustered
		}
	}
	switch p.Method {
	case single:
		p.Parts = []string{in.text}
	case clustered:
		p.Parts = split(in.text, min(part, passageTokens))
	default:
		p.Parts = split(in.text, part)
	}

	note := notice.Summarised.Text(ctx, in.name.Text(ctx), p.Method)
	if len(p.Parts) > 1 {
		note = notice.OverParts.Text(ctx, note, len(p.Parts))
	}
	if p.Dense {
		note = notice.ThenDenser.Text(ctx, note)
	}
	if o.Method == single && p.Method != single {
		note = notice.TooLongForOneCall.Text(ctx, note)
	}
	return p, note + "."
}

// split cuts text into parts of at most the given tokens, which join to give it
// again. It cuts between paragraphs if it can, then lines, sentences and words.
func split(text string, tokens int) (parts []string) {
	for text != "" {
		end := fitting(text, tokens)
		if end < len(text) {
			for _, gap := range []string{"\n\n", "\n", ". ", "。", " "} {
				if i := strings.LastIndex(text[:end], gap); i > end/2 {
					end = i + len(gap)
					break
				}
			}
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return parts
}

// fitting is the length of a start of text that fits in tokens, and is at
// least one character. It reads little beyond that.
func fitting(text string, tokens int) (end int) {
	for step := 4096; step > 0 && end < len(text); {
		next := end
		for next < min(end+step, len(text)) {
			_, n := utf8.DecodeRuneInString(text[next:])
			next += n
		}
		if size := model.Tokens(text[end:next]); size <= tokens || step == 1 && end == 0 {
			end, tokens = next, tokens-size
		} else {
			step /= 8
		}
	}
	return end
}

const between = "\n\n"

// pack joins neighbouring texts while they fit in tokens.
func pack(texts []string, tokens int) (packs []string) {
	for len(texts) > 0 {
		n, size := 1, model.Tokens(texts[0])
		for ; n < len(texts); n++ {
			if size += model.Tokens(between) + model.Tokens(texts[n]); size > tokens {
				break
			}
		}
		packs, texts = append(packs, strings.Join(texts[:n], between)), texts[n:]
	}
	return packs
}
