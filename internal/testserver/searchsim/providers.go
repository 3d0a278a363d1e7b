package searchsim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/testserver"
)

type object = map[string]any

// A reply's body is JSON, unless it is a string.
type reply struct {
	status int
	body   any
}

func (r reply) write(w http.ResponseWriter) {
	if text, ok := r.body.(string); ok {
		http.Error(w, text, r.status)
		return
	}
	testserver.WriteJSON(w, r.status, r.body)
}

// list gives results under a provider's names for the address and the snippet.
func list(results []Result, address, snippet string) []object {
	objects := []object{}
	for _, r := range results {
		objects = append(objects, object{"title": r.Title, address: r.URL, snippet: r.Snippet})
	}
	return objects
}

func fits(query string, letters int) bool {
	return query != "" && utf8.RuneCountInString(query) <= letters
}

func (s *Server) tavily(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, text string) reply { return reply{status, object{"detail": object{"error": text}}} }
	var in struct{ Query string }
	switch err := json.NewDecoder(r.Body).Decode(&in); {
	case r.Header.Get("Authorization") != "Bearer "+Key:
		refuse(401, "Unauthorized: missing or invalid API key.").write(w)
	case err != nil, !fits(in.Query, 400):
		refuse(400, "Query is missing or too long.").write(w)
	default:
		s.serve(w, Search{"tavily", in.Query, ""}, map[Fault]reply{
			Quota:     refuse(432, "This request exceeds your plan's set usage limit."),
			RateLimit: {429, object{"error": "Your request has been blocked due to excessive requests."}},
			Outage:    {502, "Bad Gateway"},
		}, func(results []Result) any {
			return object{"query": in.Query, "answer": nil, "results": list(results, "url", "content")}
		})
	}
}

func (s *Server) serpAPI(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, text string) reply { return reply{status, object{"error": text}} }
	switch {
	case r.FormValue("api_key") != Key:
		refuse(401, "Invalid API key: "+r.FormValue("api_key")).write(w)
	case r.FormValue("q") == "":
		refuse(400, "Missing query `q` parameter.").write(w)
	default:
		s.serve(w, Search{"serpapi", r.FormValue("q"), r.FormValue("hl")}, map[Fault]reply{
			Quota:     refuse(429, "Your account has run out of searches."),
			RateLimit: refuse(429, "Your account has exceeded its hourly throughput limit."),
			Outage:    {503, object{"search_metadata": object{"status": "Error"}, "error": "We couldn't get valid results."}},
		}, func(results []Result) any {
			if len(results) == 0 {
				return object{"search_metadata": object{"status": "Success"}, "error": "Google hasn't returned any results for this query."}
			}
			return object{"search_metadata": object{"status": "Success"}, "organic_results": list(results, "link", "snippet")}
		})
	}
}

func (s *Server) brave(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code string) reply {
		return reply{status, object{"type": "ErrorResponse",
			"error": object{"status": status, "code": code, "detail": strings.ToLower(code)}}}
	}
	switch query := r.FormValue("q"); {
	case r.Header.Get("X-Subscription-Token") != Key:
		refuse(422, "SUBSCRIPTION_TOKEN_INVALID").write(w)
	case !fits(query, 400), len(strings.Fields(query)) > 50:
		refuse(422, "VALIDATION").write(w)
	default:
		s.serve(w, Search{"brave", query, r.FormValue("search_lang")}, map[Fault]reply{
			Quota:     refuse(429, "QUOTA_LIMITED"),
			RateLimit: refuse(429, "RATE_LIMITED"),
			Outage:    {503, "Service Unavailable"},
		}, func(results []Result) any {
			if len(results) == 0 {
				return object{"type": "search"}
			}
			return object{"type": "search", "web": object{"results": list(results, "url", "description")}}
		})
	}
}

func (s *Server) searxng(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.FormValue("format") != "json":
		reply{200, "<html>Results</html>"}.write(w)
	case r.FormValue("q") == "":
		reply{400, object{"error": "No query"}}.write(w)
	default:
		s.serve(w, Search{"searxng", r.FormValue("q"), r.FormValue("language")}, map[Fault]reply{
			NoJSON:    {403, "Forbidden"},
			RateLimit: {429, "Too Many Requests"},
			Outage:    {200, object{"results": []any{}, "unresponsive_engines": [][]string{{"google", "timeout"}}}},
		}, func(results []Result) any {
			return object{"results": list(results, "url", "content"), "unresponsive_engines": []any{}}
		})
	}
}

func (s *Server) wikipedia(w http.ResponseWriter, r *http.Request) {
	refuse := func(code string) reply { return reply{200, object{"error": object{"code": code, "info": code}}} }
	switch {
	case !strings.Contains(r.UserAgent(), "(http"):
		reply{403, "Please set a user-agent and respect our robot policy."}.write(w)
	case r.FormValue("format") != "json", r.FormValue("formatversion") != "2", r.FormValue("generator") != "search",
		!fits(r.FormValue("gsrsearch"), 300):
		refuse("badvalue").write(w)
	default:
		s.serve(w, Search{"wikipedia", r.FormValue("gsrsearch"), r.FormValue("uselang")}, map[Fault]reply{
			RateLimit: {429, "Too Many Requests"},
			Outage:    refuse("cirrussearch-backend-error"),
		}, func(results []Result) any {
			if len(results) == 0 {
				return object{"batchcomplete": true}
			}
			pages := list(results, "fullurl", "extract")
			for i, page := range pages {
				page["index"] = i + 1
			}
			slices.Reverse(pages) // only index gives the order
			return object{"batchcomplete": true, "query": object{"pages": pages}}
		})
	}
}
