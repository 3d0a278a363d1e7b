package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/internal/text/markdown"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	// responseLife is how long a response URL lasts.
	responseLife = 30 * time.Minute
	// responseTimeout is short, since the Web API can take over.
	responseTimeout = 3 * time.Second
)

// errResponseFailed marks a request to a response URL that had no clear outcome.
// Those addresses have a host of their own, so it says nothing of the rest of Slack.
var errResponseFailed = errors.New("no response was accepted")

const responsePrefix = "response-"

// responseID stands for an answer to a command or click, to which Slack gives no id.
func responseID(p adapters.Post) string { return responsePrefix + p.Key }

// A response is the body of a request to a response URL.
type response struct {
	content
	Type            string `json:"response_type"`
	Thread          string `json:"thread_ts,omitempty"`
	ReplaceOriginal bool   `json:"replace_original"`
	UnfurlLinks     bool   `json:"unfurl_links"`
	UnfurlMedia     bool   `json:"unfurl_media"`
}

// ephemeral reports whether p is shown to one person only. A DM is private as it
// is, unless a command was typed there, since that can be a DM with anyone.
func ephemeral(p adapters.Post) bool {
	return p.To.Kind == adapters.Click || p.Private && (!p.To.Direct || p.To.Kind == adapters.Slash)
}

// withQuestion puts what was asked above the first part of the answer to a
// slash command, since Slack shows the command to nobody.
func (a *Adapter) withQuestion(ctx context.Context, p adapters.Post) adapters.Post {
	if parser := a.parser.Load(); p.To.Kind != adapters.Slash || p.Private || parser == nil || (*parser).IsCommand(p.To) {
		return p
	}
	if key, known, _ := a.openings.PeekOrAdd(turnOf(p.To), p.Key); known && key != p.Key {
		return p
	}
	asker := cmp.Or(a.Profile(ctx, p.To.From).Name, p.To.From.ID)
	p.Text = "> " + markdown.Escape(clip.Line(notice.SlackAsked.Text(ctx, asker, p.To.Text), maxQuestion)) + "\n\n" + p.Text
	return p
}

// respond answers a command or a click, or shows a private reply.
// A response URL works even where the bot is not a member, so the Web API is
// used only once that is spent or failing.
func (a *Adapter) respond(ctx context.Context, p adapters.Post) (string, error) {
	p = a.withQuestion(ctx, p)
	if p.To.Kind == "" || p.To.Handle == "" || time.Since(p.To.Time) > responseLife {
		return a.respondByAPI(ctx, p)
	}
	first, second := a.respondByURL, a.respondByAPI
	if setbacks, _ := a.setbacks.Get(p.Key); setbacks >= triesPerForm {
		first, second = second, first
	}
	id, err := first(ctx, p)
	if !rejected(err) && !busy(err) {
		return id, err
	}
	id, secondErr := second(ctx, p)
	if rejected(secondErr) && busy(err) {
		return "", err
	}
	return id, secondErr
}

func (a *Adapter) respondByAPI(ctx context.Context, p adapters.Post) (string, error) {
	if !ephemeral(p) {
		return a.post(ctx, p)
	}
	in := p.To.Conversation
	if in.Thread == p.To.ID { // Slack would not show it in a thread that has no replies
		in.Thread = ""
	}
	return responseID(p), a.show(p, formsOf(p), func(c content) error {
		where := args{"channel": in.Channel, "thread_ts": in.Thread, "user": p.To.From.ID}
		return a.invoke(ctx, "chat.postEphemeral", c.with(where), nil)
	})
}

// respondByURL sends no markdown block, to which Slack's webhooks are reported to answer 500.
func (a *Adapter) respondByURL(ctx context.Context, p adapters.Post) (string, error) {
	err := a.show(p, []form{asSections, asText}, func(c content) error {
		return a.callWithin(ctx, responseURL, p.To.Handle, func(ctx context.Context) error { return a.sendResponse(ctx, p, c) })
	})
	if is(err, outage, doubtful) {
		err = fmt.Errorf("%w: %w", errResponseFailed, err)
	}
	return responseID(p), err
}

// sendResponse does without slack-go, whose two ways to send a response lack
// either the metadata or the unfurl switches. It fails with slack-go's errors.
func (a *Adapter) sendResponse(ctx context.Context, p adapters.Post, c content) error {
	r := response{content: c, Type: slackgo.ResponseTypeInChannel, Thread: p.To.Conversation.Thread}
	if ephemeral(p) {
		r.Type = slackgo.ResponseTypeEphemeral
	}
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	status, verdict, err := a.send(ctx, p.To.Handle, http.Header{"Content-Type": {"application/json"}}, string(body))
	if err != nil {
		return err
	}
	return responseError(status, verdict)
}

// responseError reads Slack's verdict, which is JSON or a bare word such as used_url.
func responseError(status int, body []byte) error {
	problem := decode[struct{ Error string }](body).Error
	word := strings.TrimSpace(string(body))
	if word != "ok" && word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") == "" {
		problem = word
	}
	switch {
	case status >= http.StatusInternalServerError:
		return statusError(status)
	case problem != "":
		return slackgo.SlackErrorResponse{Err: problem}
	case status != http.StatusOK:
		return slackgo.SlackErrorResponse{Err: "expired_url"}
	}
	return nil
}
