package web_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/searchsim"
	"github.com/switchboard/switchboard/internal/web"
)

func TestBraveIsSentItsOwnNameForALanguage(t *testing.T) {
	for language, want := range map[string]string{
		"ko": "ko", "ko-KR": "ko", "ja": "jp", "ja-JP": "jp", "jp": "jp", "zh": "zh-hans", "zh-TW": "zh-hant", "zh-Hant": "zh-hant",
		"pt": "pt-br", "pt-PT": "pt-pt", "pt-AO": "pt-pt", "no": "nb", "en-GB": "en-gb", "EN-us": "en", "sw": "", "": "",
	} {
		sim := start(t)
		s, err := web.NewSearcher(web.Provider{Name: "brave", APIKey: searchsim.Key, BaseURL: sim.URL, Language: language})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := s.Search(t.Context(), "bridge"); err != nil {
			t.Fatal(err)
		}
		if got := sim.Searches()[0].Language; got != want {
			t.Errorf("search_lang for %q = %q, want %q", language, got, want)
		}
	}
}

func TestSearXNGsLimiterIsNamed(t *testing.T) {
	t.Parallel()
	sim := start(t)
	sim.Fail("searxng", searchsim.RateLimit)
	err := searcher(t, sim.URL, "", "searxng").Check(t.Context())
	if !errors.Is(err, web.ErrRateLimited) || !strings.Contains(err.Error(), "server.limiter") || strings.Contains(err.Error(), "wait") {
		t.Errorf("error = %v, want one that names server.limiter", err)
	}
}
