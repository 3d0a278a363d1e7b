package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/web"
	"github.com/switchboard/switchboard/model"
)

const (
	// outageMark starts what the model is told by a tool that could not search.
	outageMark = "Search is unavailable: "

	// internalMark heads a page from an allowed private range. A source that
	// holds it is not public, and a public page gains nothing by forging it.
	internalMark = "(A page on the team's own network.)"
)

type queryArgs struct {
	Query string `json:"query" jsonschema:"a few keywords"`
}

type pageArgs struct {
	URL string `json:"url"`
}

var errEmptyQuery = errors.New("the query is empty")

func (t *toolbox) searchWeb(ctx context.Context, w agents.Work, args queryArgs) (result agents.Result, err error) {
	query := args.Query
	if scope := agents.ScopeOf(ctx); t.guarded(scope, w) {
		var unknown []string
		if query, unknown = vocabularyOf(scope, w).rebuild(query); len(unknown) > 0 {
			result.Text = "Not sent. This conversation holds private data, so a web query may use only words that a person " +
				"wrote here or that a web result held. Search again without these:"
			result.Data, result.Notes = clip.Line(strings.Join(unknown, ", "), 300), []string{notice.SearchWithheld.Text(ctx)}
			return result, nil
		}
	}
	if strings.TrimSpace(query) == "" {
		return result, errEmptyQuery
	}
	agents.Status(ctx, "%s", notice.SearchingWeb.Text(ctx))
	found, err := t.cfg.Web.Search(ctx, query)
	switch {
	case err != nil:
		return unavailable(ctx, notice.ProviderFailed.Text(ctx, cause(err).Error())), nil
	case len(found) == 0:
		result.Text = "Nothing matched. Try fewer or other words."
	}
	for _, r := range found {
		result.Sources = append(result.Sources, agents.Source{Title: r.Title, URL: r.URL,
			Text: clip.Tokens(r.Snippet, t.room(ctx)/(len(found)+2))})
	}
	return result, nil
}

// guarded reports whether anything private may have shaped the model's query.
func (t *toolbox) guarded(scope agents.Scope, w agents.Work) bool {
	// The model that rewrote the question may have read the documents' outlines.
	rewritten := w.Question.Original != "" && len(t.sets(scope)) > 0
	return !t.cfg.AllowPrivate && (scope.Private || w.Question.Private || w.Private || rewritten)
}

func reportsOutage(m model.Message) bool {
	return m.Role == model.ToolResult && strings.HasPrefix(m.Text, outageMark)
}

func unavailable(ctx context.Context, why string) agents.Result {
	return agents.Result{
		Text:     outageMark + why + " Tell the person so; this does not mean that nothing matches.",
		Evidence: agents.Evidence{Notes: []string{notice.SearchUnavailable.Text(ctx, why)}},
	}
}

// cause leaves the details, which are the operator's, to the log.
func cause(err error) error {
	for _, kind := range []error{web.ErrBadKey, web.ErrQuota, web.ErrRateLimited, web.ErrRefused} {
		if errors.Is(err, kind) {
			return kind
		}
	}
	return web.ErrUnavailable
}

func (t *toolbox) read(ctx context.Context, w agents.Work, args pageArgs) (result agents.Result, err error) {
	address, ok := lookUp(addresses(agents.ScopeOf(ctx), w), args.URL)
	if !ok {
		return result, errors.New("not opened: only an address that a person wrote here or that web_search returned " +
			"can be read, exactly as it was given")
	}
	agents.Status(ctx, "%s", notice.ReadingAPage.Text(ctx))
	page, err := t.cfg.Pages.Open(ctx, address)
	if err != nil {
		return result, fmt.Errorf("the page was not read: %w", err)
	}
	passages := documents.Split("", page.Document)
	kept := excerpt(w.Question.Text, passages, t.room(ctx))
	if len(kept) < len(passages) {
		result.Text = "These are the parts of the page that bear most on the question."
	}
	source := agents.Source{Title: cmp.Or(page.Title, address), URL: address, Text: join(kept)}
	if page.Internal {
		source.Text, result.Private = internalMark+"\n"+source.Text, true
	}
	if gaps := page.Gaps(ctx); gaps != "" {
		result.Text += " In this document, " + gaps + "."
		result.Notes = []string{notice.GapsInOpened.Text(ctx, gaps)}
	}
	result.Sources = []agents.Source{source}
	return result, nil
}

// excerpt picks the passages that best match the question, then those from the
// start, while they fit. They come in the document's order.
func excerpt(question string, passages []documents.Passage, tokens int) []documents.Passage {
	const most = 40
	type key struct{ heading, text string }
	chosen := map[key]bool{}
	for _, p := range slices.Concat(documents.Rank(question, passages, most), passages[:min(len(passages), most)]) {
		if k, size := (key{p.Heading, p.Text}), model.Tokens(p.Heading+p.Text); !chosen[k] && (size <= tokens || len(chosen) == 0) {
			chosen[k], tokens = true, tokens-size
		}
	}
	var kept []documents.Passage
	for _, p := range passages {
		if k := (key{p.Heading, p.Text}); chosen[k] {
			chosen[k], kept = false, append(kept, p)
		}
	}
	return kept
}

func join(passages []documents.Passage) string {
	var parts []string
	heading := ""
	for _, p := range passages {
		if p.Heading != heading && p.Heading != "" {
			parts = append(parts, "# "+p.Heading)
		}
		heading, parts = p.Heading, append(parts, p.Text)
	}
	return strings.Join(parts, "\n\n")
}
