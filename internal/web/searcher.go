// Package web searches the web through one of several providers, and reads
// pages without reaching private addresses.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// Wikipedia blocks clients that do not say whom to contact.
const userAgent = "Switchboard/1 (https://github.com/switchboard/switchboard) Go-http/1"

const (
	maxResults = 5
	maxSnippet = 1200 // characters
)

// The ways in which a search fails. Finding nothing is not one of them.
var (
	ErrBadKey      = errors.New("the key was refused")
	ErrQuota       = errors.New("the quota is spent")
	ErrRateLimited = errors.New("too many searches at once")
	ErrUnavailable = errors.New("the service is not answering")
	// ErrRefused is any other refusal, such as a wrong address or setting.
	ErrRefused = errors.New("the request was refused")
)

// A Provider is a search service and the account there.
type Provider struct {
	// Name is tavily, serpapi, brave, searxng or wikipedia.
	Name   string
	APIKey string
	// BaseURL replaces the service's scheme and host. SearXNG needs one.
	BaseURL string
	// Language is a code such as "ko". Tavily takes none. Without it, Wikipedia
	// goes by the script of each query.
	Language string
}

// A Result is a page that a search found. Title and Snippet are plain text.
type Result struct{ Title, URL, Snippet string }

// A service is one provider's side of the wire.
type service struct {
	home     string // the default BaseURL
	needsKey bool
	atOnce   int // the most requests under way; zero means 16
	request  func(ctx context.Context, p Provider, query string) (*http.Request, error)
	// parse wraps a sentinel error, or leaves a failure to [byStatus].
	parse func(status int, body []byte) ([]Result, error)
}

var services = map[string]func() service{
	"brave":     brave,
	"searxng":   searxng,
	"serpapi":   serpAPI,
	"tavily":    tavily,
	"wikipedia": wikipedia,
}

// A Searcher is safe for concurrent use.
type Searcher struct{ accounts []*account }

// NewSearcher returns a Searcher that asks the first provider, and each later
// one when those before it fail. It calls none of them yet.
func NewSearcher(providers ...Provider) (*Searcher, error) {
	if len(providers) == 0 {
		return nil, errors.New("search.provider: name a provider")
	}
	s := &Searcher{}
	for i, p := range providers {
		section := "search"
		if i > 0 {
			section = "search.fallbacks"
		}
		a, err := newAccount(section, p)
		if err != nil {
			return nil, err
		}
		s.accounts = append(s.accounts, a)
	}
	return s, nil
}

func newAccount(section string, p Provider) (*account, error) {
	p.Name, p.APIKey = strings.ToLower(strings.TrimSpace(p.Name)), strings.TrimSpace(p.APIKey)
	if services[p.Name] == nil {
		return nil, fmt.Errorf("%s.provider: %q is unknown; use one of %s", section, p.Name,
			strings.Join(slices.Sorted(maps.Keys(services)), ", "))
	}
	service := services[p.Name]()
	p.BaseURL = strings.TrimRight(cmp.Or(p.BaseURL, service.home), "/")
	switch {
	case service.needsKey && p.APIKey == "":
		return nil, fmt.Errorf("%s.api_key: %s needs a key; wikipedia is a provider that needs none", section, p.Name)
	case strings.ContainsFunc(p.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("%s.api_key: it holds a space or a stray character; copy it again", section)
	case !isWebAddress(p.BaseURL):
		return nil, fmt.Errorf("%s.base_url: %s needs an address such as https://search.example.com", section, p.Name)
	case strings.Trim(strings.ToLower(p.Language), "abcdefghijklmnopqrstuvwxyz-") != "":
		return nil, fmt.Errorf(`%s.language: %q is not a language code such as "en" or "ko"`, section, p.Language)
	case p.Name == "brave" && p.Language != "" && braveLanguage(p.Language) == "":
		slog.Warn("Brave cannot search in this language, and will choose one itself", "key", section+".language", "language", p.Language)
	}
	return &account{Provider: p, service: service, section: section, slots: make(chan struct{}, cmp.Or(service.atOnce, 16))}, nil
}

// Search returns up to five results; none and a nil error mean that nothing
// matched. An error wraps the sentinel of each provider that failed. It is
// written for the operator and holds neither the key nor the query.
func (s *Searcher) Search(ctx context.Context, query string) ([]Result, error) {
	if query = shorten(query, 400); query == "" {
		return nil, nil
	}
	var errs []error
	for _, a := range s.accounts {
		results, err := a.search(ctx, query)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			slog.WarnContext(ctx, "web search failed", "error", err)
			errs = append(errs, err)
			continue
		}
		if len(results) > 0 {
			return results, nil
		}
		// That a narrower fallback has nothing does not show that the web has nothing.
		break
	}
	return nil, errors.Join(errs...)
}

// Check makes one search with each provider. Its error names the setting to fix.
func (s *Searcher) Check(ctx context.Context) error {
	var errs []error
	for _, a := range s.accounts {
		_, err := a.search(ctx, "weather")
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// shorten keeps within what every provider takes: 50 words and n characters.
func shorten(query string, n int) string {
	words := strings.Fields(query)
	letters := []rune(strings.Join(words[:min(len(words), 50)], " "))
	return string(letters[:min(len(letters), n)])
}

var tags = lazy.Regexp(`(?i)</?(a|b|i|u|p|em|strong|span|div|mark|br|sup|sub|font|img)(\s[^<>]*)?/?>`)

func plain(text string, n int) string {
	return clip.Line(html.UnescapeString(tags().ReplaceAllString(text, "")), n)
}

// clean drops repeats and results that are not web pages.
func clean(results []Result) (kept []Result) {
	for _, r := range results {
		r.URL = strings.ReplaceAll(strings.TrimSpace(r.URL), " ", "%20")
		if len(kept) < maxResults && isWebAddress(r.URL) && !slices.ContainsFunc(kept, func(k Result) bool { return k.URL == r.URL }) {
			kept = append(kept, Result{cmp.Or(plain(r.Title, 200), r.URL), r.URL, plain(r.Snippet, maxSnippet)})
		}
	}
	return kept
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" &&
		len(address) <= 2048 && !strings.ContainsFunc(address, unicode.IsSpace)
}

// dated lets the model tell news from old news.
func dated(date, snippet string) string {
	if date == "" {
		return snippet
	}
	return "(" + date + ") " + snippet
}
