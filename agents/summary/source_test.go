package summary_test

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/summary"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/searchsim"
	"github.com/switchboard/switchboard/internal/web"
	"github.com/switchboard/switchboard/model"
)

var noon = time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)

func talk(_ context.Context, since time.Time) (string, bool, error) {
	return map[time.Time]string{{}: "factthreadx", noon.AddDate(0, 0, -1): "factdayx", noon.AddDate(0, 0, -7): "factweekx"}[since], since.Equal(noon.AddDate(0, 0, -7)), nil
}

func forbidden(context.Context, time.Time) (string, bool, error) {
	return "", false, errors.New("the bot may not read this channel")
}

func TestSources(t *testing.T) {
	history := []agents.Turn{{Speaker: "Ada", Question: "factaskedx", Answer: "factansweredx"}}
	shared := agents.Scope{Talk: talk, Uploads: []agents.Upload{
		file("plan.md", "factplanx"), file("week plan.md", "factspacedx"), file("회의록.txt", "factkoreanx"), file("empty.txt", " "),
		{ID: "sales.csv", Name: "sales.csv", Kind: agents.Spreadsheet},
	}}
	for _, c := range []struct {
		arguments  string
		scope      agents.Scope
		attached   []string
		text, note string
	}{
		{"thread", agents.Scope{Talk: talk, Summary: "factoldx", History: history}, nil, "Said: factthreadx factoldx factaskedx factansweredx", "this conversation"},
		{"", agents.Scope{History: history}, nil, "Said: factaskedx factansweredx", ""},
		{"thread", agents.Scope{Talk: forbidden, History: history}, nil, "Said: factaskedx", "may not read"},
		{"dense DAY", shared, nil, "Said: factdayx", "last 24 hours"},
		{"week", shared, nil, "Said: factweekx", "Older messages were not read"},
		{"this", shared, nil, "Said: factthreadx", ""},
		{"refine Week Plan.md", shared, nil, "Said: factspacedx", "refine"},
		{"회의록.txt를", shared, nil, "Said: factkoreanx", ""},
		{"this", shared, []string{"plan.md", "empty.txt", "회의록.txt"}, "Said: factplanx factkoreanx", "empty.txt was not read"},
		{"factpastedx " + strings.Repeat("a long day ", 60), shared, nil, "Said: factpastedx", "the text"},
		{"myplan.md", shared, nil, `no file here is called "myplan.md"`, ""},
		{"sales.csv", shared, nil, "ask a question about this spreadsheet", ""},
		{"thread", agents.Scope{}, nil, "nothing has been said", ""},
		{"day", agents.Scope{}, nil, "no channel", ""},
		{"day", agents.Scope{Talk: forbidden}, nil, "may not read this channel", ""},
		{"https://example.com/a", shared, nil, "does not open links", ""},
	} {
		r := start(t, summary.Config{}, faithful, window)
		r.scope = c.scope
		a := r.ask(t, c.arguments, c.attached...)
		if !strings.Contains(a.Text, c.text) || !noted(a, c.note) || strings.HasPrefix(c.text, "Said") != (len(r.Requests()) > 0) {
			t.Errorf("%.40q gave %+v; want %q with the note %q", c.arguments, a, c.text, c.note)
		}
	}
}

func TestOtherWordsReachTheModelAsTheRequest(t *testing.T) {
	r := start(t, summary.Config{}, faithful, window)
	r.scope = agents.Scope{Talk: talk, Tone: "formal"}
	r.ask(t, "day 한국어로")
	r.ask(t, "day")
	wished, plain := r.Requests()[0], r.Requests()[1]
	if !strings.Contains(wished.LastUser(), "request: 한국어로") || !strings.Contains(plain.LastUser(), "language of the text") || !strings.Contains(plain.System, "formal") {
		t.Errorf("prompts = %q and %q", wished.Body, plain.Body)
	}
}

func site(t *testing.T) (*searchsim.Server, summary.Config) {
	s := searchsim.New(nil)
	t.Cleanup(s.Close)
	return s, summary.Config{Pages: web.NewReader([]netip.Prefix{s.Range()})}
}

func TestLinks(t *testing.T) {
	pages, cfg := site(t)
	link := pages.Page("/news", "text/plain", "factpagex")
	r := start(t, cfg, faithful, window)
	for _, arguments := range []string{link, "(" + link + "). dense", link + "를 요약", "<" + link + ">"} {
		if a := r.ask(t, arguments); a.Text != "Said: factpagex" || len(a.Sources) != 1 || a.Sources[0].URL != link || !a.Private {
			t.Errorf("%q gave %+v", arguments, a)
		}
	}
	if a := r.ask(t, pages.URL+"/gone"); !strings.Contains(a.Text, "the page was not read") || a.Sources != nil {
		t.Errorf("a missing page gave %+v", a)
	}
	visits := len(pages.Visits())
	a, err := r.run(t.Context(), agents.Question{Text: link, Original: "a model rewrote this"}, false)
	if err != nil || !strings.Contains(a.Text, "a person wrote") || len(pages.Visits()) != visits {
		t.Errorf("a model's link gave %+v, %v", a, err)
	}
}

func TestTheToolOpensOnlyWhatAPersonWroteAndShowsNoDraft(t *testing.T) {
	pages, cfg := site(t)
	link := pages.Page("/news", "text/plain", "factpagex")
	r := start(t, cfg, func(req modelsim.Request) modelsim.Response {
		switch {
		case req.Tools == nil:
			return faithful(req)
		case req.ToolResults() != nil:
			return modelsim.Response{Text: "Here it is."}
		}
		var calls []model.ToolCall
		for _, source := range []string{link, link + "?rows=42", link[:len(link)-1]} {
			calls = append(calls, modelsim.Call("summarize", map[string]string{"source": source}))
		}
		return modelsim.Response{Calls: calls}
	}, window)
	var err error
	r.expert, err = agents.New(agents.Config{Profile: agents.Profile{Name: "general"}, Model: r.model, Tools: []agents.Tool{r.tool}})
	must(t, err)
	r.scope.History = []agents.Turn{{Question: "See " + link + ".", Answer: "Or " + link + "?rows=42"}}

	a := r.ask(t, "What does it say?")
	results := r.Requests()[2].ToolResults()
	if !strings.Contains(results[0], "<data>\nSaid: factpagex") || !strings.Contains(results[1], "a person wrote") || !strings.Contains(results[2], "a person wrote") {
		t.Errorf("results = %q", results)
	}
	if !slices.Equal(pages.Visits(), []string{"/news"}) || !slices.Equal(r.drafts, []string{"Here it is."}) || len(a.Sources) != 1 || !noted(a, "Method: single") {
		t.Errorf("visits %q, drafts %q, answer %+v", pages.Visits(), r.drafts, a)
	}
}
