package chart

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/flopp/go-findfont"
	"github.com/go-analyze/charts"
	"github.com/go-analyze/charts/chartdraw/drawing"
	"github.com/golang/freetype/truetype"

	"github.com/switchboard/switchboard/internal/expert/chart/hangul"
)

// fallbacks are tried in order when the built-in font lacks a character.
var fallbacks = []string{"NanumGothic.ttf", "malgun.ttf", "AppleGothic.ttf", "Arial Unicode.ttf", "DroidSansFallbackFull.ttf",
	"DejaVuSans.ttf"}

var (
	fonts     sync.Map // *truetype.Font by path
	installed = sync.OnceValue(func() (paths []string) {
		for _, name := range fallbacks {
			if path, err := findfont.Find(name); err == nil {
				paths = append(paths, path)
			}
		}
		return paths
	})
)

func loadFont(path string) (*truetype.Font, error) {
	cached, _ := fonts.Load(path)
	if font, ok := cached.(*truetype.Font); ok {
		return font, nil
	}
	ttf, err := os.ReadFile(path) //nolint:gosec // The operator or the system's font folders give the path.
	if err != nil {
		return nil, fmt.Errorf("read chart font: %w", err)
	}
	font, err := truetype.Parse(ttf)
	if err != nil {
		return nil, fmt.Errorf("chart font %s is not a TrueType (.ttf) font: %w", path, err)
	}
	fonts.Store(path, font)
	return font, nil
}

// chooseFont returns the font at path, or else the one that covers text best,
// and a few of the characters that it lacks. Korean never needs a font to be installed.
func chooseFont(path, text string) (font *truetype.Font, missing string, err error) {
	font = charts.GetDefaultFont()
	if path != "" {
		if font, err = loadFont(path); err != nil {
			return nil, "", err
		}
	}
	absent := lacks(font, text)
	consider := func(other *truetype.Font, err error) {
		if err != nil {
			return
		}
		if rest := lacks(other, text); len(rest) < len(absent) {
			font, absent = other, rest
		}
	}
	if path == "" && len(absent) > 0 {
		for _, candidate := range installed() {
			if len(absent) > 0 {
				consider(loadFont(candidate))
			}
		}
	}
	if slices.ContainsFunc(absent, hangul.Has) {
		consider(truetype.Parse(hangul.Font(text)))
	}
	return font, string(absent[:min(len(absent), 5)]), nil
}

// lacks returns the characters that are neither in font nor in those on which the library falls back.
func lacks(font *truetype.Font, text string) []rune {
	runes := slices.DeleteFunc([]rune(text), func(r rune) bool {
		return font.Index(r) != 0 || slices.ContainsFunc(drawing.FallbackFonts, func(name string) bool {
			fallback := charts.GetFont(name)
			return fallback != nil && fallback.Index(r) != 0
		})
	})
	slices.Sort(runes)
	return slices.Compact(runes)
}
