package web

import (
	"context"
	"net/http"
	"strconv"
)

func brave() service {
	return service{home: "https://api.search.brave.com", needsKey: true, request: askBrave, parse: parseBrave}
}

func askBrave(ctx context.Context, p Provider, query string) (*http.Request, error) {
	req, err := get(ctx, p.BaseURL+"/res/v1/web/search", map[string]string{
		"q": query, "count": strconv.Itoa(maxResults), "text_decorations": "false", "search_lang": p.Language,
	})
	if err != nil {
		return nil, err
	}
	req.Header.Set("X-Subscription-Token", p.APIKey)
	return req, nil
}

func parseBrave(status int, body []byte) (results []Result, err error) {
	reply := decode[struct {
		Type string
		Web  struct {
			Results []struct{ Title, URL, Description, Age string }
		}
		Error struct{ Code, Detail string }
	}](body)
	switch {
	case reply.Error.Code == "SUBSCRIPTION_TOKEN_INVALID":
		return nil, ErrBadKey
	case reply.Error.Code == "QUOTA_LIMITED":
		return nil, ErrQuota
	case status != http.StatusOK, reply.Type != "search":
		return nil, byStatus(status, reply.Error.Detail)
	}
	for _, r := range reply.Web.Results {
		results = append(results, Result{r.Title, r.URL, dated(r.Age, r.Description)})
	}
	return results, nil
}
