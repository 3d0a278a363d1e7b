package standing

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

var (
	agrees = lazy.AnyCase(`^[\pP\s]*(?:(?:y|yes|yep|yeah|ok|okay|sure|confirm|go ahead|do it|(?:set|pin) it(?: up)?|sounds good|please|` +
		`네|예|응|좋아요?|그래|확인|(?:설정|고정|그렇게 ?)?해 ?(?:줘|주세요)|ja|oui|s[ií]m?|はい|是|好|👍)(?:[\pP\s]+|$))+(?:thanks\pP*)?$`)
	declines = lazy.AnyCase(`^[\pP\s]*(?:(?:n|no|nope|cancel|never ?mind|forget it|don['’]t|` +
		`아니[요오]?|아뇨|취소(?:해 ?(?:줘|주세요))?|됐어요?|nein|non|não|いいえ|不)(?:[\pP\s]+|$))+(?:thanks\pP*)?$`)
	// changes are the words that may stand around another time or level: "make it 2,500", "8시로 바꿔줘".
	changes = lazy.AnyCase(`\b(?:no|yes|but|make|change|set|check|it|that|to|instead|rather|please)\b|아니|으?로|바꿔|변경|해|줘|주세요|[\pP\s]`)
)

// Confirms reports whether a pause, made in the language that ctx carries, is the expert's question whether to go ahead.
func Confirms(ctx context.Context, p agents.Pause) bool {
	return len(p.Choices) == 2 && isButton(ctx, p.Choices[0])
}

func isButton(ctx context.Context, text string) bool {
	return strings.EqualFold(text, notice.PinYes.Text(ctx)) || strings.EqualFold(text, notice.AlertYes.Text(ctx))
}

// IsReply reports whether a message answers that question. Any other is a new question, and nothing is set.
func IsReply(ctx context.Context, text string) bool {
	_, isTimes := onlyTimes(text)
	_, isLevel := onlyLevel(text)
	return isTimes || isLevel || isYes(ctx, text) || declines().MatchString(text)
}

func isYes(ctx context.Context, reply string) bool {
	return isButton(ctx, reply) || agrees().MatchString(reply)
}

// onlyTimes reads a reply that gives other times and nothing else.
func onlyTimes(reply string) (when cadence, ok bool) {
	when, rest := readCadence(reply, true)
	return when, when != (cadence{}) && changes().ReplaceAllString(rest, "") == ""
}

// amended takes a reply that is no yes for other times, for another level, or else for a no.
func (s state) amended(ctx context.Context, reply string) state {
	if when, ok := onlyTimes(reply); ok {
		s.Wish.When = when.over(s.Wish.When)
		return s
	}
	if level, ok := onlyLevel(reply); ok && s.Wish.Op != "" {
		s.Wish.Level, s.Draft = level, nil
		return s
	}
	return s.saying(notice.WatchDropped.Text(ctx))
}
