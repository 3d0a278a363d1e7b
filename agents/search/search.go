// Package search is the expert that reads the web, the team's documents and the
// files shared in a conversation, and cites only what it read.
//
// Its model reads text that anyone may have written, so two rules are kept by
// code. A page is opened only at an address that a person wrote or a search
// returned. And once the model may have seen something private, a web query is
// sent only if it can be rebuilt from words that people typed or that public
// results held; see [Config.AllowPrivate].
package search

import (
	"context"
	_ "embed" // for the prompt
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/expert/cite"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/expert/prompt"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/web"
	"github.com/switchboard/switchboard/model"
)

type promptData struct {
	Web, Pages, Documents bool
	Sets                  []documents.Set
}

var (
	//go:embed prompts/search.tmpl
	promptText   string
	instructions = prompt.New[promptData]("search", promptText)
)

const (
	outlineTokens = 240 // for all sets together, in the router's prompt
	cachedUploads = 8
)

// Config sets up the expert. Each of Web, Pages and Index may be nil.
type Config struct {
	Model model.Model
	Web   *web.Searcher
	Pages *web.Reader
	Index *documents.Index
	// Files reads uploads. With none, only their text is read, and no scanned page.
	Files *perceive.Reader
	// AllowPrivate lets the model write any web query, whatever it has seen.
	//
	// Without it, no word or number that only rows, documents or the model
	// supplied is sent. The model still chooses among the permitted words and
	// among the results to open, and a hostile page could agree a code with it.
	AllowPrivate bool
	// MaxSteps is as in [agents.Config].
	MaxSteps int
}

// New returns the expert named "search".
func New(cfg Config) (*agents.Expert, error) {
	if cfg.Model == nil {
		return nil, errors.New("the search expert needs a model")
	}
	tools := newToolbox(cfg)
	return agents.New(agents.Config{
		Profile: agents.Profile{
			Name: "search", Kind: "fact",
			Help:        notice.AboutSearch.Plain,
			Description: "Looks up facts about people, companies, products, places, events and news, and reads documents and policies.",
			Examples: []string{
				"Who is the current mayor of Lyon?",
				"How many visitors did the Louvre have last year?",
				"광안대교는 어느 회사가 지었나요?",
			},
			Offer: tools.offer,
		},
		Model: cfg.Model, MaxSteps: cfg.MaxSteps, Check: tools.Check, Finish: tools.Finish,
		Brief: func(ctx context.Context, q agents.Question, tokens int) (agents.Brief, error) {
			brief, err := tools.Brief(ctx, q, tokens)
			brief.MustCall = len(brief.Tools) > 0
			if tag, sure := notice.Detect(q.Text); sure && tag != language.English && agents.ScopeOf(ctx).ModelOr(cfg.Model).Info().Held {
				// A small model otherwise answers in the language of its instructions.
				name := display.English.Tags().Name(tag)
				brief.Hints = strings.TrimSpace(fmt.Sprintf("%s\nWrite the answer in %s (%s).", brief.Hints, name, display.Self.Name(tag)))
			}
			return brief, err
		},
	})
}

// A toolbox is the search tools with their guards.
// Its methods fit the fields of [agents.Config] that have their names.
type toolbox struct {
	cfg                                  Config
	webSearch, readPage, searchDocuments agents.Tool
	uploads                              *lru.Cache[string, upload]
}

// newToolbox returns the tools that [New] uses. Their results are sized for cfg.Model.
func newToolbox(cfg Config) *toolbox {
	t := &toolbox{cfg: cfg}
	t.uploads, _ = lru.New[string, upload](cachedUploads) // it fails only for a size below 1
	t.webSearch = agents.NewTool("web_search", "Search the public web.", t.searchWeb)
	t.readPage = agents.NewTool("read_page", "Read a web page or PDF whose address the person gave or web_search returned.", t.read)
	t.searchDocuments = agents.NewTool("search_documents",
		"Search the team's documents and the files shared in this conversation.", t.searchFiles)
	return t
}

// Brief gives the tools that are usable in this conversation, and says how to
// use them. The model is told nothing of what the documents hold.
func (t *toolbox) Brief(ctx context.Context, q agents.Question, _ int) (brief agents.Brief, err error) {
	scope := agents.ScopeOf(ctx)
	data := promptData{Web: t.cfg.Web != nil, Sets: t.sets(scope)}
	data.Pages = t.cfg.Pages != nil && (data.Web || len(addresses(scope, agents.Work{Question: q})) > 0)
	data.Documents = len(data.Sets) > 0 || len(sharedFiles(scope)) > 0
	if data.Documents {
		brief.Tools = append(brief.Tools, t.searchDocuments)
	}
	if data.Web {
		brief.Tools = append(brief.Tools, t.webSearch)
	}
	if data.Pages {
		brief.Tools = append(brief.Tools, t.readPage)
	}
	if len(sharedFiles(scope)) > 0 {
		brief.Hints = "Files were shared in this conversation; search_documents reads them."
	}
	brief.Instructions, err = instructions.Render(ctx, data)
	return brief, err
}

// resolve leaves an answer with only the citations and links that are real, and the sources that it cites.
func resolve(ctx context.Context, w agents.Work, a agents.Answer) agents.Answer {
	known, read := addresses(agents.ScopeOf(ctx), w), a.Sources
	a.Text, a.Sources = cite.Resolve(a.Text, read, func(address string) bool {
		// A document's own link may be passed on, but only whole: a part of one is the model's choice.
		return slices.Contains(known, address) || slices.ContainsFunc(read, func(s agents.Source) bool {
			return s.URL == "" && slices.Contains(addressesIn(s.Text), address)
		})
	})
	return a
}

// Finish settles an answer's citations, quotes what bears them out, marks the
// figures that the sources lack, and says so when nothing supports it.
func (t *toolbox) Finish(ctx context.Context, w agents.Work, a agents.Answer) (agents.Answer, error) {
	read := a.Sources
	if a = resolve(ctx, w, a); len(a.Sources) == 0 && len(a.Queries) == 0 {
		if text, ok := attribute(w.Question, a.Text, read); ok {
			a.Text, a.Sources = text, read
			a = resolve(ctx, w, a)
			a.Add(agents.Evidence{Notes: []string{notice.CitedByCode.Text(ctx)}})
		}
	}
	switch {
	case len(a.Sources) > 0:
		quote(&a)
	case len(read) > 0:
		a.Sources = read
		a.Add(agents.Evidence{Notes: []string{notice.NothingCited.Text(ctx)}})
	case slices.ContainsFunc(w.Messages, reportsOutage): // a note already says why there is no source
	case len(a.Queries) == 0:
		a.Add(agents.Evidence{Notes: []string{notice.NoSourceFound.Text(ctx)}})
	}
	figures.Flag(ctx, &a, unsupported(ctx, w.Question, a))
	return a, nil
}

func (t *toolbox) offer(ctx context.Context) (offer agents.Offer, open bool) {
	scope := agents.ScopeOf(ctx)
	var lines []string
	if t.cfg.Web != nil {
		lines = append(lines, "the web.")
	}
	if files := sharedFiles(scope); len(files) > 0 {
		var names []string
		for _, file := range slices.Backward(files) {
			names = append(names, file.Name)
		}
		offer.Words = names
		lines = append(lines, "the files shared here:\n"+prompt.Quote(clip.Line(strings.Join(names, "; "), 200)))
	}
	sets := t.sets(scope)
	for _, set := range sets {
		line := strings.TrimSpace("the team's documents, policies and guides in " + set.Name + ". " + set.Description)
		topics, err := t.cfg.Index.Outline(ctx, set.Name)
		if err != nil {
			slog.WarnContext(ctx, "routing without a document outline", "error", err)
		}
		if len(topics) > 0 {
			line += "\n" + prompt.Quote(clip.Tokens(strings.Join(topics, "; "), outlineTokens/len(sets)))
		}
		lines, offer.Words = append(lines, line), append(append(offer.Words, set.Name), topics...)
	}
	offer.Detail = strings.Join(lines, "\n")
	return offer, len(lines) > 0
}

func (t *toolbox) sets(scope agents.Scope) []documents.Set {
	return slices.DeleteFunc(t.cfg.Index.Sets(), func(s documents.Set) bool { return !scope.Allows(s.Name) })
}

// room is how many tokens one tool result may take.
func (t *toolbox) room(ctx context.Context) int {
	const most = 4000
	m := agents.ScopeOf(ctx).ModelOr(t.cfg.Model)
	if m == nil {
		return most
	}
	return min(m.Info().ContextTokens*2/5, most)
}
