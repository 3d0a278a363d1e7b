package sql

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/terms"
)

// What a message is after can often be read from its words. These lists only
// ever save a model call or allow one: a message in a language that they lack is
// taken for a plain question about the data.

// A vocabulary is a set of terms, which match across word endings and particles.
type vocabulary func() []string

func words(list string) vocabulary {
	return sync.OnceValue(func() []string { return new(terms.Analyzer).Terms(list) })
}

var (
	courtesies = words(`thanks thank you thx ty so very much a lot that that's this is was it great good nice perfect cool awesome
		excellent helpful helps got makes sense ok okay hi hello hey morning bye cheers
		감사 감사합니다 감사해요 고마워 고마워요 고맙습니다 좋아 좋아요 좋네요 네 알겠어 알겠어요 알겠습니다 정말 안녕 안녕하세요 수고했어요
		ありがとう ありがとうございます 谢谢 danke schön vielen dank merci beaucoup gracias muchas obrigado obrigada grazie спасибо`)
	structureWords = words(`table column field schema database 테이블 컬럼 칼럼 필드 스키마 列 字段 tabelle spalte tabla columna colonne`)
	proseWords     = words(`why explain reason summarize summarise summary analyze analyse interpret recommend suggest should draft write
		왜 이유 설명 요약 분석 해석 추천 なぜ 理由 説明 原因 解释 warum pourquoi`)
	chartWords = words(`chart graph plot draw visualize visualise histogram pie 차트 그래프 그려 시각 图表 グラ diagramm graphique gráfico`)
)

// refersBack matches a message that leans on an earlier one. Its words are too common to be terms.
var refersBack = regexp.MustCompile(`(?i)\b(th[eo]se|the[ym]|their|its?|also|too|instead|both|same|ones?|(how|what) about)\b|` +
	`\b(this( \w+)?|that|there|each)\pP*$|^\W*(and|now|only|just|und|et|y)\b|(^|\s)(그|거기|이 ?중)|その|それ|其中|那`)

// in reports whether text holds one of the terms. One Korean syllable counts only
// as a whole word: 분기 is not 분석.
func (v vocabulary) in(text string) bool {
	return slices.ContainsFunc(new(terms.Analyzer).Terms(text), func(term string) bool {
		first, size := utf8.DecodeRuneInString(term)
		isPart := size == len(term) && unicode.Is(unicode.Hangul, first) && !slices.Contains(strings.Fields(text), term)
		return !isPart && slices.Contains(v(), term)
	})
}

// covers reports whether text holds nothing but the terms.
func (v vocabulary) covers(text string) bool {
	return !slices.ContainsFunc(new(terms.Analyzer).Terms(text), func(term string) bool { return !slices.Contains(v(), term) })
}

// isCourtesy reports whether a message only thanks, greets or agrees.
func isCourtesy(text string) bool {
	return !strings.ContainsAny(text, "?？") && courtesies.covers(text)
}

// needsQuery reports whether a message can only be answered from the rows.
func needsQuery(text string) bool { return !isCourtesy(text) && !structureWords.in(text) }

// wantsMoreThanRows reports whether a question asks for something to be made of its result.
func wantsMoreThanRows(text string) bool { return proseWords.in(text) || chartWords.in(text) }
