package discord

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	pageSize     = 100
	historyLimit = 1000
)

// page returns messages, newest first. A zero id asks for the newest of all.
func (a *Adapter) page(ctx context.Context, channel, side string, id snowflake) ([]*message, error) {
	path := fmt.Sprint(messages(channel), "?limit=", pageSize)
	if id != 0 {
		path += "&" + side + "=" + id.String()
	}
	var page []*message
	err := a.rest.get(ctx, path, &page)
	return page, err
}

// after yields a channel's messages that are newer than id, oldest first.
func (a *Adapter) after(ctx context.Context, channel string, id snowflake) iter.Seq2[*message, error] {
	return func(yield func(*message, error) bool) {
		for {
			page, err := a.page(ctx, channel, "after", id)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, m := range slices.Backward(page) {
				if !yield(m, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			id = parseID(page[0].ID)
		}
	}
}

// back returns a channel's messages between two ids, newest first, up to limit.
// more reports that it stopped there with older ones perhaps unread.
func (a *Adapter) back(ctx context.Context, channel string, after, before snowflake, limit int) (found []*message, more bool, err error) {
	for len(found) < limit {
		page, err := a.page(ctx, channel, "before", before)
		if err != nil {
			return nil, false, err
		}
		page = slices.DeleteFunc(page, func(m *message) bool { return parseID(m.ID) < after })
		if found = append(found, page...); len(page) < pageSize {
			return found[:min(len(found), limit)], len(found) > limit, nil
		}
		before = parseID(page[pageSize-1].ID)
	}
	return found[:max(limit, 0)], limit > 0, nil
}

// message returns nil for one that has been deleted.
func (a *Adapter) message(ctx context.Context, channel, id string) (found *message, err error) {
	err = a.rest.get(ctx, messages(channel)+"/"+id, &found)
	if hasCode(err, discordgo.ErrCodeUnknownMessage) {
		return nil, nil
	}
	return found, err
}

// Context returns the message that m replies to and, if the Message Content
// intent shows them, the last hundred messages of its thread.
func (a *Adapter) Context(ctx context.Context, m adapters.Message) ([]adapters.Line, error) {
	limit := pageSize
	if !a.cfg.MessageContent || m.Parent == "" {
		limit = 0
	}
	entries, _, err := a.Before(ctx, m, time.Time{}, limit)
	lines := othersLines(entries)
	if len(lines) == 0 && slices.ContainsFunc(entries, func(e chat.Entry) bool { return e.ID == m.ReplyTo && e.Text == "" }) {
		return nil, notice.NeedsContent.Err(ctx)
	}
	return lines, err
}

// History reads back from m through at most a thousand messages of its channel.
func (a *Adapter) History(ctx context.Context, m adapters.Message, since time.Time) (lines []adapters.Line, more bool, err error) {
	if !a.cfg.MessageContent && !m.Direct {
		return nil, false, notice.NeedsContent.Err(ctx)
	}
	found, more, err := a.back(ctx, m.Conversation.Channel, idAt(since), parseID(m.ID), historyLimit)
	if err == nil && len(found) == 0 {
		err = a.checkHistory(ctx, m)
	}
	if err != nil {
		return nil, false, readError(ctx, err)
	}
	entries, err := a.entries(ctx, m, found)
	return othersLines(entries), more, err
}

// checkHistory explains an empty page. Without the permission a page is merely empty, but a single message is refused.
func (a *Adapter) checkHistory(ctx context.Context, m adapters.Message) error {
	if m.ID == "" {
		return nil
	}
	if _, err := a.message(ctx, m.Conversation.Channel, m.ID); status(err) == http.StatusForbidden {
		return err
	}
	return nil
}

func readError(ctx context.Context, err error) error {
	if refused(err) {
		return errors.New(notice.NeedsHistory.Text(ctx))
	}
	return fmt.Errorf("%s (%w)", notice.Unreachable.Text(ctx, "Discord"), err)
}

// othersLines keeps what other bots wrote: an alert is often what a question is about.
func othersLines(entries []chat.Entry) (lines []adapters.Line) {
	for _, e := range entries {
		if !e.Own && e.Text != "" {
			lines = append(lines, e.Line)
		}
	}
	return lines
}

// Download fetches an attachment, with a fresh address if f's has expired.
func (a *Adapter) Download(ctx context.Context, m adapters.Message, f adapters.Attachment, limit int64) ([]byte, error) {
	if f.Size > limit {
		return nil, errors.New(notice.DownloadTooLarge.Text(ctx, limit))
	}
	data, err := a.fetch(ctx, f.URL, limit)
	if refused(err) {
		if address := a.freshAddress(ctx, m, f); address != "" {
			data, err = a.fetch(ctx, address, limit)
		}
	}
	switch {
	case refused(err):
		return nil, errors.New(notice.DownloadDeleted.Text(ctx))
	case err != nil:
		return nil, fmt.Errorf("%s (%w)", notice.Unreachable.Text(ctx, "Discord"), withoutURL(err))
	case int64(len(data)) > limit:
		return nil, errors.New(notice.DownloadTooLarge.Text(ctx, limit))
	}
	return data, nil
}

// freshAddress looks for f in m, and returns "" if it is gone.
func (a *Adapter) freshAddress(ctx context.Context, m adapters.Message, f adapters.Attachment) string {
	channel, err := a.writtenIn(ctx, m)
	if err != nil {
		return ""
	}
	fresh, err := a.message(ctx, channel, m.ID)
	if fresh == nil || err != nil {
		return ""
	}
	for _, file := range a.viewer(m.Conversation.Workspace, "", "").view(ctx, fresh).files {
		if file.ID == f.ID {
			return file.URL
		}
	}
	return ""
}

// fetch reads up to one byte more than limit. The address is signed, so it gets no token.
func (a *Adapter) fetch(ctx context.Context, address string, limit int64) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := (&http.Client{Transport: a.rest.transport, Timeout: fileTimeout}).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, &apiError{status: resp.StatusCode}
	}
	return io.ReadAll(io.LimitReader(resp.Body, max(limit, limit+1)))
}

// Member looks m's writer up in its guild. In a DM there is nothing to look up.
func (a *Adapter) Member(ctx context.Context, m adapters.Message) (adapters.User, bool, error) {
	if m.Conversation.Workspace == "" {
		return m.From, true, nil
	}
	found, err := a.member(ctx, m.Conversation.Workspace, m.From.ID)
	if hasCode(err, discordgo.ErrCodeUnknownMember) {
		return m.From, false, nil
	}
	if err != nil {
		return m.From, false, err
	}
	m.From.Roles = found.Roles
	return m.From, true, nil
}
