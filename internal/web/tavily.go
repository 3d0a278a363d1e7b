package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
)

func tavily() service {
	return service{home: "https://api.tavily.com", needsKey: true, request: askTavily, parse: parseTavily}
}

func askTavily(ctx context.Context, p Provider, query string) (*http.Request, error) {
	body, err := json.Marshal(map[string]any{"query": query, "max_results": maxResults})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.BaseURL+"/search", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+p.APIKey)
	req.Header.Set("Content-Type", "application/json")
	return req, nil
}

func parseTavily(status int, body []byte) (results []Result, err error) {
	const planLimit, payAsYouGoLimit = 432, 433
	reply := decode[struct {
		Results []struct{ Title, URL, Content string }
		Detail  struct{ Error string }
		Error   string
	}](body)
	switch {
	case status == planLimit, status == payAsYouGoLimit:
		return nil, ErrQuota
	case status != http.StatusOK, reply.Results == nil:
		return nil, byStatus(status, cmp.Or(reply.Detail.Error, reply.Error))
	}
	for _, r := range reply.Results {
		results = append(results, Result{r.Title, r.URL, r.Content})
	}
	return results, nil
}
