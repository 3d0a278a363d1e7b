package chart

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/internal/text/notice"
)

var gallery = flag.String("gallery", "", "a folder in which to keep a picture of every kind of chart")

func TestMain(m *testing.M) {
	installed = func() []string { return nil } // so that every machine draws the same
	os.Exit(m.Run())
}

// Every kind is drawn in English and Korean, with no font installed, and no letter is missing.
func TestGallery(t *testing.T) {
	t.Parallel()
	days := func(n, months int) (list []string) {
		for i := range n {
			day := time.Date(2025, time.Month(1+i*months), 1+i*(1-months), 0, 0, 0, 0, time.UTC)
			list = append(list, day.Format(time.DateOnly)[:10-3*months])
		}
		return list
	}
	for tag, words := range map[language.Tag]string{
		language.English: "region,product,revenue,North,South,East,West,Central,Overseas (direct and through resellers),Espresso Roast," +
			"House Blend,Decaf,Cold brew kit,Grinder,Filter papers,Gift card",
		language.Korean: "지역,상품,매출액,서울,부산,광주,대전,제주,해외 (직접 판매 및 협력 업체를 통한 판매),에스프레소 원두,하우스 블렌드,디카페인," +
			"콜드브루 꾸러미,원두 분쇄기,종이 필터 묶음,선물 상품권",
	} {
		w := strings.Split(words, ",")
		names, numbers := w[3:], strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11")
		var alike []string
		for _, name := range names[6:] {
			alike = append(alike, names[5]+" / "+name+" / "+names[5])
		}
		for name, c := range map[string]struct {
			kind   string
			x, by  []string
			lo, hi float64
		}{
			"bar":                     {"bar", names[:5], names[6:7], -9e5, 9e5},
			"bar-grouped":             {"bar", names[:4], names[6:9], 0, 0.04},
			"bar-crowded":             {"bar", names, names[:2], -4000, 9000},
			"stacked":                 {"stacked", days(36, 1), names, -100, 900},
			"stacked-sideways":        {"stacked", names, names[:3], -100, 900},
			"line":                    {"line", days(200, 0), names[:3], -3e6, 2e7},
			"line-categories":         {"line", names, names[:1], 900, 1000},
			"stacked-totals":          {"stacked", days(6, 1), names[:3], 0, 9e4},
			"stacked-totals-sideways": {"stacked", names, names[:1], 0, 9e4},
			"line-long-names":         {"line", days(12, 1), alike, -50, 50},
			"bar-long-names":          {"bar", alike[:4], alike, 0, 9e9},
			"pie-long-names":          {"pie", alike, names[:1], 0, 9e9},
			"pie":                     {"pie", names, names[:1], 0, 5000},
			"scatter":                 {"scatter", strings.Fields(strings.Repeat("1.5 -2 7 3.3 9.1 12 4 5.5 ", 6)), names[:3], -10, 90},
			"heatmap":                 {"heatmap", numbers, days(12, 1), 0, 100},
			"heatmap-crowded":         {"heatmap", days(31, 0), names, -5000, 5000},
			"bar-dates-crowded":       {"bar", days(90, 0), names[:1], 0, 50},
		} {
			random := rand.New(rand.NewPCG(1, 2))
			var rows [][]any
			for i, by := range c.by {
				for j, x := range c.x {
					if name != "heatmap" || i+j < len(c.x) {
						rows = append(rows, []any{x, by, json.Number(fmt.Sprintf("%.3g", c.lo+random.Float64()*(c.hi-c.lo)))})
					}
				}
			}
			rows[2][2] = "NaN"
			ctx := notice.WithLanguage(t.Context(), tag)
			spec := Spec{Kind: c.kind, X: w[0], Series: w[1], Y: w[2:3]}
			if strings.HasSuffix(name, "names") {
				spec.Title = alike[0] + alike[1]
			}
			file, notes, err := Draw(ctx, spec, w[:3], rows)
			if err != nil {
				t.Fatalf("%s in %s: %v", name, tag, err)
			}
			said := strings.Join(notes, "\n")
			_, err = png.DecodeConfig(bytes.NewReader(file))
			if err != nil || !strings.Contains(said, notice.ChartUndrawable.Text(ctx, 1, "NaN")) ||
				strings.Contains(said, "font") || strings.Contains(said, "글꼴") {
				t.Errorf("%s in %s: %v, with notes %q; want one on the NaN, and none on fonts", name, tag, err, notes)
			}
			if *gallery != "" {
				if err := os.WriteFile(filepath.Join(*gallery, tag.String()+"-"+name+".png"), file, 0o600); err != nil {
					t.Error(err)
				}
			}
		}
	}
}
