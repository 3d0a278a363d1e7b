package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// wikipediaHome stands for each language's own host.
const wikipediaHome = "https://wikipedia.org"

func wikipedia() service {
	return service{home: wikipediaHome, atOnce: 3, request: askWikipedia, parse: parseWikipedia}
}

func askWikipedia(ctx context.Context, p Provider, query string) (*http.Request, error) {
	language, _, _ := strings.Cut(strings.ToLower(cmp.Or(p.Language, edition(query))), "-")
	if p.BaseURL == wikipediaHome {
		p.BaseURL = "https://" + language + ".wikipedia.org"
	}
	return get(ctx, p.BaseURL+"/w/api.php", map[string]string{
		"action": "query", "format": "json", "formatversion": "2", "uselang": language,
		"generator": "search", "gsrsearch": shorten(keywords(query), 300), "gsrlimit": strconv.Itoa(maxResults),
		"prop": "extracts|info", "inprop": "url", "exintro": "1", "explaintext": "1",
	})
}

// keywords drops a question's grammar, since every word sent must match. A
// capital past the first word marks a name, as in "The Who".
func keywords(query string) string {
	var kept []string
	for i, word := range strings.Fields(strings.ReplaceAll(query, "?", " ")) {
		if !terms.Filler(word) && (i > 0 || !terms.Filler(strings.ToLower(word)) || word == strings.ToUpper(word)) {
			kept = append(kept, word)
		}
	}
	return cmp.Or(strings.Join(kept, " "), query)
}

// edition guesses a language from a script. Han comes after the scripts that
// are mixed with it.
func edition(query string) string {
	for _, e := range []struct {
		script   *unicode.RangeTable
		language string
	}{
		{unicode.Hangul, "ko"}, {unicode.Hiragana, "ja"}, {unicode.Katakana, "ja"}, {unicode.Han, "zh"},
		{unicode.Cyrillic, "ru"}, {unicode.Arabic, "ar"}, {unicode.Hebrew, "he"}, {unicode.Thai, "th"}, {unicode.Devanagari, "hi"},
	} {
		if strings.ContainsFunc(query, func(r rune) bool { return unicode.Is(e.script, r) }) {
			return e.language
		}
	}
	return "en"
}

func parseWikipedia(status int, body []byte) (results []Result, err error) {
	type page struct {
		Title, FullURL, Extract string
		Index                   int
	}
	reply := decode[*struct {
		Query struct{ Pages []page }
		Error struct{ Code, Info string }
	}](body)
	switch {
	case status != http.StatusOK, reply == nil:
		return nil, byStatus(status, "")
	case reply.Error.Code == "ratelimited":
		return nil, ErrRateLimited
	case reply.Error.Code != "":
		return nil, fmt.Errorf("%w (%s)", ErrUnavailable, reply.Error.Code)
	}
	slices.SortFunc(reply.Query.Pages, func(a, b page) int { return a.Index - b.Index })
	for _, p := range reply.Query.Pages {
		results = append(results, Result{p.Title, p.FullURL, p.Extract})
	}
	return results, nil
}
