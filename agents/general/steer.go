package general

import (
	"context"
	"regexp"
	"sync"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/model"
)

// cues hold, for each built-in tool, what a message that needs the tool has in it.
var cues = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"ask_user":  regexp.MustCompile(`^\S{0,12}$`), // next to nothing
		"calculate": regexp.MustCompile(`(?s)\d\D+\d|\d{3}`),
		"summarize": regexp.MustCompile(`(?i)summar|recap|tl;?dr|catch .*up|missed|thread|channel|https?://|\.\pL{2,4}\b|` +
			`요약|정리|스레드|채널|要約|まとめ|总结|摘要|zusammen|r[eé]sum`),
		"schedule": regexp.MustCompile(`(?i)schedul|remind|recurr|\b(daily|weekly|monthly|hourly|weekdays|cancel|stop)\b|` +
			`\b(every|each) (\w+ ){0,2}(\w*day|week\w*|fortnight|month|quarter|year|hour|min\w*|morning|afternoon|evening|night|\d\w*)s?\b|` +
			`매일|매주|매달|매월|마다|예약|알림|일정|취소|毎|每|\b(jede[nrs]?|täglich|chaque|tous les|cada|todos)\b`),
	}
})

// steer keeps a small model from the built-in tools that a message gives no cue
// for. Offered them, it calls one in place of writing a plain reply.
func steer(own model.Model) func(context.Context, agents.Work, bool) agents.Move {
	return func(ctx context.Context, w agents.Work, _ bool) (move agents.Move) {
		scope := agents.ScopeOf(ctx)
		if !scope.ModelOr(own).Info().Held || len(w.Messages) > 0 {
			return move
		}
		for tool, cue := range cues() {
			hasFile := tool == "summarize" && len(scope.Uploads) > 0
			if !cue.MatchString(w.Question.Text) && !hasFile {
				move.Without = append(move.Without, tool)
			}
		}
		return move
	}
}
