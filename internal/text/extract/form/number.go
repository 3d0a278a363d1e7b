package form

import (
	"strconv"
	"strings"
)

// Depths is how deep a numbered list may go.
const Depths = 10

// A Numeral is a way to write the numbers of a list: one of these, or the characters that stand for 1, 2, 3 and on.
type Numeral string

// The numerals that several formats have.
const (
	Arabic     Numeral = ""
	UpperRoman Numeral = "I"
	LowerRoman Numeral = "i"
	UpperLatin Numeral = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	LowerLatin Numeral = "abcdefghijklmnopqrstuvwxyz"
	Circled    Numeral = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
	Ganada     Numeral = "가나다라마바사아자차카타파하"
	Chosung    Numeral = "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"
	Sino       Numeral = "일이삼사오육칠팔구십"
	Han        Numeral = "一二三四五六七八九十"
)

// Spell writes n, in Arabic figures if the numeral does not reach it.
func (s Numeral) Spell(n int) string {
	signs := []rune(s)
	switch {
	case n < 1 || n > 3999:
	case s == UpperRoman:
		return roman(n)
	case s == LowerRoman:
		return strings.ToLower(roman(n))
	case n <= len(signs):
		return string(signs[n-1])
	}
	return strconv.Itoa(n)
}

func roman(n int) (text string) {
	signs := strings.Fields("M CM D CD C XC L XL X IX V IV I")
	for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		text += strings.Repeat(signs[i], n/value)
		n %= value
	}
	return text
}

// A Level says how the items at one depth of a list are numbered.
type Level struct {
	// Pattern has %1 for the number at the first depth, %2 for the second, and so on.
	Pattern string
	Numeral Numeral
	Start   int
}

// A Counter numbers the items of a list, as the editor does when it shows them.
type Counter struct {
	last    [Depths]int
	started [Depths]bool
}

// Next returns the marker of another item. Depth is from 0, and below Depths.
func (c *Counter) Next(levels *[Depths]Level, depth int) string {
	c.last[depth]++
	for i := range depth + 1 {
		if !c.started[i] {
			c.last[i], c.started[i] = levels[i].Start, true
		}
	}
	c.Restart(depth + 1)
	marker := levels[depth].Pattern
	for i := depth; i >= 0; i-- {
		marker = strings.ReplaceAll(marker, "%"+strconv.Itoa(i+1), levels[i].Numeral.Spell(c.last[i]))
	}
	return marker
}

// Restart makes the numbers at this depth and below begin again.
func (c *Counter) Restart(depth int) { clear(c.started[depth:]) }
