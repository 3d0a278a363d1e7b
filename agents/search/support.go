package search

import (
	"context"
	_ "embed" // for the prompt
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/documents"
	"github.com/switchboard/switchboard/internal/expert/cite"
	"github.com/switchboard/switchboard/internal/expert/figures"
	"github.com/switchboard/switchboard/internal/expert/prompt"
)

const (
	maxQuotes    = 2  // for one source
	maxCorrected = 10 // figures named in an objection
)

var (
	//go:embed prompts/cited.tmpl
	citedText       string
	citedCorrection = prompt.New[[]string]("cited", citedText)
)

// Check objects to the figures that are not in the sources cited for them.
func (t *toolbox) Check(ctx context.Context, w agents.Work, answer string) string {
	var list []string
	a := resolve(ctx, w, agents.Answer{Text: answer, Evidence: w.Evidence})
	if len(a.Sources) == 0 {
		a.Sources = w.Sources
	}
	for _, f := range unsupported(ctx, w.Question, a) {
		if len(list) < maxCorrected && !slices.Contains(list, f.Text) {
			list = append(list, f.Text)
		}
	}
	if list == nil {
		return ""
	}
	// Without an objection the figures go straight to being marked, which is safe.
	objection, _ := citedCorrection.Render(ctx, list)
	return objection
}

// unsupported finds the figures that are not in the sources which their sentence
// cites. A sentence that cites none may draw on all of the answer's, unless a
// query ran: it is then the SQL expert's to check.
func unsupported(ctx context.Context, q agents.Question, a agents.Answer) (found []figures.Figure) {
	if len(a.Sources) == 0 {
		return nil
	}
	checked := map[string][]figures.Figure{} // by the sources allowed
	for _, claim := range cite.Claims(a.Text) {
		if !strings.ContainsAny(claim.Text, "0123456789") || claim.Sources == nil && len(a.Queries) > 0 {
			continue
		}
		key := fmt.Sprint(claim.Sources)
		if _, ok := checked[key]; !ok {
			evidence := a.Evidence
			if claim.Sources != nil {
				evidence.Sources = pick(a.Sources, claim.Sources)
			}
			checked[key] = figures.Unsupported(a.Text, figures.SupportFor(agents.ScopeOf(ctx), q, evidence))
		}
		for _, f := range checked[key] {
			if claim.Start <= f.Start && f.Start < claim.End {
				found = append(found, f)
			}
		}
	}
	return found
}

func pick(sources []agents.Source, numbers []int) (picked []agents.Source) {
	for _, n := range numbers {
		if n <= len(sources) {
			picked = append(picked, sources[n-1])
		}
	}
	return picked
}

// attribute cites documents for a text that cites nothing, as a small model's often does. It
// does so only if, for each sentence with a figure, one passage has words of it and all its figures.
func attribute(q agents.Question, text string, read []agents.Source) (cited string, ok bool) {
	for _, claim := range cite.Claims(text) {
		written := text[claim.Start:claim.End]
		if !strings.ContainsAny(claim.Text, "0123456789") {
			cited += written
			continue
		}
		n := 1 + slices.IndexFunc(read, func(s agents.Source) bool {
			support := figures.SupportFor(agents.Scope{}, q, agents.Evidence{Sources: []agents.Source{s}})
			return s.URL == "" && documents.Quote(claim.Text, s.Text) != "" && len(figures.Unsupported(claim.Text, support)) == 0
		})
		words := strings.TrimRight(written, ".!?。 \n")
		if n == 0 || strings.ContainsAny(words, "`|") { // a citation would break code or a table
			return text, false
		}
		cited, ok = fmt.Sprintf("%s%s [%d]%s", cited, words, n, written[len(words):]), true
	}
	return cited, ok
}

// quote gives each cited document the sentences of its own that bear out what is said of it.
func quote(a *agents.Answer) {
	claims := cite.Claims(a.Text)
	for i, source := range a.Sources {
		if source.URL != "" {
			continue
		}
		var quotes []string
		add := func(claim cite.Claim) {
			q := cite.WithoutAddresses(documents.Quote(claim.Text, source.Text))
			if q != "" && len(quotes) < maxQuotes && !slices.Contains(quotes, q) {
				quotes = append(quotes, q)
			}
		}
		for j, claim := range claims {
			if !slices.Contains(claim.Sources, i+1) {
				continue
			}
			add(claim)
			// A citation that closes a paragraph is also for the sentences that lead up to it.
			for j--; j >= 0 && claims[j].Sources == nil && len(quotes) == 0; j-- {
				add(claims[j])
			}
		}
		a.Sources[i].Quote = strings.Join(quotes, " … ")
	}
}
