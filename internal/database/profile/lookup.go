package profile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	maxPhraseWords   = 4
	maxQuestionWords = 80
	// searchTime bounds the search of columns with more values than a profile keeps.
	searchTime = 500 * time.Millisecond
)

// A Match is a phrase of a question that is a value of a column.
type Match struct {
	Phrase, Table, Column string
	// Values are its spellings as they are stored.
	Values []string

	from, to int // the phrase's words
}

// A phrase is some neighbouring words of a question.
type phrase struct {
	text     string
	from, to int
}

// A phrasebook finds a question's phrases by the keys of the values that they may name.
type phrasebook struct {
	analyzer terms.Analyzer
	byKey    map[string]phrase
	texts    []string
}

func newPhrasebook(question string) *phrasebook {
	b := &phrasebook{byKey: map[string]phrase{}}
	words := strings.Fields(question)
	words = words[:min(len(words), maxQuestionWords)]
	for from := range words {
		for to := from + 1; to <= min(from+maxPhraseWords, len(words)); to++ {
			written := strings.TrimRight(strings.Join(words[from:to], " "), "?!,;:")
			text := strings.Trim(written, `?!.,;:()[]"'“”‘’*`+"`")
			text = strings.TrimSuffix(strings.TrimSuffix(text, "'s"), "’s")
			b.add(phrase{strings.TrimRight(terms.WithoutParticle(text), `"'”’`), from, to})
			b.add(phrase{text, from, to})
			if strings.Contains(text, "(") { // the bracket that closes it is part of it
				b.add(phrase{strings.TrimRight(written, "."), from, to})
			}
		}
	}
	return b
}

func (b *phrasebook) add(p phrase) {
	if !strings.ContainsFunc(p.text, unicode.IsLetter) || slices.Contains(b.texts, p.text) {
		return
	}
	b.texts = append(b.texts, p.text)
	for _, key := range b.keys(p.text) {
		if _, taken := b.byKey[key]; !taken {
			b.byKey[key] = p
		}
	}
}

// keys returns what a phrase and a value must share. A code such as "US" or "IT"
// must be in the question as it is stored, and other values may also be plurals.
func (b *phrasebook) keys(text string) []string {
	folded := Fold(text)
	if len(folded) <= 2 || len(b.analyzer.Keywords(text)) == 0 {
		if text == strings.ToUpper(text) && text != "I" && text != "A" {
			return []string{text}
		}
		return nil
	}
	if singular, ok := strings.CutSuffix(folded, "ies"); ok {
		return []string{folded, singular + "y"}
	}
	return []string{folded, strings.TrimSuffix(folded, "s"), strings.TrimSuffix(folded, "es")}
}

func (b *phrasebook) find(value string) (phrase, bool) {
	for _, key := range b.keys(value) {
		if p, ok := b.byKey[key]; ok {
			return p, true
		}
	}
	return phrase{}, false
}

// Lookup returns the stored values that a question names, in its order. A phrase
// that is part of a longer one that matches is left out.
func (k *Keeper) Lookup(ctx context.Context, schema *database.Schema, question string) (matches []Match) {
	p, book := k.Profile(ctx), newPhrasebook(question)
	ctx, cancel := context.WithTimeout(database.Unasked(ctx), searchTime)
	defer cancel()
	for i, table := range schema.Names() {
		for _, column := range schema.Tables[i].Columns {
			c := p.Column(table, column.Name)
			if c == nil || c.Kind != Text {
				continue
			}
			values := c.Values
			if !c.Complete && !p.Large(table) && ctx.Err() == nil {
				values = slices.Concat(values, k.search(ctx, schema.Tables[i], column, book))
			}
			found := map[phrase][]string{}
			for _, v := range values {
				if at, ok := book.find(v.Text); ok && !slices.Contains(found[at], v.Text) {
					found[at] = append(found[at], v.Text)
				}
			}
			for at, spellings := range found {
				matches = append(matches, Match{at.text, table, column.Name, spellings, at.from, at.to})
			}
		}
	}
	all := slices.Clone(matches)
	matches = slices.DeleteFunc(matches, func(m Match) bool {
		return slices.ContainsFunc(all, func(o Match) bool { return o.from <= m.from && m.to <= o.to && o.to-o.from > m.to-m.from })
	})
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(a.from-b.from, cmp.Compare(a.Phrase, b.Phrase)) })
	return matches
}

// search asks the table itself for the question's phrases. If that fails, the profile's values must do.
func (k *Keeper) search(ctx context.Context, t database.Table, c database.Column, book *phrasebook) []Value {
	if len(book.texts) == 0 {
		return nil
	}
	var lower []string
	for _, text := range book.texts {
		lower = append(lower, strings.ToLower(text))
	}
	stored := k.db.Clipped(c, valueRunes)
	condition := stored + " IN (" + Literals(k.db.Literal, book.texts) +
		") OR lower(" + stored + ") IN (" + Literals(k.db.Literal, lower) + ")"
	values, _, _ := Count(ctx, k.db, t, c.Name, condition, maxListed)
	return values
}
