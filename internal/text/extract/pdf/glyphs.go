package pdf

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/text/extract/layout"
)

const (
	// askew is the view of text that is at no right angle, such as a watermark.
	askew view = 4
	// capHeight is the height of a capital, in ems.
	capHeight = 0.7
	// leader is the least number of dots or underscores that lead the eye along a line, and say nothing.
	leader = 4
)

// A glyph is a character that is not a space.
type glyph struct {
	rect
	setting
	text    string
	then    layout.Gap
	unknown bool // the font does not say what it is
}

// A setting is what the characters of a run share.
type setting struct {
	view     view
	size     float64
	baseline float64 // in the view
}

func (f *file) glyphs(page requests.Page) ([]glyph, error) {
	loaded, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	text := loaded.TextPage
	defer func() { _, _ = f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}) }() // the file's closing frees it otherwise
	code := func(i int) rune {
		return rune(value(f.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: i})).Unicode)
	}
	count := value(f.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})).Count
	all := make([]glyph, 0, max(count, 0))
	for i := 0; i < count; i++ {
		r, last := code(i), len(all)-1
		if unicode.IsSpace(r) {
			gap := layout.Implied
			if r != '\r' && r != '\n' && !value(f.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: text, Index: i})).IsGenerated {
				gap = layout.Typed
			}
			if last >= 0 {
				all[last].then = max(all[last].then, gap)
			}
			continue
		}
		box := value(f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: i})).Rect
		g := glyph{rect: rectOf(box.Left, box.Bottom, box.Right, box.Top)}
		if last >= 0 && all[last].view == 0 && all[last].y0 == g.y0 && all[last].y1 == g.y1 {
			g.setting = all[last].setting
		} else {
			g.setting = f.setting(text, i, g.rect)
		}
		if utf16.IsSurrogate(r) {
			i++
			r = utf16.DecodeRune(r, code(i))
		}
		g.text, g.unknown = spell(r)
		if sum := g.x0 + g.y0 + g.x1 + g.y1 + g.size + g.baseline; !math.IsNaN(sum) && !math.IsInf(sum, 0) && g.size > 0 {
			all = append(all, g)
		}
	}
	return withoutLeaders(all), nil
}

func (f *file) setting(text references.FPDF_TEXTPAGE, i int, box rect) setting {
	m := value(f.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: i})).Matrix
	origin := value(f.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: text, Index: i}))
	size := value(f.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: i})).FontSize
	turns := math.Atan2(size*float64(m.B), size*float64(m.A)) / (math.Pi / 2)
	s := setting{view: view(int(math.Round(turns))+4) & 3, size: math.Abs(size) * math.Hypot(float64(m.C), float64(m.D))}
	_, s.baseline = s.view.point(origin.X, origin.Y)
	// A font of its own making may have any unit.
	if b := s.view.box(box); s.size < (b.Right-b.Left)/3 || s.size > 20*(b.Bottom-b.Top) || s.size == 0 {
		s.size = max(b.Bottom-b.Top, b.Right-b.Left, 1)
	}
	if math.Abs(turns-math.Round(turns)) > 0.1 {
		s.view = askew
	}
	return s
}

func spell(r rune) (text string, unknown bool) {
	switch {
	case r == 2, r == 0xFFFE, r == 0xAD: // PDFium's marks for a hyphen at the end of a line
		return "-", false
	case r == 0xF0B7, r == 0xF0A7, r == 0xF0D8, r == 0xF076, r == 0xF06C, r == 0xF06E: // Word's bullets
		return "•", false
	case r == 0xF0FC:
		return "✓", false
	case r >= 'ﬀ' && r <= 'ﬆ':
		return norm.NFKC.String(string(r)), false
	case unicode.IsControl(r), unicode.Is(unicode.Co, r), r == unicode.ReplacementChar:
		return "", true
	}
	return string(r), false
}

func withoutLeaders(all []glyph) []glyph {
	kept := all[:0]
	for len(all) > 0 {
		n, first := 1, all[0]
		if slices.Contains([]string{".", "_", "·", "…"}, first.text) {
			for n < len(all) && all[n].text == first.text && all[n].baseline == first.baseline {
				n++
			}
		}
		if n < leader {
			kept = append(kept, all[:n]...)
		} else if len(kept) > 0 {
			kept[len(kept)-1].then = layout.Implied
		}
		all = all[n:]
	}
	return kept
}

func (g glyph) box() layout.Box {
	box := g.view.box(g.rect)
	box.Top, box.Bottom = g.baseline-capHeight*g.size, g.baseline
	return box
}
