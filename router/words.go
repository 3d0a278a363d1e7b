package router

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/internal/text/terms"
)

// continues matches a short message that opens as the rest of an earlier sentence: "And in May?"
var continues = regexp.MustCompile(`(?i)^\s*(and|only|just|what about|how about|그럼|그러면|그중\S*|und|et|y|じゃあ\S*|那\S*)(\s+\S+){0,5}\s*$`)

// claimant returns the name of an open expert that no model is offered and that claims q, or "".
func (r *Router) claimant(ctx context.Context, q agents.Question) string {
	for _, e := range r.cfg.Experts {
		if e.Description != "" || e.Claims == nil || !e.Claims(ctx, q) {
			continue
		}
		if _, open := e.Open(ctx); open {
			return e.Name
		}
	}
	return ""
}

// byWords returns the route that code can tell, if any. A small model would get some of these wrong.
func byWords(ctx context.Context, q agents.Question, open []candidate) string {
	for _, c := range open {
		if c.Claims != nil && c.Claims(ctx, q) {
			return c.Name
		}
	}
	history := agents.ScopeOf(ctx).History
	if len(history) == 0 || !continues.MatchString(q.Text) {
		return ""
	}
	last := history[len(history)-1].Route
	if !slices.ContainsFunc(open, func(c candidate) bool { return c.Name == last && !c.Fallback }) {
		return ""
	}
	return last
}

// ruledOut reports whether a message cannot be for a candidate whose words name all that it has.
func (c candidate) ruledOut(asked questionData) bool {
	return c.Whole && (c.unnamed(asked) || onlyWriting(asked.Text))
}

// unnamed reports whether a message is too long to be for the candidate and yet match none of its words.
// That is known only of English: in another language, the words of a schema would not match anyway.
func (c candidate) unnamed(asked questionData) bool {
	const longMessage, englishWords = 25, 5
	words := strings.Fields(strings.ToLower(asked.Text))
	english := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !terms.Filler(word) })
	matched := slices.ContainsFunc(asked.Matches, func(m match) bool { return m.Name == c.Name })
	followsOn := slices.ContainsFunc(asked.Turns, func(t agents.Turn) bool { return t.Route == c.Name })
	return len(words) >= longMessage && len(english) >= englishWords && !matched && !followsOn
}

var (
	ordersText = regexp.MustCompile(`(?i)^\W*((please|now|and|can you|could you),? )*` +
		`((write|draft|compose)( me| us)? (an?|some|two|three|\d+)|rewrite|rephrase|reword|proofread|translate|` +
		`schreibe?|écris|rédige|escribe|redacta)\s|(써|작성해|번역해|다듬어) ?(줘|주세요|줄래)|書いて|写一`)
	citesData = regexp.MustCompile(`(?i)\b(sql|quer(y|ies)|data\w*|figures?|numbers?|totals?|counts?|average|top|best|most|` +
		`(larg|bigg|high|low|lat|new|old)est|list\w*|table|report|bericht|rapport|informe|summary|how (many|much)|which|who)\b|` +
		`쿼리|데이터|수치|합계|평균|상위|가장|목록|명단|보고서|요약|データ|数据`)
)

// onlyWriting reports whether a message orders a text that needs no rows. It may
// well name a table, as a note to "our customers" does, and that misleads a small model.
func onlyWriting(text string) bool {
	return ordersText.MatchString(text) && !citesData.MatchString(text) && len(period.Find(text, time.Now())) == 0
}
