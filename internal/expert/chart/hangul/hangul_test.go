package hangul

import (
	"fmt"
	"testing"

	"github.com/golang/freetype/truetype"
)

func TestEverySyllableHasAnOutlineOfItsOwn(t *testing.T) {
	var all []rune
	for r := '가'; Has(r); r++ {
		all = append(all, r)
	}
	face, err := truetype.Parse(Font("Latin " + string(all)))
	if err != nil || len(all) != 11172 || face.Index('L') != 0 {
		t.Fatalf("a font of %d syllables: %v", len(all), err)
	}
	seen := map[string]rune{}
	var glyph truetype.GlyphBuf
	for _, r := range all {
		if err := glyph.Load(face, em, face.Index(r), 0); err != nil {
			t.Fatal(err)
		}
		if b := glyph.Bounds; b.Empty() || b.Min.X < 0 || b.Max.X > em || b.Min.Y < ascent-em || b.Max.Y > em {
			t.Fatalf("%c spans %v, outside its square", r, b)
		}
		outline := fmt.Sprint(strokes(r))
		if other, taken := seen[outline]; taken {
			t.Fatalf("%c is drawn as %c", r, other)
		}
		seen[outline] = r
	}
}
