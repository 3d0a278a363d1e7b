package model

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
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

	// said is the server's objection to the request, fit for a log. words is all of
	// it, with its codes and in lower case, to be searched and never shown.
	said, words string
}

func (f *fault) Error() string { return f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

// fail makes a fault that begins with the config key to look at.
func (s *server) fail(kind faultKind, key, format string, args ...any) *fault {
	return &fault{kind: kind, err: fmt.Errorf("%s%s: %w", s.prefix, key, fmt.Errorf(format, args...))}
}

// explain turns an error from go-openai or the network into a fault.
func (s *server) explain(err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	switch {
	case errors.Is(err, openai.ErrReasoningToolsRequireResponses):
		return s.rejection(http.StatusBadRequest, `"tools need the Responses API"`)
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

// quote makes another party's words fit for an error: one short line, without secrets.
func (s *server) quote(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(s.redact(text)), " "))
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
