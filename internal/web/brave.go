package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
)

func brave() service {
	return service{home: "https://api.search.brave.com", needsKey: true, request: askBrave, parse: parseBrave}
}

func askBrave(ctx context.Context, p Provider, query string) (*http.Request, error) {
	req, err := get(ctx, p.BaseURL+"/res/v1/web/search", map[string]string{
		"q": query, "count": strconv.Itoa(maxResults), "text_decorations": "false",
		"search_lang": braveLanguage(p.Language),
	})
	if err != nil {
		return nil, err
	}
	req.Header.Set("X-Subscription-Token", p.APIKey)
	return req, nil
}

// braveLanguages are the values of search_lang. Brave refuses any other.
const braveLanguages = `ar bg bn ca cs da de el en en-gb es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb nl pa pl
	pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant`

// braveLanguage returns Brave's name for a language, or "" if it has none.
func braveLanguage(code string) string {
	known := strings.Fields(braveLanguages)
	names := []string{strings.ToLower(code)}
	if tag, err := language.Parse(code); err == nil {
		base, _ := tag.Base()
		script, _ := tag.Script()
		region, _ := tag.Region()
		own := map[string]string{"ja": "jp", "no": "nb", "nn": "nb", "pt": "pt-pt"}[base.String()]
		with := func(part fmt.Stringer) string { return strings.ToLower(base.String() + "-" + part.String()) }
		names = append(names, with(script), with(region), base.String(), own)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(known, name) }); i >= 0 {
		return names[i]
	}
	return ""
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
