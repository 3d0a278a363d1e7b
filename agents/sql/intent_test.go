package sql

import "testing"

func TestOneSyllableOfAKoreanWordAsksForNoProse(t *testing.T) {
	for text, want := range map[string]bool{"3분기 매출은?": false, "매출을 분석해 줘": true, "왜 줄었어?": true, "이번 주 요금": false} {
		if got := wantsMoreThanRows(text); got != want {
			t.Errorf("%s: %v", text, got)
		}
	}
}
