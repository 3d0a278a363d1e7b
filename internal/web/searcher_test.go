package web_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/searchsim"
	"github.com/switchboard/switchboard/internal/web"
)

var providers = []string{"tavily", "serpapi", "brave", "searxng", "wikipedia"}

func start(t *testing.T) *searchsim.Server {
	sim := searchsim.New(func(query string) (results []searchsim.Result) {
		if query == "nothing" {
			return nil
		}
		results = []searchsim.Result{
			{Title: "R&amp;D", URL: "https://a.example/", Snippet: "a <strong>bold</strong>\n claim: x < 3"},
			{Title: "Again", URL: "https://a.example/"}, {Title: "Script", URL: "javascript:alert(1)"},
		}
		for i := range 8 {
			results = append(results, searchsim.Result{URL: fmt.Sprint("https://b.example/", i)})
		}
		return results
	})
	t.Cleanup(sim.Close)
	return sim
}

func searcher(t *testing.T, base, key string, names ...string) *web.Searcher {
	t.Helper()
	var list []web.Provider
	for _, name := range names {
		list = append(list, web.Provider{Name: name, APIKey: key, BaseURL: base + "/"})
	}
	s, err := web.NewSearcher(list...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryProvider(t *testing.T) {
	for _, name := range providers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := start(t)
			s := searcher(t, sim.URL, searchsim.Key, name)
			sim.Fail(name, searchsim.RateLimit, searchsim.Outage, searchsim.None)
			got, err := s.Search(t.Context(), strings.Repeat("한국어검색어입니다 ", 100))
			want := web.Result{Title: "R&D", URL: "https://a.example/", Snippet: "a bold claim: x < 3"}
			if err != nil || len(got) != 5 || got[0] != want || got[1].Title != "https://b.example/0" {
				t.Errorf("got %+v, %v", got, err)
			}
			if got, err := s.Search(t.Context(), "nothing"); got != nil || err != nil {
				t.Errorf("no match: got %v, %v", got, err)
			}
			for fault, want := range map[searchsim.Fault]error{
				searchsim.Outage: web.ErrUnavailable, searchsim.RateLimit: web.ErrRateLimited, searchsim.Garbage: web.ErrRefused,
			} {
				sim.Fail(name, fault)
				if _, err := s.Search(t.Context(), "bridge"); !errors.Is(err, want) {
					t.Errorf("error = %v, want %v", err, want)
				}
			}
		})
	}
}

func TestKeysAndQuotas(t *testing.T) {
	for _, name := range providers[:3] {
		sim := start(t)
		err := searcher(t, sim.URL, "wrong+secret", name).Check(t.Context())
		if !errors.Is(err, web.ErrBadKey) || !strings.HasPrefix(err.Error(), "search.api_key") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: error = %v", name, err)
		}
		sim.Fail(name, searchsim.Quota)
		if _, err := searcher(t, sim.URL, searchsim.Key, name).Search(t.Context(), "a"); !errors.Is(err, web.ErrQuota) || len(sim.Searches()) != 1 {
			t.Errorf("%s: error = %v after %d tries", name, err, len(sim.Searches()))
		}
	}
}

func TestBrokenConnectionHidesKeyAndQuery(t *testing.T) {
	t.Parallel()
	sim := start(t)
	sim.Handle("/broken/", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	_, err := searcher(t, sim.URL+"/broken", "secret", "serpapi").Search(t.Context(), "merger plans")
	if !errors.Is(err, web.ErrUnavailable) || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "merger") {
		t.Errorf("error = %v", err)
	}
}

func TestFallback(t *testing.T) {
	sim := start(t)
	s := searcher(t, sim.URL, searchsim.Key, "tavily", "searxng")
	sim.Fail("tavily", searchsim.Quota)
	if got, err := s.Search(t.Context(), "bridge"); len(got) != 5 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := s.Search(t.Context(), "nothing"); !errors.Is(err, web.ErrQuota) {
		t.Errorf("with an empty fallback: error = %v", err)
	}
	sim.Fail("tavily")
	sim.Fail("searxng", searchsim.NoJSON)
	if err := s.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "search.fallbacks.base_url") || !strings.Contains(err.Error(), "search.formats") {
		t.Errorf("Check = %v", err)
	}
}

func TestWikipediaEditionAndKeywords(t *testing.T) {
	sim := start(t)
	s := searcher(t, sim.URL, "", "wikipedia")
	for _, query := range []string{"Who is the drummer of The Who?", "BTS 데뷔", "東京の人口", "北京人口"} {
		if _, err := s.Search(t.Context(), query); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, search := range sim.Searches() {
		got = append(got, search.Language+" "+search.Query)
	}
	if want := []string{"en drummer The Who", "ko BTS 데뷔", "ja 東京の人口", "zh 北京人口"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadSettingsNameTheKey(t *testing.T) {
	for p, want := range map[web.Provider]string{
		{Name: "bing"}:                             "search.provider",
		{Name: "Tavily"}:                           "search.api_key",
		{Name: "brave", APIKey: "a b"}:             "search.api_key",
		{Name: "searxng"}:                          "search.base_url",
		{Name: "wikipedia", Language: "a.example"}: "search.language",
	} {
		if _, err := web.NewSearcher(p); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v: error = %v, want %s", p, err, want)
		}
	}
}
