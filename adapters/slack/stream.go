package slack

import (
	"cmp"
	"context"
	"strings"

	slackgo "github.com/slack-go/slack"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/clip"
)

// streamable reports whether p may be shown in a stream. Streams need a thread
// and someone to stream to, and have no switch that stops links unfurling.
func streamable(p adapters.Post) bool {
	return p.To.Conversation.Thread != "" && p.To.ID != "" && p.To.From.ID != "" &&
		!link.MatchString(p.Text) && !link.MatchString(p.Status)
}

// streamText is p's text as a stream holds it. A draft's last fence is held
// back, since Split adds one to a code block that is still being written.
func streamText(p adapters.Post) string {
	text := silence(p.Text)
	if i := strings.LastIndexByte(text, '\n'); p.Draft && i > 0 && strings.Trim(text[i+1:], " `~") == "" {
		return text[:i]
	}
	return text
}

// continuedBy reports whether appending can make d show p. The whole text is
// judged each time, so a ping or link that arrives in pieces is never completed.
// A task card cannot be taken back, so a stream with one is finished by an edit.
func (d *draft) continuedBy(p adapters.Post) bool {
	return d.streaming && !d.spoiled && (p.Draft || !d.hasCard) &&
		strings.HasPrefix(streamText(p), d.sent) && streamable(p)
}

// advance returns the chunks that take a stream from d to p, and d as it will then be.
func (d draft) advance(p adapters.Post) ([]slackgo.StreamChunk, draft) {
	var chunks []slackgo.StreamChunk
	if p.Status != d.status {
		card := slackgo.NewTaskUpdateChunk("status", clip.Runes(silence(cmp.Or(p.Status, d.status)), maxTask))
		card.Status = slackgo.TaskCardStatusInProgress
		if p.Status == "" {
			card.Status = slackgo.TaskCardStatusComplete
		}
		chunks, d.status, d.hasCard = append(chunks, card), p.Status, true
	}
	if text := streamText(p); text != d.sent {
		chunks, d.sent = append(chunks, slackgo.NewMarkdownTextChunk(text[len(d.sent):])), text
	}
	return chunks, d
}

func (a *Adapter) start(ctx context.Context, p adapters.Post, d *draft) error {
	chunks, next := d.advance(p)
	*d = next
	var started message
	err := a.invoke(ctx, startStream, args{"channel": d.in.Channel, "thread_ts": d.in.Thread, "chunks": chunks,
		"recipient_user_id": p.To.From.ID, "recipient_team_id": cmp.Or(p.To.Handle, d.in.Workspace)}, &started)
	d.id = started.Timestamp
	return err
}

// extend appends what p adds to the stream, and stops it unless p is a draft.
func (a *Adapter) extend(ctx context.Context, p adapters.Post, d *draft) error {
	chunks, next := d.advance(p)
	method, arguments := appendStream, args{"channel": d.in.Channel, "ts": d.id}
	if len(chunks) > 0 {
		arguments["chunks"] = chunks
	} else if p.Draft {
		return nil
	}
	if !p.Draft {
		method, arguments["metadata"] = stopStream, metadata(p.Key)
		if blocks := trimmings(p.Reply); len(blocks) > 0 {
			arguments["blocks"] = blocks
		}
	}
	err := a.invoke(ctx, method, arguments, nil)
	switch {
	case err == nil:
		*d = next
	case overAlready(err):
		d.streaming = false
	case !busy(err):
		d.spoiled = true // appends have no offset, so a repeat could double the text
	}
	return err
}

// stop closes a stream as it stands and gives it its key.
func (a *Adapter) stop(ctx context.Context, d *draft) error {
	err := a.invoke(ctx, stopStream, args{"channel": d.in.Channel, "ts": d.id, "metadata": metadata(d.key)}, nil)
	if err != nil && !rejected(err) {
		return err
	}
	// If Slack refused, the stream is closed or gone, and the next call says which.
	d.streaming = false
	a.budget.closed(d.key)
	return nil
}

func overAlready(err error) bool {
	return refused(err, "message_not_in_streaming_state", "stopped_by_user")
}
