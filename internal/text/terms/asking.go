package terms

import "strings"

// Asking reads the form of a question. frame lists the terms, beyond the
// [Filler], that only put the question, such as "need" and the "long" of "how
// long". wantsTime reports that its answer is a time, a duration or a frequency.
func (a *Analyzer) Asking(question string) (frame []string, wantsTime bool) {
	previous := ""
	for word := range Runs(Fold(question)) {
		switch word {
		case "need", "get", "would", "could", "must", "might", "shall", "want", "know", "tell", "go", "take", "let", "please":
			frame = append(frame, a.stem(word))
		case "when":
			wantsTime = wantsTime || previous == ""
		case "long", "often", "soon", "early", "late", "fast", "quickly", "frequently", "much", "many", "far":
			if previous == "how" {
				frame = append(frame, a.stem(word))
				wantsTime = wantsTime || word != "much" && word != "many" && word != "far"
			}
		}
		wantsTime = wantsTime || strings.HasPrefix(word, "언제") || strings.HasPrefix(word, "며칠")
		previous = word
	}
	return frame, wantsTime
}

// TellsTime reports whether a term, after the two before it, names a time, a duration or a frequency.
func TellsTime(earlier, previous, term string) bool {
	switch term {
	case "annual", "daili", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
		"januari", "februari", "march", "april", "june", "juli", "august", "septemb", "octob", "novemb", "decemb",
		"quarter", "immedi", "매일", "매주", "매월", "매달", "매년", "요일", "분기", "즉시":
		return true
	case "second", "minut", "hour", "day", "night", "week", "month", "year", "centuri", "am", "pm",
		"분", "시", "일", "주", "개월", "월", "년", "세기":
		return isCount(previous) || isCount(earlier)
	}
	return len(term) == 4 && isCount(term) && term >= "1000" && term < "2100" // a year
}

func isCount(term string) bool {
	switch term {
	case "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelv", "once", "twice", "everi", "each", "per":
		return true
	}
	return term != "" && term[0] >= '0' && term[0] <= '9'
}
