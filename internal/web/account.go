package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	searchTimeout = 15 * time.Second // for one provider, retries included
	maxRetryAfter = 5                // seconds; the person is waiting
	maxReply      = 4 << 20
)

// An account is a provider, ready to call.
type account struct {
	Provider
	service
	section string // of the config
	slots   chan struct{}
}

// providerClient is an ordinary one: the operator chose its addresses, and a
// SearXNG usually has a private one.
var providerClient = &http.Client{CheckRedirect: func(req *http.Request, via []*http.Request) error {
	if req.URL.Hostname() != via[0].URL.Hostname() || len(via) > maxRedirects {
		return http.ErrUseLastResponse // the key must not follow
	}
	return nil
}}

// search retries rate limits and outages, briefly.
func (a *account) search(ctx context.Context, query string) ([]Result, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = 250*time.Millisecond, 4
	last := ErrUnavailable
	results, err := backoff.Retry(ctx, func() (results []Result, _ error) {
		var header http.Header
		results, header, last = a.attempt(ctx, query)
		seconds, err := strconv.Atoi(header.Get("Retry-After"))
		switch {
		case last == nil:
			return results, nil
		case !errors.Is(last, ErrRateLimited) && !errors.Is(last, ErrUnavailable), seconds > maxRetryAfter:
			return nil, backoff.Permanent(last)
		case err == nil:
			return nil, backoff.RetryAfter(seconds)
		}
		return nil, last
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(3))
	if err != nil {
		return nil, a.explain(last, query)
	}
	return clean(results), nil
}

func (a *account) attempt(ctx context.Context, query string) ([]Result, http.Header, error) {
	select {
	case a.slots <- struct{}{}:
		defer func() { <-a.slots }()
	case <-ctx.Done():
		return nil, nil, ErrRateLimited
	}
	req, err := a.request(ctx, a.Provider, query)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrRefused, withoutURL(err))
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "application/json")
	resp, err := providerClient.Do(req)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, withoutURL(err))
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	results, err := a.parse(resp.StatusCode, body)
	return results, resp.Header, err
}

// withoutURL unwraps an error that would print the address, with any key in it.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

// A failure is a sentinel in the words that the operator needs.
type failure struct {
	kind error
	text string
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.kind }

func (a *account) explain(err error, query string) error {
	// A server's message may repeat what it was sent.
	detail := strings.ReplaceAll(err.Error(), query, "…")
	if a.APIKey != "" {
		detail = strings.NewReplacer(a.APIKey, "…", url.QueryEscape(a.APIKey), "…").Replace(detail)
	}
	kind, key, fix := ErrRefused, "base_url", "check the address and the provider's settings"
	switch {
	case errors.Is(err, ErrBadKey) && a.needsKey:
		kind, key, fix = ErrBadKey, "api_key", "copy a current key from the provider's dashboard"
	case errors.Is(err, ErrQuota):
		kind, key, fix = ErrQuota, "api_key", "raise the plan's limit, or add a fallback provider"
	case errors.Is(err, errLimiter):
		kind = ErrRateLimited
		fix = "set server.limiter to false in the instance's settings.yml, or add the bot's address to pass_ip in its limiter.toml"
	case errors.Is(err, ErrRateLimited):
		kind, key, fix = ErrRateLimited, "provider", "wait, or add a fallback provider"
	case errors.Is(err, ErrUnavailable):
		kind, fix = ErrUnavailable, "check the address and the network, or try again later"
	}
	return failure{kind, fmt.Sprintf("%s.%s: %s: %s; %s", a.section, key, a.Name, plain(detail, 300), fix)}
}

// byStatus is what an HTTP status means at most providers.
func byStatus(status int, message string) error {
	kind := ErrRefused
	switch {
	case status == http.StatusUnauthorized:
		kind = ErrBadKey
	case status == http.StatusPaymentRequired:
		kind = ErrQuota
	case status == http.StatusTooManyRequests:
		kind = ErrRateLimited
	case status >= 500, status == http.StatusRequestTimeout:
		kind = ErrUnavailable
	case status == http.StatusOK && message == "":
		return fmt.Errorf("%w: the reply is not a search result", ErrRefused)
	}
	return fmt.Errorf("%w (%s)", kind, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, message)))
}

// decode reads what it can of a body, which for an error may not be JSON at all.
func decode[T any](body []byte) (reply T) {
	_ = json.Unmarshal(body, &reply) // each caller checks for the fields that it needs
	return reply
}

// get makes a GET request, without the parameters that are empty.
func get(ctx context.Context, address string, parameters map[string]string) (*http.Request, error) {
	values := url.Values{}
	for name, value := range parameters {
		if value != "" {
			values.Set(name, value)
		}
	}
	return http.NewRequestWithContext(ctx, http.MethodGet, address+"?"+values.Encode(), nil)
}
