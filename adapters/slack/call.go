package slack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
)

const (
	callTimeout     = 30 * time.Second
	transferTimeout = 2 * time.Minute
)

// call makes one request under the rate limit of its method.
func (a *Adapter) call(ctx context.Context, method string, do func(context.Context) error) error {
	if wait := a.budget.spend(method); wait > 0 {
		return &adapters.Busy{RetryAfter: wait}
	}
	timeout := callTimeout
	if method == uploadBytes || method == downloadBytes {
		timeout = transferTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := do(ctx)
	if err == nil {
		return nil
	}
	if wait := retryAfter(err); wait > 0 {
		a.budget.hold(method, wait)
		return &adapters.Busy{RetryAfter: wait}
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // response and upload addresses are secrets
	}
	return fmt.Errorf("%s: %w", method, err)
}

// retryAfter is how long a rate-limited call must wait, and zero for any other error.
func retryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*slackgo.RateLimitedError](err); ok {
		return max(limited.RetryAfter, time.Second)
	}
	if status(err) == http.StatusTooManyRequests || refused(err, "ratelimited", "rate_limited") {
		return 5 * time.Second
	}
	return 0
}

// code is the error that Slack named, or "" if it named none.
func code(err error) string {
	e, _ := errors.AsType[slackgo.SlackErrorResponse](err)
	return e.Err
}

// status is the HTTP status of a request that failed by one, or zero.
func status(err error) int {
	e, _ := errors.AsType[slackgo.StatusCodeError](err)
	return e.Code
}

func refused(err error, codes ...string) bool { return slices.Contains(codes, code(err)) }

func busy(err error) bool {
	_, ok := errors.AsType[*adapters.Busy](err)
	return ok
}

// rejected reports whether Slack turned a request down, so that it had no
// effect and would fare no better a moment later.
func rejected(err error) bool {
	return !refused(err, "", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org")
}

// badContent reports whether Slack objected to the form of a message.
func badContent(err error) bool {
	return refused(err, "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "block_mismatch", "no_text")
}

// forbidden reports whether the bot is shut out of a channel or a method.
func forbidden(err error) bool {
	return strings.HasPrefix(code(err), "restricted_action") || refused(err,
		"channel_not_found", "not_in_channel", "is_archived", "is_inactive", "missing_scope", "no_permission", "access_denied",
		"not_allowed_token_type", "ekm_access_denied", "team_access_not_granted", "messages_tab_disabled", "user_not_in_channel",
		"cannot_reply_to_message", "posting_to_channel_denied", "file_uploads_disabled", "file_uploads_except_images_disabled",
		"file_type_not_allowed", "file_upload_size_restricted", "storage_limit_reached")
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
