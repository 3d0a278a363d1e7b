package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// errLimiter is SearXNG's limiter at work. It allows four API requests an hour, so waiting is no cure.
var errLimiter = fmt.Errorf("%w (HTTP 429)", ErrRateLimited)

func searxng() service { return service{request: askSearXNG, parse: parseSearXNG} }

func askSearXNG(ctx context.Context, p Provider, query string) (*http.Request, error) {
	// A word that starts with ! picks an engine, or redirects to another site.
	words := strings.Fields(query)
	for i, word := range words {
		words[i] = strings.TrimLeft(word, "!")
	}
	return get(ctx, p.BaseURL+"/search", map[string]string{"q": strings.Join(words, " "), "format": "json", "language": p.Language})
}

func parseSearXNG(status int, body []byte) (results []Result, err error) {
	reply := decode[struct {
		Results      []struct{ Title, URL, Content, PublishedDate string }
		Unresponsive [][]any `json:"unresponsive_engines"`
		Error        string
	}](body)
	switch {
	case status == http.StatusForbidden:
		return nil, fmt.Errorf("%w (HTTP 403): add json to search.formats in the instance's settings.yml", ErrRefused)
	case status == http.StatusTooManyRequests:
		return nil, errLimiter
	case status != http.StatusOK, reply.Results == nil:
		return nil, byStatus(status, reply.Error)
	case len(reply.Results) == 0 && len(reply.Unresponsive) > 0:
		return nil, fmt.Errorf("%w: its engines failed: %v", ErrUnavailable, reply.Unresponsive)
	}
	for _, r := range reply.Results {
		day, _, _ := strings.Cut(r.PublishedDate, "T")
		results = append(results, Result{r.Title, r.URL, dated(day, r.Content)})
	}
	return results, nil
}
