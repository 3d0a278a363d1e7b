package documents

import (
	"context"
	_ "embed" // for the prompt
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/terms"
	"github.com/switchboard/switchboard/model"
)

const (
	// A search is sure once a sentence of one of the first passages holds this share of a query's words, by weight.
	sureShare = 0.8
	sureAmong = 3

	rewordTimeout = time.Minute
	titleTokens   = 1000
	// sampled is how many passages of a set tell its language.
	sampled = 24
)

type rewordData struct{ Titles, Language string }

// rewordSchema bounds each text, as a small model may otherwise list keywords without end.
const rewordSchema = `{"type": "object", "additionalProperties": false, "required": ["question", "keywords"], "properties": {
	"question": {"type": "string", "maxLength": 200}, "keywords": {"type": "string", "maxLength": 70}}}`

type rewording struct {
	Question string `json:"question"`
	Keywords string `json:"keywords"`
}

var (
	//go:embed prompts/reword.tmpl
	rewordText   string
	rewordPrompt = prompt.New[rewordData]("reword", rewordText)
)

// Find is [Index.Search] for the wordings of one question, the asker's own first. Unless
// that finds a sure match, m puts the question in the documents' words and language, and
// it searches again. If m is nil or fails, the first results stand.
func (x *Index) Find(ctx context.Context, m model.Model, texts, sets []string, n int) ([]Passage, error) {
	if texts, sets = usable(texts), x.configured(sets); len(texts) == 0 || len(sets) == 0 {
		return nil, nil
	}
	wordings := x.wordings(ctx, texts)
	r, err := x.search(ctx, wordings, sets)
	if err != nil || m == nil || isSure(r.passages) {
		return x.rerank(ctx, r, n), err
	}
	titles, sample, err := x.describe(ctx, sets)
	if err != nil {
		return nil, fmt.Errorf("search documents: %w", err)
	}
	if more := x.wordings(ctx, reword(ctx, m, texts[0], titles, sample)); len(more) > 0 {
		r, err = x.search(ctx, append(wordings, more...), sets)
	}
	return x.rerank(ctx, r, n), err
}

// Find is [Index.Find] among the passages that [Split] made. m is not asked if there are no more than n.
func Find(ctx context.Context, m model.Model, wordings []string, passages []Passage, n int) []Passage {
	found := rank(wordings, passages, n)
	if m == nil || isSure(found) || len(passages) <= n || len(wordings) == 0 {
		return found
	}
	var titles, sample []string
	for i, p := range passages {
		titles = append(titles, baseName(p.File), p.Heading)
		if i%(len(passages)/sampled+1) == 0 {
			sample = append(sample, p.Text)
		}
	}
	return rank(slices.Concat(wordings, reword(ctx, m, wordings[0], distinct(titles), sample)), passages, n)
}

func isSure(found []Passage) bool {
	return slices.ContainsFunc(found[:min(len(found), sureAmong)], func(p Passage) bool { return p.held >= sureShare })
}

// describe returns the sets' topics, and some of their text.
func (x *Index) describe(ctx context.Context, sets []string) (titles, sample []string, err error) {
	for _, set := range sets {
		topics, err := x.Outline(ctx, set)
		if err != nil {
			return nil, nil, err
		}
		titles = append(titles, clip.Tokens(strings.Join(topics, "; "), titleTokens/len(sets)))
		var text string
		err = each(ctx, x.db, `SELECT c.text FROM files f JOIN chunks c ON c.id = (SELECT min(id) FROM chunks WHERE file_id = f.id)
			WHERE f.set_id = (SELECT id FROM sets WHERE name = ?) ORDER BY f.hash LIMIT ?`,
			[]any{set, sampled}, []any{&text}, func() { sample = append(sample, text) })
		if err != nil {
			return nil, nil, err
		}
	}
	return titles, sample, nil
}

// reword returns other wordings of a question, or none if the model fails.
func reword(ctx context.Context, m model.Model, question string, titles, sample []string) []string {
	if len(sample) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rewordTimeout)
	defer cancel()
	text, language := clip.Runes(question, maxQuery), languageOf(sample)
	if language != "" {
		text += "\n(in " + language + ")" // a small model follows the language of the last thing that it read
	}
	room := min(titleTokens, m.Info().ContextTokens/4)
	system, err := rewordPrompt.Render(ctx, rewordData{prompt.Quote(clip.Tokens(strings.Join(titles, "; "), room)), language})
	var reply rewording
	if err == nil {
		reply, err = model.Structured[rewording](ctx, m, model.Request{Purpose: "reword", System: system, Schema: []byte(rewordSchema),
			Messages: []model.Message{{Role: model.User, Text: text}}})
	}
	if err != nil {
		lapse(ctx, "rewording", err)
		return nil
	}
	return []string{reply.Question, reply.Keywords}
}

// languageOf names the language that most of the texts are in. It is empty if
// their script does not settle that, or if no language has most of them.
func languageOf(texts []string) string {
	votes := map[string]int{}
	for _, text := range texts {
		votes[guessLanguage(withoutAddresses(text))]++
	}
	for name, n := range votes {
		if name != "" && 2*n > len(texts) {
			return name
		}
	}
	return ""
}

func guessLanguage(text string) string {
	has := func(word string, scripts ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, scripts...) })
	}
	var words, korean, han, grammar int
	for word, script := range terms.Runs(terms.Fold(text)) {
		switch words++; {
		case script == terms.Hangul:
			korean++
		case has(word, unicode.Han, unicode.Hiragana, unicode.Katakana):
			han++
		case len(word) > 2 && terms.Filler(word): // shorter ones are words of other languages too
			grammar++
		}
	}
	switch {
	case 4*korean > words:
		return "Korean"
	case 4*han > words && has(text, unicode.Hiragana, unicode.Katakana):
		return "Japanese"
	case 4*han > words:
		return "Chinese"
	case 12*grammar > words:
		return "English"
	}
	return ""
}
