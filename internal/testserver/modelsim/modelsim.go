// Package modelsim is a scripted OpenAI-compatible server on loopback. It serves
// Chat Completions, Responses, a model list and embeddings, and refuses the
// requests that OpenAI refuses.
package modelsim

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/model"
)

// Name is the model that the server lists. It answers to any name.
const Name = "sim"

// A Response is what the model does about one request.
type Response struct {
	Text  string
	Calls []model.ToolCall // one without an ID is given a fresh one

	// Status refuses the request with this HTTP status, and Text as the message.
	Status int
	// RetryAfter goes with Status. On its own it means a 429.
	RetryAfter time.Duration
	// Hang sends nothing at all.
	Hang bool
	// Cut ends the stream half-way, with no finish reason.
	Cut bool
	// Hold stalls the stream half-way until it is closed.
	Hold <-chan struct{}
	// CutOff finishes as a model does that has run out of room.
	CutOff bool

	// FirstToken delays the first word, and PerSecond paces the rest. Zero is at once.
	FirstToken time.Duration
	PerSecond  float64
}

// Call returns a tool call. A string is taken as the arguments as they are;
// anything else is encoded as JSON.
func Call(name string, args any) model.ToolCall {
	text, ok := args.(string)
	if !ok {
		text = encode(args)
	}
	return model.ToolCall{Name: name, Arguments: text}
}

// A Server is a running model. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	http    *httptest.Server
	stop    context.CancelFunc
	window  int
	key     string
	forget  bool
	callIDs atomic.Int64

	mu       sync.Mutex
	script   func(Request) Response
	requests []Request
}

// An Option changes how a server behaves.
type Option func(*Server)

// Window refuses requests of more than this many tokens. The default is 128,000.
func Window(tokens int) Option { return func(s *Server) { s.window = tokens } }

// Key refuses requests without this API key. By default any will do.
func Key(key string) Option { return func(s *Server) { s.key = key } }

// Forget keeps no requests, for long runs.
func Forget() Option { return func(s *Server) { s.forget = true } }

// New starts a server. script is called for each valid chat or responses
// request, perhaps from several goroutines at once, and may block.
func New(script func(Request) Response, options ...Option) *Server {
	s := &Server{script: script, window: 128_000}
	for _, option := range options {
		option(s)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.completions(parseChat, newChatWriter))
	mux.HandleFunc("POST /v1/responses", s.completions(parseResponses, newResponsesWriter))
	mux.HandleFunc("POST /v1/embeddings", embeddings)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		testserver.WriteJSON(w, http.StatusOK, object{"object": "list", "data": []object{{"id": Name, "object": "model"}}})
	})
	closing, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.key != "" && r.Header.Get("Authorization") != "Bearer "+s.key {
			refuse(w, http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided.")
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(closing, cancel)()
		mux.ServeHTTP(w, r.WithContext(ctx))
	}))
	s.URL = s.http.URL + "/v1"
	return s
}

// Close ends every open request and stops the server.
func (s *Server) Close() {
	s.stop()
	s.http.CloseClientConnections()
	s.http.Close()
}

// SetScript replaces the script for the requests to come.
func (s *Server) SetScript(script func(Request) Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests lists the chat and responses requests so far, refused ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(req Request) func(Request) Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.forget {
		s.requests = append(s.requests, req)
	}
	return s.script
}

func (s *Server) completions(parse func([]byte) Request, newWriter func(io.Writer, Request) writer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		req := parse(body)
		req.Ctx = r.Context()
		code := "invalid_request"
		if req.Refused == "" && req.Tokens+req.maxTokens > s.window {
			code = "context_length_exceeded"
			req.Refused = fmt.Sprintf("This model's maximum context length is %d tokens; you requested %d.",
				s.window, req.Tokens+req.maxTokens)
		}
		script := s.record(req)
		if req.Refused != "" {
			refuse(w, http.StatusBadRequest, code, req.Refused)
			return
		}
		s.respond(w, req, script(req), newWriter(w, req))
	}
}

func (s *Server) respond(w http.ResponseWriter, req Request, resp Response, out writer) {
	if resp.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int((resp.RetryAfter+time.Second-1)/time.Second)))
		w.Header().Set("Retry-After-Ms", strconv.FormatInt(resp.RetryAfter.Milliseconds(), 10))
	}
	switch {
	case resp.Status != 0:
		refuse(w, resp.Status, "scripted", resp.Text)
	case resp.RetryAfter > 0:
		refuse(w, http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached.")
	case resp.Hang:
		<-req.Ctx.Done()
	default:
		resp.Calls = slices.Clone(resp.Calls)
		for i := range resp.Calls {
			if resp.Calls[i].ID == "" {
				resp.Calls[i].ID = fmt.Sprint("call_", s.callIDs.Add(1))
			}
		}
		stream(req.Ctx, w, resp, out)
	}
}

type object = map[string]any

func refuse(w http.ResponseWriter, status int, code, message string) {
	testserver.WriteJSON(w, status, object{"error": object{"message": message, "type": "invalid_request_error", "code": code}})
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("modelsim: %v", err))
	}
	return string(data)
}
