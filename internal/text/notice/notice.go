// Package notice is the catalogue of what the bot itself says in a chat:
// replies to commands, refusals, statuses, notes and warnings. What only a
// model, a log or an operator reads does not belong here.
//
// An entry is an [ID], declared in this package's file for its area, and a text
// in languages/en.toml, whose first lines describe the format. A further
// language is one more file in that folder, named by its BCP 47 tag.
//
//	text := notice.Querying.Text(ctx, database)
//
// Code may branch on an ID, but never on a text.
package notice

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// An ID names an entry, as "section.key" of a language's file.
type ID string

// Text renders the entry in the language that ctx carries, or in English if
// that language lacks it. An integer is written as plain digits, so that ids
// and years stay whole; wrap it in [Grouped] for thousands separators. Nothing
// is escaped. Text is safe for concurrent use.
func (id ID) Text(ctx context.Context, args ...any) string {
	return embedded().render(LanguageOf(ctx), id, args)
}

// Err is [ID.Text] as an error, for a function whose errors are shown in the chat.
func (id ID) Err(ctx context.Context, args ...any) error { return errors.New(id.Text(ctx, args...)) }

// Grouped is an argument that is written with the language's thousands separators.
type Grouped int64

type languageKey struct{}

// WithLanguage returns a context under which notices are rendered in the given language.
func WithLanguage(ctx context.Context, tag language.Tag) context.Context {
	return context.WithValue(ctx, languageKey{}, tag)
}

// LanguageOf returns the language that ctx carries, or English.
func LanguageOf(ctx context.Context) language.Tag {
	if tag, ok := ctx.Value(languageKey{}).(language.Tag); ok {
		return tag
	}
	return language.English
}

// forPrinter adapts an argument to message.Printer, which groups the digits of every integer.
func forPrinter(arg any) any {
	switch n := arg.(type) {
	case Grouped:
		return int64(n)
	case int:
		return digits(n)
	case int64:
		return digits(n)
	}
	return arg
}

// digits is an integer that selects a plural form and is written without separators.
type digits int64

func (n digits) Format(f fmt.State, verb rune) {
	fmt.Fprintf(f, fmt.FormatString(f, verb), int64(n))
}

func (n digits) PluralForm(tag language.Tag, _ int) (plural.Form, int) {
	size := int(max(n, -n))
	return plural.Cardinal.MatchPlural(tag, size, 0, 0, 0, 0), size
}
