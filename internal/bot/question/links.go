package question

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const maxLinks = 3

// openLinks reads the messages that the question links to.
func (s *sight) openLinks(ctx context.Context) error {
	if !strings.Contains(s.q.Text, "://") {
		return nil
	}
	var opened []string
	for _, link := range s.browser.Links(s.q.Text) {
		if slices.Contains(opened, link) {
			continue
		}
		if len(opened) == maxLinks {
			s.note(notice.TooManyLinks.Text(ctx, maxLinks))
			break
		}
		opened = append(opened, link)
		e, problem, err := s.open(ctx, link)
		switch {
		case err != nil:
			return err
		case problem != "":
			s.note(notice.LinkUnread.Text(ctx, strings.TrimSuffix(problem, ".")))
			s.add("A linked message could not be read. Do not guess what it says.")
		default:
			s.add(fmt.Sprintf("The message at %s:\n%s", link, s.line(ctx, e, s.q.Local().Location(), s.room/3)))
			s.missed, s.q.Private = append(s.missed, e.Unread...), true
			s.offerFiles(ctx, e, true, true)
		}
	}
	return nil
}

// open returns a linked message or else, in words for the person, why it cannot be used here.
func (s *sight) open(ctx context.Context, link string) (e chat.Entry, problem string, err error) {
	r := s.request
	e, in, err := s.browser.Open(ctx, r.Message, link)
	if err != nil {
		return e, err.Error(), nil
	}
	in.From = r.From
	if r.Policy.Refusal(in) != "" {
		return e, notice.LinkElsewhere.Text(ctx), nil
	}
	if !e.Own {
		return e, "", nil
	}
	turn, err := s.turnIn(ctx, in.Conversation, e.ID, e.PostedAs)
	if turn == nil && err == nil {
		turn, err = s.turnIn(ctx, record.ChannelOf(in), e.ID, e.PostedAs)
	}
	if turn == nil {
		return e, notice.LinkToOwnPost.Text(ctx), err
	}
	s.drawOn(turn)
	e.Text, e.Files = fmt.Sprintf("(asked: %s)\n%s\n%s", turn.Question, turn.Answer, turn.Note), nil
	return e, "", nil
}
