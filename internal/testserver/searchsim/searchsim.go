// Package searchsim is a loopback server that speaks for five search providers
// and serves pages. It refuses the requests that they are documented to refuse.
package searchsim

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"sync"
)

// Key is the API key that every provider accepts.
const Key = "searchsim-key"

// A Result is a page that a search finds.
type Result struct{ Title, URL, Snippet string }

// A Fault is a way for a provider to fail, each in its own words.
type Fault int

// The faults. A provider without accounts has no Quota, and ignores it.
const (
	None Fault = iota
	Quota
	RateLimit
	Outage
	// Garbage is a 200 that is not JSON, as from a proxy's sign-in page.
	Garbage
	// NoJSON is a SearXNG with its default settings.
	NoJSON
)

// A Search is a well-formed request with the right key.
type Search struct{ Provider, Query, Language string }

// A Server is safe for concurrent use.
type Server struct {
	// URL is the base URL of every provider, and of the pages.
	URL string

	server *httptest.Server
	mux    *http.ServeMux
	find   func(query string) []Result

	mu       sync.Mutex
	faults   map[string][]Fault
	searches []Search
	visits   []string
}

// New starts a server on which every search finds what find returns. A
// result's URL that starts with a slash is one of the server's own pages.
func New(find func(query string) []Result) *Server {
	s := &Server{mux: http.NewServeMux(), find: find, faults: map[string][]Fault{}}
	api := http.NewServeMux()
	api.HandleFunc("POST /search", s.tavily)
	api.HandleFunc("GET /search.json", s.serpAPI)
	api.HandleFunc("GET /res/v1/web/search", s.brave)
	api.HandleFunc("GET /search", s.searxng)
	api.HandleFunc("GET /w/api.php", s.wikipedia)
	api.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits = append(s.visits, r.URL.RequestURI())
		s.mu.Unlock()
		s.mux.ServeHTTP(w, r)
	})
	s.server = httptest.NewUnstartedServer(api)
	s.URL = "http://" + s.server.Listener.Addr().String()
	s.server.Start()
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// Range holds the server's address alone, for a page reader to allow.
func (s *Server) Range() netip.Prefix {
	addr := netip.MustParseAddrPort(s.server.Listener.Addr().String()).Addr()
	return netip.PrefixFrom(addr, addr.BitLen())
}

// Page serves body at path, and returns its address.
func (s *Server) Page(path, contentType, body string) string {
	return s.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write([]byte(body)) // a reader may leave early
	}))
}

// Handle is [Server.Page] for a page that does more, such as redirect.
func (s *Server) Handle(path string, h http.Handler) string {
	s.mux.Handle((&url.URL{Path: path}).EscapedPath(), h)
	return s.URL + path
}

// Fail has the named provider's next searches meet these faults, one each. The
// last one stays.
func (s *Server) Fail(provider string, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[provider] = faults
}

// Searches lists the searches so far, those that met a fault included.
func (s *Server) Searches() []Search {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.searches)
}

// Visits lists the path and query of every other request so far.
func (s *Server) Visits() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.visits)
}

// serve records a search and answers with the provider's reply for its fault,
// or else with the body that found makes of the results.
func (s *Server) serve(w http.ResponseWriter, search Search, faults map[Fault]reply, found func([]Result) any) {
	s.mu.Lock()
	s.searches = append(s.searches, search)
	fault := None
	if queue := s.faults[search.Provider]; len(queue) > 0 {
		fault, s.faults[search.Provider] = queue[0], queue[min(1, len(queue)-1):]
	}
	s.mu.Unlock()

	w.Header().Set("Retry-After", "0") // keeps tests quick
	if fault == Garbage {
		reply{http.StatusOK, "<html>Sign in to continue</html>"}.write(w)
		return
	}
	if r, ok := faults[fault]; ok {
		r.write(w)
		return
	}
	results := slices.Clone(s.find(search.Query))
	for i, r := range results {
		if r.URL != "" && r.URL[0] == '/' {
			results[i].URL = s.URL + r.URL
		}
	}
	reply{http.StatusOK, found(results)}.write(w)
}
