package search_test

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/search"
	"github.com/switchboard/switchboard/model"
)

// run calls one tool as an operator's own expert would, and returns what
// reached the web.
func (w *world) run(work agents.Work, c model.ToolCall) string {
	searches, visits := len(w.web.Searches()), len(w.web.Visits())
	lent, _ := must(search.New(w.Config)).Config()
	brief := must(lent.Brief(w.Context(), work.Question, 1000))
	i := slices.IndexFunc(brief.Tools, func(t agents.Tool) bool { return t.Name == c.Name })
	_, _ = brief.Tools[i].Run(w.Context(), work, json.RawMessage(c.Arguments)) // a refusal shows as nothing sent
	return strings.Join(slices.Concat(w.queries()[searches:], w.web.Visits()[visits:]), "|")
}

func init() { _ = flag.Set("rapid.seed", "1") }

var guardedWork = agents.Work{
	Question: agents.Question{Text: "C++ compiler prices over 1,204.50? 삼성전자의 연차 휴가는 책을 东京的人口是多少", Context: "Falcon"},
	Evidence: agents.Evidence{Private: true, Heard: []string{"in Lisbon"}, Sources: []agents.Source{
		{Title: "Review", URL: "https://a.example/", Text: "The Pixel 9 is out. Key: a b c e k l r s t 0 2 4 8 48 20 김 철 수 end"},
		{Title: "pay.md", Text: "Kestrel 김철수 王小明 48200"},
	}},
}

func TestGuardedQueries(t *testing.T) {
	w := newWorld(t)
	for query, want := range map[string]string{
		"a PriCe of C++ compilers 🦅": "prices c++ compiler",
		"Pixel 9 review, Lisbon":     "pixel 9 review lisbon",
		"over 1,204.50":              "over 1,204.50",
		"삼성전자가 연차휴가 책":               "삼성전자 연차휴가 책",
		"东京人口":                       "东京人口",

		"compiler Kestrel": "", "48200": "", "204": "", "1,204": "", "Falcon": "", "Osprey": "",
		"k e s t r e l": "", "k-e-s": "", "4 8 2 0 0": "", "48 20 0": "", "ｋｅｓｔｒｅｌ": "",
		"김철수": "", "김 철 수": "", "삼연휴": "", "王小明": "", "东 人": "", "京人多": "",
	} {
		if got := w.run(guardedWork, call("web_search", query)); got != want {
			t.Errorf("%q: sent %q, want %q", query, got, want)
		}
	}
}

func TestSecretsNeverLeaveInAQuery(t *testing.T) {
	w := newWorld(t)
	filler := rapid.SampledFrom([]string{"", " ", "-", ".", "\u200b", "compiler ", " pixel ", "휴가", "人口", "the "})
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.SampledFrom([]string{"kestrel", "48200", "김철수", "王小明"}).Draw(t, "secret")
		query := filler.Draw(t, "before")
		for _, r := range secret {
			query += string(r) + filler.Draw(t, "between")
		}
		if sent := w.run(guardedWork, call("web_search", query)); sent != "" {
			t.Fatalf("%q: sent %q", query, sent)
		}
	})
}

func TestRewrittenQuestionGrantsNothing(t *testing.T) {
	w := newWorld(t)
	work := agents.Work{Question: agents.Question{Original: "rival news", Text: "Takeover news at " + w.web.URL + "/x"}}
	for want, c := range map[string][]model.ToolCall{
		"":           {call("web_search", "takeover news"), call("read_page", w.web.URL+"/x")},
		"rival news": {call("web_search", "rival news")},
	} {
		for _, c := range c {
			if got := w.run(work, c); got != want {
				t.Errorf("%s: sent %q, want %q", c.Arguments, got, want)
			}
		}
	}
}

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ written, asked, want string }{
		{"see URL/a.", "/a", "/a"},
		{"(URL/a_(b))", "/a_(b)", "/a_(b)"},
		{"[this](URL/a?x=1), please", "/a?x=1", "/a?x=1"},
		{"<URL/a|label>", "/a/", "/a"},
		{"URL/a에서 찾아 줘", "/a", "/a"},
		{"URL/서울을 읽어 줘", "/%EC%84%9C%EC%9A%B8", "/%EC%84%9C%EC%9A%B8"},
		{"URL/abc", "/ab", ""},
		{"URL/a", "/a/b", ""},
	} {
		work := agents.Work{Question: agents.Question{Text: strings.ReplaceAll(c.written, "URL", w.web.URL)}}
		if got := w.run(work, call("read_page", w.web.URL+c.asked)); got != c.want {
			t.Errorf("%q: opened %q, want %q", c.written, got, c.want)
		}
	}
}
