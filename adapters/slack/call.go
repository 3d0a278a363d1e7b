package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/adapters"
)

const (
	callTimeout     = 30 * time.Second
	downloadTimeout = 2 * time.Minute
	uploadTimeout   = time.Hour // the caller allows less, by the size
	maxResponse     = 64 << 20
)

// args are a method's arguments. An empty string is left out, and any other type is sent as JSON.
type args map[string]any

func (arguments args) form() (url.Values, error) {
	form := url.Values{}
	for name, value := range arguments {
		text, isText := value.(string)
		if !isText {
			encoded, err := json.Marshal(value)
			if err != nil {
				return nil, err
			}
			text = string(encoded)
		}
		if text != "" {
			form.Set(name, text)
		}
	}
	return form, nil
}

// invoke calls a method of the Web API, and decodes what it can of the result
// into out, unless that is nil. It does without slack-go, which decodes every
// field of every message, and fails the call over one that it does not expect.
// It fails with slack-go's errors.
func (a *Adapter) invoke(ctx context.Context, method string, arguments args, out any) error {
	form, err := arguments.form()
	if err != nil {
		return fmt.Errorf("%w: %s: %w", adapters.ErrUndeliverable, method, err)
	}
	within := ""
	if method == postMessage { // the one method that Slack limits by channel
		within = form.Get("channel")
	}
	return a.callWithin(ctx, method, within, func(ctx context.Context) error {
		header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Authorization": {"Bearer " + a.cfg.BotToken}}
		status, body, err := a.send(ctx, a.cfg.APIURL+method, header, form.Encode())
		if err != nil {
			return err
		}
		problem := gjson.GetBytes(body, "error").Str
		switch {
		case status >= http.StatusInternalServerError, status != http.StatusOK && problem == "":
			return statusError(status)
		case problem != "":
			return slackgo.SlackErrorResponse{Err: problem, Needed: gjson.GetBytes(body, "needed").Str}
		case gjson.GetBytes(body, "ok").Type != gjson.True || !gjson.ValidBytes(body):
			return errGarbled
		case out != nil:
			_ = json.Unmarshal(body, out) // it is JSON, and a field of another type is only left empty
		}
		return nil
	})
}

// send posts a body and returns the response, unless that is a rate limit.
func (a *Adapter) send(ctx context.Context, address string, header http.Header, body string) (status int, _ []byte, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	req.Header = header
	resp, err := a.client.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxResponse))
	if resp.StatusCode != http.StatusTooManyRequests {
		return resp.StatusCode, data, err
	}
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		return 0, nil, &slackgo.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	return 0, nil, statusError(resp.StatusCode)
}

func statusError(status int) error {
	return slackgo.StatusCodeError{Code: status, Status: fmt.Sprint(status, " ", http.StatusText(status))}
}

// call makes one request under the workspace's rate limit for its method.
func (a *Adapter) call(ctx context.Context, method string, do func(context.Context) error) error {
	return a.callWithin(ctx, method, "", do)
}

// callWithin is call for a method that has a rate limit for each channel or address.
func (a *Adapter) callWithin(ctx context.Context, method, within string, do func(context.Context) error) error {
	if wait := a.budget.spend(method, within); wait > 0 {
		return &adapters.Busy{RetryAfter: wait}
	}
	timeout := callTimeout
	switch method {
	case downloadBytes:
		timeout = downloadTimeout
	case uploadBytes:
		timeout = uploadTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := do(ctx)
	if err == nil {
		return nil
	}
	if wait := retryAfter(err); wait > 0 {
		a.budget.hold(method, within, wait)
		return &adapters.Busy{RetryAfter: wait}
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // response and upload addresses are secrets
	}
	return fmt.Errorf("%s: %w", method, err)
}

// retryAfter is how long a rate-limited call must wait, and zero for any other error.
func retryAfter(err error) time.Duration {
	if told, ok := errors.AsType[*slackgo.RateLimitedError](err); ok {
		return max(told.RetryAfter, time.Second)
	}
	if is(err, limited) {
		return 5 * time.Second
	}
	return 0
}

// A setupError is a fault that only the operator can cure.
type setupError struct{ key, problem, fix string }

func (e *setupError) Error() string { return e.key + ": " + e.problem + "; " + e.fix }

// diagnose names the config key behind the failure of a call that tests a token.
func diagnose(err error, key, fix string) error {
	switch {
	case busy(err):
		return err
	case status(err) == http.StatusNotFound:
		return &setupError{"slack.api_url", "no Slack API is there", "use an address such as " + slackgo.APIURL}
	case !rejected(err):
		return fmt.Errorf("cannot reach Slack; check the network and slack.api_url: %w", err)
	}
	return &setupError{key, "Slack refused it (" + code(err) + ")", fix}
}

// persist repeats try, ever more slowly, until it succeeds, ctx ends or only
// the operator can help.
func persist[T any](ctx context.Context, log *slog.Logger, try func(context.Context) (T, error)) (T, error) {
	for pause := 250 * time.Millisecond; ; pause = min(2*pause, 30*time.Second) {
		v, err := try(ctx)
		if _, fatal := errors.AsType[*setupError](err); err == nil || fatal || ctx.Err() != nil {
			return v, err
		}
		wait := pause
		if b, ok := errors.AsType[*adapters.Busy](err); ok {
			wait = b.RetryAfter
		}
		log.Warn("cannot connect", "error", err, "retry_in", wait)
		sleep(ctx, wait)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
