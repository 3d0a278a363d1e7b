package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

func serpAPI() service {
	return service{home: "https://serpapi.com", needsKey: true, request: askSerpAPI, parse: parseSerpAPI}
}

func askSerpAPI(ctx context.Context, p Provider, query string) (*http.Request, error) {
	return get(ctx, p.BaseURL+"/search.json",
		map[string]string{"engine": "google_light", "q": query, "hl": p.Language, "api_key": p.APIKey})
}

func parseSerpAPI(status int, body []byte) (results []Result, err error) {
	reply := decode[struct {
		Metadata struct{ Status string }                       `json:"search_metadata"`
		Results  []struct{ Title, Link, Snippet, Date string } `json:"organic_results"`
		Error    string
	}](body)
	switch {
	case status == http.StatusForbidden && reply.Error != "":
		return nil, fmt.Errorf("%w (%s)", ErrBadKey, reply.Error)
	case status == http.StatusTooManyRequests && strings.Contains(reply.Error, "run out"):
		return nil, ErrQuota // only the text tells it from the hourly limit
	case status != http.StatusOK, reply.Metadata.Status != "Success":
		return nil, byStatus(status, reply.Error)
	}
	// With a success, Error only says that nothing matched.
	for _, r := range reply.Results {
		results = append(results, Result{r.Title, r.Link, dated(r.Date, r.Snippet)})
	}
	return results, nil
}
