package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
)

// responseLife is how long a response URL lasts.
const responseLife = 30 * time.Minute

// responseID stands for an answer to a command or click, to which Slack gives no id.
func responseID(p adapters.Post) string { return "response-" + p.Key }

// A response is the body of a request to a response URL.
type response struct {
	Type            string                `json:"response_type"`
	Thread          string                `json:"thread_ts,omitempty"`
	Text            string                `json:"text"`
	Blocks          []slackgo.Block       `json:"blocks,omitempty"`
	Metadata        slackgo.SlackMetadata `json:"metadata"`
	ReplaceOriginal bool                  `json:"replace_original"`
	UnfurlLinks     bool                  `json:"unfurl_links"`
	UnfurlMedia     bool                  `json:"unfurl_media"`
}

// respond answers a command or a click. Its response URL works even where the
// bot is not a member, so the Web API is used only once that is spent.
func (a *Adapter) respond(ctx context.Context, p adapters.Post) (string, error) {
	if p.To.Handle != "" && time.Since(p.To.Time) < responseLife {
		err := show(p.Reply, func(c content) error {
			return a.call(ctx, "response_url", func(ctx context.Context) error { return a.sendResponse(ctx, p, c) })
		})
		if !rejected(err) {
			return responseID(p), err
		}
	}
	if p.To.Kind == adapters.Slash {
		return a.post(ctx, p)
	}
	in := p.To.Conversation
	return responseID(p), show(p.Reply, func(c content) error {
		return a.call(ctx, "chat.postEphemeral", func(ctx context.Context) error {
			_, err := a.api.PostEphemeralContext(ctx, in.Channel, p.To.From.ID, c.options(p.Key), inThread(in))
			return err
		})
	})
}

// sendResponse does without slack-go, whose two ways to send a response lack
// either the metadata or the unfurl switches. It fails with slack-go's errors.
func (a *Adapter) sendResponse(ctx context.Context, p adapters.Post, c content) error {
	r := response{Type: slackgo.ResponseTypeInChannel, Thread: p.To.Conversation.Thread, Text: c.text, Blocks: c.blocks, Metadata: metadata(p.Key)}
	if p.To.Kind == adapters.Click {
		r.Type = slackgo.ResponseTypeEphemeral
	}
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.To.Handle, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := a.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return responseError(resp)
}

// responseError reads Slack's verdict, which is JSON or a bare word such as used_url.
func responseError(resp *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 4096)) // the status is enough to go on
	problem := decode[struct{ Error string }](body).Error
	if word := strings.TrimSpace(string(body)); word != "ok" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") == "" {
		problem = word
	}
	switch {
	case resp.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // zero gets the shortest wait
		return &slackgo.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	case problem != "":
		return slackgo.SlackErrorResponse{Err: problem}
	case resp.StatusCode >= http.StatusInternalServerError:
		return slackgo.StatusCodeError{Code: resp.StatusCode, Status: resp.Status}
	case resp.StatusCode != http.StatusOK:
		return slackgo.SlackErrorResponse{Err: "expired_url"}
	}
	return nil
}
