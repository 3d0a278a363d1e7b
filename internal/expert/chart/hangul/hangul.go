// Package hangul makes a plain Korean typeface from the strokes of the alphabet, for a machine that has none.
//
// A syllable is a consonant, a vowel and perhaps a final consonant, each in its part of a square.
// So a few dozen shapes give all 11,172, with no font file.
package hangul

import (
	"math"
	"strings"
	"sync"
)

// Has reports whether r is a syllable that [Font] can draw.
func Has(r rune) bool { return '가' <= r && r <= '힣' }

// The letters in Unicode's order. Those written as two are drawn as two.
const (
	initials = "ㄱ,ㄱㄱ,ㄴ,ㄷ,ㄷㄷ,ㄹ,ㅁ,ㅂ,ㅂㅂ,ㅅ,ㅅㅅ,ㅇ,ㅈ,ㅈㅈ,ㅊ,ㅋ,ㅌ,ㅍ,ㅎ"
	vowels   = "ㅏ,ㅐ,ㅑ,ㅒ,ㅓ,ㅔ,ㅕ,ㅖ,ㅗ,ㅗㅏ,ㅗㅐ,ㅗㅣ,ㅛ,ㅜ,ㅜㅝ,ㅜㅞ,ㅜㅣ,ㅠ,ㅡ,ㅡㅣ,ㅣ"
	finals   = ",ㄱ,ㄱㄱ,ㄱㅅ,ㄴ,ㄴㅈ,ㄴㅎ,ㄷ,ㄹ,ㄹㄱ,ㄹㅁ,ㄹㅂ,ㄹㅅ,ㄹㅌ,ㄹㅍ,ㄹㅎ,ㅁ,ㅂ,ㅂㅅ,ㅅ,ㅅㅅ,ㅇ,ㅈ,ㅊ,ㅋ,ㅌ,ㅍ,ㅎ"
)

// shapes gives each letter's strokes on a grid from 0 to 8, with y downward. A stroke
// is its points, each a digit for x and one for y, or "o" and two corners of an ellipse.
var shapes = sync.OnceValue(func() map[rune]string {
	return map[rune]string{
		'ㄱ': "008088", 'ㄴ': "000888", 'ㄷ': "80000888", 'ㄹ': "008084040888", 'ㅁ': "0080880800", 'ㅂ': "00088880 0484",
		'ㅅ': "40422608 426688", 'ㅇ': "o0088", 'ㅈ': "0080 40422608 426688", 'ㅊ': "4042 0282 42442708 446788",
		'ㅋ': "008088 0484", 'ㅌ': "80000888 0484", 'ㅍ': "0080 0888 2028 6068", 'ㅎ': "4042 0282 o1478",
		'ᄀ': "0080734608", 'ᄏ': "0080734608 0373", // ㄱ and ㅋ as they lean beside an upright vowel
		'ㅏ': "4048 4484", 'ㅑ': "4048 4383 4585", 'ㅐ': "2028 7078 2474", 'ㅒ': "2028 7078 2373 2575", 'ㅣ': "5058",
		'ㅓ': "5058 0353", 'ㅕ': "5058 0252 0555", 'ㅔ': "3038 7078 0333", 'ㅖ': "3038 7078 0232 0535",
		'ㅝ': "5058 0757", 'ㅞ': "3038 7078 0737", // only their upright parts
		'ㅗ': "0686 4046", 'ㅛ': "0686 3036 5056", 'ㅜ': "0282 4248", 'ㅠ': "0282 2228 6268", 'ㅡ': "0484",
	}
})

type point struct{ x, y float64 }

// A box is a part of the syllable's square, which is 100 wide.
type box struct{ left, top, right, bottom float64 }

// strokes returns the lines along which a pen draws a syllable.
func strokes(syllable rune) (lines [][]point) {
	n := int(syllable - '가')
	pick := func(letters string, i int) string { return strings.Split(letters, ",")[i] }
	initial, vowel, final := pick(initials, n/28/21), []rune(pick(vowels, n/28%21)), pick(finals, n%28)
	draw := func(letters string, in box) {
		parts := []rune(letters)
		for i, letter := range parts {
			part, middle := in, (in.left+in.right)/2
			if len(parts) == 2 {
				part = []box{{in.left - 5, in.top, middle - 6, in.bottom}, {middle + 6, in.top, in.right + 3, in.bottom}}[i]
			}
			lines = append(lines, trace(shapes()[letter], part)...)
		}
	}
	floor := 96.0
	if final != "" {
		floor = 57
		draw(final, box{22, 68, 81, 96})
	}
	y := func(share float64) float64 { return 3 + share*(floor-3) }
	switch {
	case len(vowel) == 2:
		draw(initial, box{14, y(0.04), 52, y(0.5)})
		draw(string(vowel[0]), box{5, y(0.6), 62, y(1)})
		draw(string(vowel[1]), box{60, y(0), 96, y(1)})
	case strings.ContainsRune("ㅗㅛㅜㅠㅡ", vowel[0]) && final != "":
		draw(initial, box{21, 3, 79, 33})
		draw(string(vowel), box{5, 39, 95, 61})
	case strings.ContainsRune("ㅗㅛㅜㅠㅡ", vowel[0]):
		draw(initial, box{19, 8, 81, 50})
		draw(string(vowel), box{5, 58, 95, 96})
	default:
		draw(strings.NewReplacer("ㄱ", "ᄀ", "ㅋ", "ᄏ").Replace(initial), box{10, y(0.1), 50, min(y(0.88), 76)})
		draw(string(vowel), box{57, y(0), 96, y(1)})
	}
	return lines
}

func trace(shape string, in box) (lines [][]point) {
	for stroke := range strings.FieldsSeq(shape) {
		digits, round := strings.CutPrefix(stroke, "o")
		var line []point
		for ; digits != ""; digits = digits[2:] {
			x, y := float64(digits[0]-'0')/8, float64(digits[1]-'0')/8
			line = append(line, point{in.left + x*(in.right-in.left), in.top + y*(in.bottom-in.top)})
		}
		if round {
			line = ellipse(line[0], line[1])
		}
		lines = append(lines, line)
	}
	return lines
}

func ellipse(from, to point) (line []point) {
	const sides = 16
	for i := range sides + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
		line = append(line, point{from.x + (to.x-from.x)*(1+cos)/2, from.y + (to.y-from.y)*(1+sin)/2})
	}
	return line
}
