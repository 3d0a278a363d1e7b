package discord

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	pageSize     = 100
	historyPages = 10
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

// Context returns the message that m replies to and, if the Message Content
// intent shows them, the last hundred messages of its thread.
func (a *Adapter) Context(ctx context.Context, m adapters.Message) ([]adapters.Line, error) {
	var found []*message
	if m.Parent != "" && a.cfg.MessageContent {
		var err error
		if found, err = a.page(ctx, m.Conversation.Channel, "before", parseID(m.ID)); err != nil {
			return nil, readError(ctx, err)
		}
	}
	if m.ReplyTo != "" && !slices.ContainsFunc(found, func(f *message) bool { return f.ID == m.ReplyTo }) {
		var target message
		switch err := a.rest.get(ctx, messages(m.Conversation.Channel)+"/"+m.ReplyTo, &target); {
		case err == nil:
			found = append(found, &target)
		case !hasCode(err, discordgo.ErrCodeUnknownMessage):
			return nil, readError(ctx, err)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	self, err := a.selfID(ctx)
	if err != nil {
		return nil, readError(ctx, err)
	}
	lines := toLines(found, self)
	if len(lines) == 0 && !a.cfg.MessageContent && !m.Direct && found[0].Author.ID != self {
		return nil, errors.New(notice.NeedsContent.Text(ctx))
	}
	return lines, nil
}

// History reads back from m through at most a thousand messages of its channel.
func (a *Adapter) History(ctx context.Context, m adapters.Message, since time.Time) (lines []adapters.Line, more bool, err error) {
	if !a.cfg.MessageContent && !m.Direct {
		return nil, false, errors.New(notice.NeedsContent.Text(ctx))
	}
	self, err := a.selfID(ctx)
	if err != nil {
		return nil, false, readError(ctx, err)
	}
	var found []*message
	before := parseID(m.ID)
	for range historyPages {
		page, err := a.page(ctx, m.Conversation.Channel, "before", before)
		if err != nil {
			return nil, false, readError(ctx, err)
		}
		page = slices.DeleteFunc(page, func(f *message) bool { return parseID(f.ID) < idAt(since) })
		found = append(found, page...)
		if more = len(page) == pageSize; !more {
			break
		}
		before = parseID(page[pageSize-1].ID)
	}
	// Without the permission a page is merely empty, but a single message is refused.
	if len(found) == 0 && m.ID != "" {
		if err := a.rest.get(ctx, messages(m.Conversation.Channel)+"/"+m.ID, nil); status(err) == http.StatusForbidden {
			return nil, false, errors.New(notice.NeedsHistory.Text(ctx))
		}
	}
	return toLines(found, self), more, nil
}

func readError(ctx context.Context, err error) error {
	if refused(err) {
		return errors.New(notice.NeedsHistory.Text(ctx))
	}
	return fmt.Errorf("%s (%w)", notice.Unreachable.Text(ctx, "Discord"), err)
}

// toLines turns messages, newest first, into lines, oldest first. Other bots'
// are kept with their embeds: an alert is often what a question is about.
func toLines(found []*message, self string) (lines []adapters.Line) {
	for _, m := range slices.Backward(found) {
		if m.Type == discordgo.MessageTypeThreadStarterMessage && m.Referenced != nil {
			m = m.Referenced
		}
		if m.Author.ID == self || !m.isTalk() {
			continue
		}
		texts := []string{m.text(self, "")}
		for _, e := range m.Embeds {
			texts = append(texts, e.Title, e.Description)
		}
		for _, f := range m.Attachments {
			texts = append(texts, "[file: "+f.Filename+"]")
		}
		if texts = slices.DeleteFunc(texts, func(s string) bool { return s == "" }); len(texts) > 0 {
			lines = append(lines, adapters.Line{Speaker: m.Author.name(), Time: parseID(m.ID).time(), Text: strings.Join(texts, "\n")})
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
		var fresh message
		if a.rest.get(ctx, messages(m.Conversation.Channel)+"/"+m.ID, &fresh) == nil {
			if i := slices.IndexFunc(fresh.Attachments, func(g attachment) bool { return g.ID == f.ID }); i >= 0 {
				data, err = a.fetch(ctx, fresh.Attachments[i].URL, limit)
			}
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
	var found member
	err := a.rest.get(ctx, "guilds/"+m.Conversation.Workspace+"/members/"+m.From.ID, &found)
	if hasCode(err, discordgo.ErrCodeUnknownMember) {
		return m.From, false, nil
	}
	m.From.Roles = found.Roles
	return m.From, err == nil, err
}
