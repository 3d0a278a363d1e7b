package model

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// rejection classifies an error that the server sent, with its HTTP status or,
// within a stream, with none.
func (s *server) rejection(status int, body string) *fault {
	doc := errorIn(gjson.Parse(body))
	message, codes := cmp.Or(messageOf(doc), http.StatusText(status)), codesOf(doc)
	// A broker such as OpenRouter wraps the words of the provider behind it.
	if raw := doc.Get("metadata.raw").String(); gjson.Valid(raw) {
		cause := errorIn(gjson.Parse(raw))
		message, codes = message+": "+messageOf(cause), codes+codesOf(cause)
	} else if raw != "" {
		message += ": " + raw
	}
	status = cmp.Or(status, int(doc.Get("code").Int()))
	said := s.quote(message)
	if status != 0 {
		said = strconv.Itoa(status) + " " + said
	}
	words := strings.ToLower(message + codes)
	if f := s.denial(status, words, said); f != nil {
		return f
	}
	f := s.objection(status, words, said)
	f.words, f.said = words, said
	return f
}

func errorIn(doc gjson.Result) gjson.Result {
	if doc.IsArray() {
		doc = doc.Get("0")
	}
	if inner := doc.Get("error"); inner.Type != gjson.Null {
		return inner
	}
	return doc
}

func messageOf(doc gjson.Result) string {
	// A validator's list also repeats the request, which must stay out of logs.
	for _, path := range []string{"detail.0", "message.detail.0"} {
		if problem := doc.Get(path); problem.IsObject() {
			return problem.Get("loc").Raw + " " + problem.Get("msg").Str
		}
	}
	return cmp.Or(doc.Get("message").Str, doc.Get("detail").Str, doc.Str)
}

func codesOf(doc gjson.Result) string {
	return " " + doc.Get("code").String() + " " + doc.Get("type").Str + " " + doc.Get("param").Str
}

// denial returns the fault if the trouble is with the account or the size of the
// request, which no other form of it would mend.
func (s *server) denial(status int, words, said string) *fault {
	switch {
	case strings.Contains(words, "insufficient_quota") || status == http.StatusPaymentRequired:
		return s.fail(misconfigured, "api_key", "the account is out of credit; add some, or use another key")
	case status == http.StatusTooManyRequests || status == 0 && strings.Contains(words, "rate_limit"):
		return s.fail(limited, "name", "%s is rate-limited (%s); wait, raise the limit or add a fallback", s.Name, said)
	case status == http.StatusUnauthorized || containsAny(words, "api key not valid", "valid api key", "invalid_api_key"):
		// Some servers repeat a part of the key, so their words are left out.
		return s.fail(misconfigured, "api_key", "missing or refused; give a valid key for this server, and any headers it needs")
	case status == http.StatusRequestEntityTooLarge || saysOverflow(words):
		return s.fail(overflow, "context_tokens", "the server says %q; set it no higher than the server's window", said)
	}
	return nil
}

func (s *server) objection(status int, words, said string) *fault {
	missing := status == http.StatusNotFound || status < 500 && containsAny(words, unknownModelSigns...)
	switch {
	case missing && strings.Contains(words, "deployment"):
		return s.fail(misconfigured, "name", "the server has no deployment %q; name a deployment, not its model", s.Name)
	case missing && strings.Contains(words, "model"):
		return s.fail(misconfigured, "name", "the server has no model %q for this key; name one that it lists", s.Name)
	case status == http.StatusForbidden:
		return s.fail(misconfigured, "api_key", "not allowed (%s); check the key's permissions", said)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return s.fail(misconfigured, "base_url", "the API is not at this address (%s); it usually ends in /v1", said)
	case status == 0 || status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return s.fail(transient, "base_url", "the server failed (%s); try later, or add a fallback", said)
	case containsAny(words, "reasoning_effort", "reasoning.effort"):
		return s.fail(refused, "reasoning_effort", "refused (%s); choose another or leave it out", said)
	}
	return s.fail(refused, "name", "%s refused the request (%s)", s.Name, said)
}

var (
	unknownModelSigns = []string{
		"model_not_found", "not found", "does not exist", "invalid model", "unknown model", "not a valid model",
	}

	inputSigns  = []string{"context", "prompt", "input", "token", "message", "conversation", "sequence"}
	excessSigns = []string{
		"too long", "too_long", "too large", "too many", "exceed", "overflow", "not fit", "longer than", "larger than",
		"greater than the", "more than max", "must be <=", "reduce the length", "maximum context", "maximum prompt",
		"context length", "context size", "context window", "input length",
	}
	// otherExcessSigns name limits that a shorter prompt would not meet.
	otherExcessSigns = []string{
		"deadline", "timeout", "quota", "rate limit", "rate_limit", "per minute", "please wait", "too many requests",
		"budget", "schema", "call_id", ".id'", ".name'", "image",
	}
	// outputNames hold a sign of the input, though they speak of the reply.
	outputNames = []string{"max_tokens", "max_completion_tokens", "max_output_tokens", "completion tokens", "output tokens"}
)

// saysOverflow reports whether an error says that there is too much input.
// Every server has its own sentence for it, so the parts are looked for.
func saysOverflow(words string) bool {
	if containsAny(words, "context_length_exceeded", "maximum context length") {
		return true
	}
	for _, name := range outputNames {
		words = strings.ReplaceAll(words, name, "")
	}
	return containsAny(words, inputSigns...) && containsAny(words, excessSigns...) && !containsAny(words, otherExcessSigns...)
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}
