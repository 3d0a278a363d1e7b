// Package notice is the catalogue of what the bot itself says in a chat:
// replies to commands, refusals, statuses, notes and warnings. What only a
// model, a log or an operator reads does not belong here.
//
// An entry is an [ID], declared in this package's file for its area, and a text
// in each file of the folder languages. The first lines of en.toml describe the
// format. A file also says how its language is recognised and what the commands
// are called in it, so a further language is one more file, named by its BCP 47 tag.
//
//	text := notice.Querying.Text(ctx, database)
//
// Code may branch on an ID, but never on a text.
package notice

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/text/language"
)

// An ID names an entry, as "section.key" of a language's file.
type ID string

// Text renders the entry in the language that ctx carries, or in English if
// that language lacks it. An integer is written as plain digits, so that ids
// and years stay whole; wrap it in [Grouped] for thousands separators. A
// time.Duration, a time.Time or a [Day] is written as the language does.
// Nothing is escaped. Text is safe for concurrent use.
func (id ID) Text(ctx context.Context, args ...any) string {
	return embedded().render(LanguageOf(ctx), id, args...)
}

// Err is [ID.Text] as an error, for a function whose errors are shown in the chat.
func (id ID) Err(ctx context.Context, args ...any) error { return errors.New(id.Text(ctx, args...)) }

type languageKey struct{}

// WithLanguage returns a context under which notices are rendered in the given language.
func WithLanguage(ctx context.Context, tag language.Tag) context.Context {
	return context.WithValue(ctx, languageKey{}, func() language.Tag { return tag })
}

// WithChoice is [WithLanguage] for a language that takes work to find. choose
// is called at most once, for the first notice.
func WithChoice(ctx context.Context, choose func() language.Tag) context.Context {
	return context.WithValue(ctx, languageKey{}, sync.OnceValue(choose))
}

// LanguageOf returns the language that ctx carries, or English.
func LanguageOf(ctx context.Context) language.Tag {
	if choose, ok := ctx.Value(languageKey{}).(func() language.Tag); ok {
		return choose()
	}
	return language.English
}

// Languages lists those that have a file. English is the first.
func Languages() (tags []language.Tag) {
	for _, t := range embedded() {
		tags = append(tags, t.tag)
	}
	return tags
}

// ForLocale returns the language for a locale such as "ko-KR", which is English if none is nearer.
func ForLocale(locale string) language.Tag { return embedded().find(language.Make(locale)).tag }
