package model

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// A faultKind says what is to be done about a failure.
type faultKind int

const (
	transient     faultKind = iota // a 5xx, a broken connection, a cut stream
	limited                        // a rate limit
	silent                         // a timeout
	blank                          // a reply with nothing in it
	misconfigured                  // no request will work until the operator acts
	refused                        // this request will not work here
	overflow                       // this request is too long
	abandoned                      // the caller has gone
)

// cost is how many of a server's tries a failure uses up.
func (k faultKind) cost() int {
	switch k {
	case transient, limited:
		return 1
	case blank:
		return 2
	case silent:
		return maxTries - 1 // a fallback is asked at once; the last server has one more chance
	default:
		return maxTries
	}
}

// isOutage reports whether other requests would fail in the same way.
func (k faultKind) isOutage() bool {
	return k == transient || k == silent || k == misconfigured
}

// A fault is one failed request. Its text holds no secret.
type fault struct {
	kind       faultKind
	err        error
	retryAfter time.Duration
	quirk      quirk // what the refusal teaches
}

func (f *fault) Error() string { return f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

// fail makes a fault that begins with the config key to look at.
func (s *server) fail(kind faultKind, key, format string, args ...any) *fault {
	return &fault{kind: kind, err: fmt.Errorf("%s%s: %w", s.prefix, key, fmt.Errorf(format, args...))}
}

const toolsFix = `this model refuses tools while it reasons; set api = "responses", or reasoning_effort = "none"`

// explain turns an error from go-openai or the network into a fault.
func (s *server) explain(err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	switch {
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return s.fail(refused, "api", toolsFix)
	case errors.Is(err, openai.ErrReasoningEffortUnsupported):
		return s.fail(misconfigured, "reasoning_effort", "%s does not accept %q; choose another or leave it out", s.Name, s.ReasoningEffort)
	case errors.Is(err, openai.ErrChatCompletionInvalidModel):
		return s.fail(misconfigured, "name", "%s is not a chat model; name one that is", s.Name)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // without the URL, which may hold a secret
	}
	kind := transient
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		kind = silent
	}
	return s.fail(kind, "base_url", "no answer (%s); check the address and that the server is running", s.quote(err.Error()))
}

// rejection classifies an error that the server sent, with its HTTP status or,
// within a stream, with none.
func (s *server) rejection(status int, body string) *fault {
	doc := gjson.Parse(body)
	if doc.IsArray() {
		doc = doc.Get("0")
	}
	if inner := doc.Get("error"); inner.Type != gjson.Null {
		doc = inner
	}
	message := cmp.Or(doc.Get("message").Str, doc.Get("detail").Str, doc.Str, http.StatusText(status))
	text := strings.ToLower(message + " " + doc.Get("code").String() + " " + doc.Get("type").Str)
	status = cmp.Or(status, int(doc.Get("code").Int()))
	said := s.quote(message)
	if status != 0 {
		said = strconv.Itoa(status) + " " + said
	}

	switch {
	case strings.Contains(text, "insufficient_quota") || status == http.StatusPaymentRequired:
		return s.fail(misconfigured, "api_key", "the account is out of credit; add some, or use another key")
	case status == http.StatusTooManyRequests || status == 0 && strings.Contains(text, "rate_limit"):
		return s.fail(limited, "name", "%s is rate-limited (%s); wait, raise the limit or add a fallback", s.Name, said)
	case status == http.StatusRequestEntityTooLarge || containsAny(text, overflowSigns...):
		return s.fail(overflow, "context_tokens", "the server says %q; set it no higher than the server's window", said)
	case status == http.StatusUnauthorized || containsAny(text, "api key not valid", "valid api key", "invalid_api_key"):
		// Some servers repeat a part of the key, so their words are left out.
		return s.fail(misconfigured, "api_key", "missing or refused; give a valid key for this server")
	case strings.Contains(text, "model") && (status == http.StatusNotFound || status < 500 && containsAny(text, unknownModelSigns...)):
		return s.fail(misconfigured, "name", "the server has no model %q for this key; name one that it lists", s.Name)
	case status == http.StatusForbidden:
		return s.fail(misconfigured, "api_key", "not allowed (%s); check the key's permissions", said)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return s.fail(misconfigured, "base_url", "the API is not at this address (%s); it usually ends in /v1", said)
	case status == 0 || status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return s.fail(transient, "base_url", "the server failed (%s); try later, or add a fallback", said)
	case strings.Contains(text, "tools with reasoning_effort"):
		return s.fail(refused, "api", toolsFix)
	case containsAny(text, "reasoning_effort", "reasoning.effort"):
		return s.fail(refused, "reasoning_effort", "refused (%s); choose another or leave it out", said)
	}
	f := s.fail(refused, "name", "%s refused the request (%s)", s.Name, said)
	f.quirk = quirkIn(text)
	return f
}

var (
	overflowSigns = []string{
		"context_length_exceeded", "maximum context length", "exceeds the context window", "prompt is too long",
		"maximum number of tokens allowed", "exceed_context_size", "exceeds the available context", "too large to process",
		"context size has been exceeded",
	}
	unknownModelSigns = []string{"model_not_found", "not found", "does not exist", "invalid model", "unknown model", "not a valid model"}
)

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// quote makes another party's words fit for an error: one short line, without the key.
func (s *server) quote(text string) string {
	if s.APIKey != "" {
		text = strings.ReplaceAll(text, s.APIKey, "[key]")
	}
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}

// retryAfter reads how long the server asks to be left alone. It is capped, so
// that one absurd header cannot switch a model off for good.
func retryAfter(h http.Header) time.Duration {
	wait, err := time.ParseDuration(h.Get("Retry-After-Ms") + "ms")
	if err != nil {
		wait, _ = time.ParseDuration(h.Get("Retry-After") + "s") // zero if it is a date
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); wait == 0 && err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), 10*time.Minute)
}
