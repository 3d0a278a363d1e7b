package agents

import (
	"context"
	"slices"
	"time"

	"github.com/switchboard/switchboard/model"
)

// A Scope is what one conversation remembers and may use. It travels in the
// context and is never saved with a run, so a run that resumes has the rights
// of that moment. The zero Scope has no memory and allows everything.
type Scope struct {
	// Summary stands for the turns before History, which is oldest first.
	Summary string
	History []Turn
	// Private reports that the memory holds rows or documents of the team's.
	Private bool

	// Experts, unless nil, are the only ones open here.
	Experts []string
	// Closed names the databases and document sets that must stay unknown here.
	Closed []string
	// Uploads are the files that were dropped into the conversation, oldest first.
	Uploads []Upload

	// Instructions, Tone and Audience are the operator's, for this channel.
	Instructions, Tone, Audience string
	// Model, unless nil, replaces each expert's own.
	Model model.Model
	// Reviewers, if any, must approve an answer before the asker sees it.
	Reviewers []string

	// Tools are further tools for the expert of the given name.
	Tools map[string][]Tool
	// Verified, unless nil, lists the reviewed examples for a database.
	Verified func(ctx context.Context, database string) ([]Example, error)
	// Talk, unless nil, returns what people wrote: in the conversation when
	// since is zero, and otherwise in its channel since then. more reports
	// that older messages were left unread.
	Talk func(ctx context.Context, since time.Time) (text string, more bool, err error)
}

// A Turn is a finished exchange, as memory holds it.
type Turn struct {
	Speaker  string `json:"speaker,omitempty"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
	Route    string `json:"route,omitempty"`
	// Note is the SQL or the sources behind the answer, in short.
	Note string `json:"note,omitempty"`
	// Checked reports that evidence supported each figure in the answer.
	Checked bool `json:"checked,omitempty"`
}

// An UploadKind says what an upload's content is.
type UploadKind string

// The kinds of upload.
const (
	Spreadsheet UploadKind = "spreadsheet" // a CSV, TSV or XLSX file as it came
	Document    UploadKind = "document"    // a document, a text file or a recording as it came
	Image       UploadKind = "image"
)

// An Upload is a file that belongs to a conversation.
type Upload struct {
	// ID is never used for other content, so it can key a cache.
	ID, Name string
	Kind     UploadKind
	Read     func(ctx context.Context) ([]byte, error)
}

// An Example is a question and the SQL that a reviewer confirmed for it.
type Example struct {
	Question string `json:"question"`
	SQL      string `json:"sql"`
}

type scopeKey struct{}

// WithScope returns a context that carries s.
func WithScope(ctx context.Context, s Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, &s)
}

// ScopeOf returns the Scope that ctx carries, or the zero Scope.
func ScopeOf(ctx context.Context) Scope {
	if s, ok := ctx.Value(scopeKey{}).(*Scope); ok {
		return *s
	}
	return Scope{}
}

// Allows reports whether the named database or document set may be used.
func (s Scope) Allows(source string) bool { return !slices.Contains(s.Closed, source) }

// ModelOr returns the conversation's model, or m if it has none of its own.
func (s Scope) ModelOr(m model.Model) model.Model {
	if s.Model != nil {
		return s.Model
	}
	return m
}

func (s Scope) allowsExpert(name string) bool {
	return s.Experts == nil || slices.Contains(s.Experts, name)
}
