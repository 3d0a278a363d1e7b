package lookback

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/chat"
	"github.com/switchboard/switchboard/internal/text/period"
	"github.com/switchboard/switchboard/internal/text/terms"
)

const (
	// usualDays is how far back a question that names no period looks.
	usualDays = 90
	maxFound  = 6
	// A match takes along the next few messages, if they follow it closely: "agreed" does not name its subject.
	maxFollowing = 3
	closely      = time.Hour

	// framing are words of a question that say nothing of its subject.
	framing = " channel us remind recall remember tell please regarding ever finally end earlier recently anything something didn message " +
		"messages history "
	framingKorean = " 대해 대한 대해서 관련 관련해 관련해서 관해 이 그 건 것 거 줘 주세요 좀 내용 채널 채널에서 했어 했어요 했나요 했습니까 있어 있나요 나온 "
)

// A Search is what a question looks for.
type Search struct {
	// Since is the start of its period, and Until the end, or zero for now.
	Since, Until time.Time
	// Bounded reports that the question names a period.
	Bounded bool
	words   []string
}

// For reads a question that was asked at the given local time.
func For(question string, now time.Time) Search {
	s := Search{Since: now.AddDate(0, 0, -usualDays)}
	for _, span := range period.Find(question, now) {
		if span.First.After(now) { // it is part of the subject: "what did we decide about next quarter?"
			continue
		}
		question, s.Bounded = strings.Replace(question, span.Text, " ", 1), true
		if !span.Last.IsZero() {
			s.Until = span.Last.AddDate(0, 0, 1)
			s.Since = span.Last.AddDate(0, 0, -usualDays)
		}
		s.Since = cmp.Or(span.First, s.Since)
		break
	}
	for _, word := range split(terms.Fold(question)) {
		if word = subjectWord(word); word != "" && !slices.Contains(s.words, word) {
			s.words = append(s.words, word)
		}
	}
	return s
}

// subjectWord returns a word without its particle, or "" if it only frames the question.
func subjectWord(word string) string {
	bare := terms.WithoutParticle(word)
	if among(talking+talked+writing+outcome+group+framing+framingKorean, word) || terms.Filler(word) ||
		holds(word, talkingKorean+groupKorean+recallingKorean+askingKorean) || among(" 에 에는 의 은 는 ", word) {
		return ""
	}
	if utf8.RuneCountInString(bare) < 2 { // the last syllable of a short noun can look like a particle
		return word
	}
	return bare
}

// Vague reports that the question names neither a subject nor a period.
func (s Search) Vague() bool { return len(s.words) == 0 && !s.Bounded }

// A Finding is what a search found.
type Finding struct {
	// Passages each begin with a message that matches. They are in order of time.
	Passages [][]chat.Entry
	// More counts the matches that were left out.
	More int
	// Later reports that nothing in the period matched, so these are from after it.
	Later bool
	// ByName reports that the question names their writer.
	ByName bool
}

// In searches entries, which are oldest first. The bot's posts and the questions
// put to it are left out: the first may hold what is closed to this asker.
func (s Search) In(entries []chat.Entry) Finding {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e chat.Entry) bool {
		return e.Own || e.Addressed || e.Text == "" || e.Time.Before(s.Since)
	})
	end := len(entries)
	if i := slices.IndexFunc(entries, func(e chat.Entry) bool { return !e.Time.Before(s.Until) }); i >= 0 && !s.Until.IsZero() {
		end = i
	}
	found := s.within(entries[:end])
	if len(found.Passages) == 0 && len(s.words) > 0 {
		found = s.within(entries[end:])
		found.Later = len(found.Passages) > 0
	}
	return found
}

func (s Search) within(entries []chat.Entry) (found Finding) {
	scores, byName := s.score(entries)
	var ranked []int
	for i := range slices.Backward(entries) { // of two that are as good, the later has the last word
		if scores[i] > 0 {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	best := ranked[:min(len(ranked), maxFound)]
	slices.Sort(best)
	found.More, found.ByName = len(ranked)-len(best), byName
	for _, i := range best {
		end := i + 1
		for end < len(entries) && end <= i+maxFollowing && !slices.Contains(best, end) && entries[end].Time.Sub(entries[i].Time) < closely {
			end++
		}
		found.Passages = append(found.Passages, entries[i:end])
	}
	return found
}

// score rates each entry that has at least half of the subject's words, rare ones above common ones.
// A word that is a writer's name keeps the search to that writer.
func (s Search) score(entries []chat.Entry) (scores []float64, byName bool) {
	var names, subject []string
	for _, word := range s.words {
		name := strings.TrimRight(word, "님씨")
		if slices.ContainsFunc(entries, func(e chat.Entry) bool { return isCalled(e, name) }) {
			names = append(names, name)
		} else if name != "" {
			subject = append(subject, word)
		}
	}
	var analyzer terms.Analyzer
	entryTerms := make([][]string, len(entries))
	for i, e := range entries {
		entryTerms[i] = analyzer.Terms(e.Text)
	}
	scores, matched := make([]float64, len(entries)), make([]int, len(entries))
	for _, word := range subject {
		stems := analyzer.Terms(word)
		var holders []int
		for i, e := range entries {
			// A Korean noun is found inside a compound, too.
			if len(stems) == 1 && slices.Contains(entryTerms[i], stems[0]) || len(stems) > 1 && strings.Contains(terms.Fold(e.Text), word) {
				holders = append(holders, i)
			}
		}
		for _, i := range holders {
			scores[i] += math.Log(1 + float64(len(entries))/float64(len(holders)))
			matched[i]++
		}
	}
	for i, e := range entries {
		switch {
		case 2*matched[i] < len(subject), names != nil && !slices.ContainsFunc(names, func(name string) bool { return isCalled(e, name) }):
			scores[i] = 0
		case settles(e.Text):
			scores[i] += 2
		default:
			scores[i]++
		}
	}
	return scores, names != nil
}

// isCalled reports whether name is one of the writer's names. A Korean given name follows the family's with no space.
func isCalled(e chat.Entry, name string) bool {
	return utf8.RuneCountInString(name) > 1 && slices.ContainsFunc(split(terms.Fold(e.Speaker)), func(part string) bool {
		return part == name || name[0] >= utf8.RuneSelf && strings.HasSuffix(part, name)
	})
}

// settles reports whether a message has the words of a decision.
func settles(text string) bool {
	return holds(strings.ToLower(text), " decid decision agree final approv settle conclu 결정 확정 합의 결론 기로 ")
}
