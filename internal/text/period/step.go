package period

import "time"

// A Step is text[Start:End], which names a period by another: "the month before".
type Step struct {
	Start, End int
	unit       unit
	n          int
}

// particle ends a Korean noun, so that 전달해 is no month.
const particle = `(?:[은는에의과와도만\s?.,]|$)`

var steps = []struct {
	cue
	n int
}{
	{newCue(`\b(?:the|a|one) {unit} (?:before|earlier|prior)(?: to)?(?: that| it)?_(?:$|[?.,!])`), -1},
	{newCue(`\b(?:the )?(?:previous|prior|preceding) {unit}\b`), -1},
	{newCue(`(?:^| )(?:그_)?(?:직|이)?전_(?P<unit>달|월|주|분기|년)` + particle), -1},
	{newCue(`\b(?:the|a|one) {unit} (?:after|later)(?: that| it)?_(?:$|[?.,!])`), 1},
	{newCue(`\b(?:the )?following {unit}\b|\bthe next {unit}\b`), 1},
	{newCue(`(?:^| )(?:그_)?다음_(?P<unit>달|주|분기|해)` + particle), 1},
}

// FindStep returns a text's step, if it has one.
func FindStep(text string) (Step, bool) {
	for _, s := range steps {
		if at := s.cue().FindStringSubmatchIndex(text); at != nil {
			word := s.cue().ExpandString(nil, "$unit", text, at)
			return Step{at[0], at[1], fields{"unit": string(word)}.unit(), s.n}, true
		}
	}
	return Step{}, false
}

// From takes the step from a period. It fails for one that is open or longer
// than the step: the month before a quarter could be one month or three.
func (s Step) From(first, last time.Time) (newFirst, newLast time.Time, ok bool) {
	if first.IsZero() || last.IsZero() {
		return newFirst, newLast, false
	}
	start, end := date(first.Year(), int(first.Month()), first.Day()), date(last.Year(), int(last.Month()), last.Day()+1)
	newFirst = inZone(s.unit.add(start, s.n), first.Location())
	newLast = inZone(s.unit.add(end, s.n).AddDate(0, 0, -1), first.Location())
	return newFirst, newLast, !end.After(s.unit.add(start, 1))
}
