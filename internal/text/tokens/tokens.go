// Package tokens estimates the size of a text as a language model counts it.
package tokens

import "unicode/utf8"

// Count needs no tokenizer and errs high, for prose in any script and for rows of numbers alike.
func Count(text string) int {
	quarters := 0
	for _, r := range text {
		switch {
		case r >= 'a' && r <= 'z' || r == ' ':
			quarters++
		case r >= 'A' && r <= 'Z':
			quarters += 2
		case r < utf8.RuneSelf: // many tokenizers take digits and punctuation one by one
			quarters += 4
		case r < 0x800: // accented Latin, Greek, Cyrillic, Hebrew, Arabic
			quarters += 3
		case r >= '가' && r <= '힣':
			quarters += 5
		case r <= 0xFFFF:
			quarters += 6
		default: // emoji and rare ideographs
			quarters += 12
		}
	}
	return (quarters + 3) / 4
}
