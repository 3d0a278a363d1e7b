package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
)

const (
	apiVersion     = "10"
	requestTimeout = 30 * time.Second
	fileTimeout    = 2 * time.Minute
)

// A client makes REST calls within Discord's rate limits.
type client struct {
	base      string
	session   *discordgo.Session
	transport *http.Transport
	limits    *limits
}

func newClient(token, base string) *client {
	return &client{
		base: base,
		// A Session retries nothing unless told to, and must not: it would repeat posts.
		session: &discordgo.Session{Token: "Bot " + token, UserAgent: "DiscordBot (https://github.com/switchboard/switchboard, 1)"},
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
			HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		},
		limits: newLimits(),
	}
}

type request struct {
	method, path string
	body         any
	files        []adapters.File
	urgency      urgency
}

// route names the request's rate limit: its method and path, without a message's id.
func (r request) route() string {
	path, _, _ := strings.Cut(r.path, "?")
	if i := strings.Index(path, "/messages/"); i >= 0 {
		path = path[:i+len("/messages/")]
	}
	return r.method + " " + path
}

// global reports whether the request counts towards the limit of the whole bot.
func (r request) global() bool {
	return !strings.HasPrefix(r.path, "webhooks/") && !strings.HasPrefix(r.path, "interactions/")
}

// A tap keeps a response's status and headers, which discordgo does not hand back.
type tap struct {
	next   http.RoundTripper
	status int
	header http.Header
}

func (t *tap) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err == nil {
		t.status, t.header = resp.StatusCode, resp.Header
	}
	return resp, err
}

// do makes one attempt and decodes the answer into out, unless that is nil.
// Its errors never hold the address, which may contain an interaction's token.
func (c *client) do(ctx context.Context, r request, out any) error {
	if err := c.limits.admit(ctx, r); err != nil {
		return err
	}
	var (
		body        []byte
		contentType string
		err         error
	)
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return err
		}
		contentType = "application/json"
	}
	timeout, attach := requestTimeout, func(*discordgo.RequestConfig) {}
	if len(r.files) > 0 {
		form, err := newUpload(body, r.files)
		if err != nil {
			return err
		}
		defer form.close()
		timeout, attach = fileTimeout, form.attach
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	// discordgo's buckets sleep through a cancelled context and are never freed, so
	// each request gets one that knows nothing.
	seen := &tap{next: c.transport}
	data, err := c.session.RequestWithLockedBucket(r.method, c.base+r.path, contentType, body, discordgo.NewRatelimiter().LockBucket(""), 0,
		discordgo.WithContext(ctx), discordgo.WithClient(&http.Client{Transport: seen}), attach)
	if seen.status == http.StatusTooManyRequests {
		return c.limits.refused(r, seen.header, data)
	}
	c.limits.observe(r, seen.header)
	switch {
	case seen.status >= http.StatusBadRequest:
		failure := &apiError{status: seen.status}
		_ = json.Unmarshal(data, &failure.APIErrorMessage) // a proxy's error page has only its status
		return failure
	case err != nil:
		return networkError{withoutURL(err)}
	case out == nil:
		return nil
	}
	return json.Unmarshal(data, out)
}

// await is do that waits out rate limits.
func (c *client) await(ctx context.Context, r request, out any) error {
	for {
		err := c.do(ctx, r, out)
		limited, ok := errors.AsType[*adapters.Busy](err)
		if !ok {
			return err
		}
		if err := sleep(ctx, limited.RetryAfter); err != nil {
			return err
		}
	}
}

func (c *client) get(ctx context.Context, path string, out any) error {
	return c.await(ctx, request{method: http.MethodGet, path: path}, out)
}

func withoutURL(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		return u.Err
	}
	return err
}

type apiError struct {
	status int
	discordgo.APIErrorMessage
}

func (e *apiError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("HTTP %d from Discord", e.status)
	}
	return fmt.Sprintf("HTTP %d from Discord: %s (code %d)", e.status, e.Message, e.Code)
}

// status returns the HTTP status behind err, or 0.
func status(err error) int {
	if e, ok := errors.AsType[*apiError](err); ok {
		return e.status
	}
	return 0
}

func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && slices.Contains(codes, e.Code)
}

// refused reports whether the same request would fail again, as it would after
// any 4xx that is not known to pass. A bad token is not such a case: the operator
// can replace it, and the work should still be there.
func refused(err error) bool {
	code := status(err)
	return code/100 == 4 && code != http.StatusUnauthorized && code != http.StatusRequestTimeout
}

// outage reports whether err is known to pass, rate limits aside.
func outage(err error) bool {
	switch status(err) {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	_, unanswered := errors.AsType[networkError](err)
	return unanswered
}

// A networkError is the failure of a request to which no whole response came.
type networkError struct{ error }

func (e networkError) Unwrap() error { return e.error }

// judge puts the outcome of a call in the terms of package adapters.
func (c *client) judge(ctx context.Context, err error) error {
	switch {
	case err == nil || busy(err) || errors.Is(err, adapters.ErrUndeliverable):
		return err
	case refused(err) || expired(err):
		return fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	case outage(err) || c.down(ctx):
		return fmt.Errorf("%w: %w", adapters.ErrUnavailable, err)
	}
	return err
}

// down tells a fault of one call from a fault of all, by making the simplest call there is.
func (c *client) down(ctx context.Context) bool {
	err := c.do(ctx, request{method: http.MethodGet, path: "users/@me"}, nil)
	return err != nil && !busy(err)
}

func busy(err error) bool {
	_, ok := errors.AsType[*adapters.Busy](err)
	return ok
}

// persist calls try until it succeeds, Discord refuses or ctx ends.
func (a *Adapter) persist(ctx context.Context, step string, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil || refused(err) || ctx.Err() != nil {
			return err
		}
		a.log.Warn("will try again", "step", step, "error", err)
		if err := sleep(ctx, backoff(failures, 10*time.Second)); err != nil {
			return err
		}
	}
}

// backoff doubles from a tenth of a second up to limit, less up to half at random.
func backoff(failures int, limit time.Duration) time.Duration {
	d := min(50*time.Millisecond<<min(failures, 16), limit)
	return d - rand.N(d/2)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
