package chart_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/expert/chart"
)

var (
	columns   = []string{"x", "y"}
	firstTone = color.RGBA{R: 0x00, G: 0x72, B: 0xB2, A: 0xFF}
)

// table parses rows written as "a=1,b=", where nothing means NULL.
func table(s string) (rows [][]any) {
	for pair := range strings.SplitSeq(s, ",") {
		x, y, _ := strings.Cut(pair, "=")
		row := []any{x, nil}
		if y != "" {
			row[1] = json.Number(y)
		}
		rows = append(rows, row)
	}
	return rows
}

func many(format string, n int) string {
	pairs := make([]string, n)
	for i := range pairs {
		pairs[i] = fmt.Sprintf(format+"=%d", i+1, i+1)
	}
	return strings.Join(pairs, ",")
}

func spec(kind string) chart.Spec { return chart.Spec{Kind: kind, X: "x", Y: []string{"Y"}} }

// shapes draws a chart and returns, from left to right, the bounds of each
// stretch of the first series' colour below the legend.
func shapes(t *testing.T, kind, rows string) (found []image.Rectangle) {
	t.Helper()
	data, _, err := chart.Draw(spec(kind), columns, table(rows))
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	var shape image.Rectangle
	for x := range img.Bounds().Dx() {
		for y := 100; y < img.Bounds().Dy(); y++ {
			if color.RGBAModel.Convert(img.At(x, y)) == firstTone {
				shape = shape.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if !shape.Empty() && x > shape.Max.X+3 {
			found, shape = append(found, shape), image.Rectangle{}
		}
	}
	return found
}

func near(a, b, want float64) bool { return math.Abs(a/b-want) < 0.02*want }

func TestBarsStartAtZero(t *testing.T) {
	t.Parallel()
	bars := shapes(t, "bar", "a=100,b=90,c=,d=-50")
	if len(bars) != 3 || !near(float64(bars[1].Dy()), float64(bars[0].Dy()), 0.9) ||
		!near(float64(bars[2].Dy()), float64(bars[0].Dy()), 0.5) || bars[2].Min.Y < bars[0].Max.Y-1 {
		t.Errorf("bars = %v, want heights as 100, 90 and 50, the last hanging down", bars)
	}
}

func TestDatesAreSpacedByTimeAndNullsAreGaps(t *testing.T) {
	t.Parallel()
	dots := shapes(t, "line", "2024-02-10=3,2024-01-01=1,2024-01-05=,2024-01-11=2,2024-01-20=")
	if len(dots) != 3 || !near(float64(dots[1].Min.X-dots[0].Min.X), float64(dots[2].Min.X-dots[0].Min.X), 0.25) || dots[2].Min.Y > dots[1].Min.Y {
		t.Errorf("dots = %v, want three, rising, the second a quarter of the way along", dots)
	}
}

func TestNotesAndErrors(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ kind, rows, want string }{
		{"bar", many("c%d", 50), "first 40 of 50"},
		{"bar", "2024-01=1,2024-02=1,2024-09=1", "not evenly spaced"},
		{"bar", "a=1,\u0378=2", "cannot be drawn"},
		{"line", "1=100,2=101", "does not start at zero"},
		{"line", "2024-01=1,2024-02=5,=3", "no x are left out"},
		{"pie", many("c%d", 20), "13 smallest"},
		{"pie", "a=1,b=-1", `negative value of "b"`},
		{"pie", "a=0", "all zero"},
		{"line", "a=1", "two or more"},
		{"line", many("c%d", 50), "too many"},
		{"bar", "a=1,a=2", "group by"},
		{"bar", "a=many", "not a number"},
		{"bar", "a=", "NULL"},
		{"radar", "a=1", "bar, line or pie"},
	} {
		_, notes, err := chart.Draw(spec(c.kind), columns, table(c.rows))
		if got := fmt.Sprint(notes, err); !strings.Contains(got, c.want) {
			t.Errorf("%s of %.30s: got %s, want %q", c.kind, c.rows, got, c.want)
		}
	}
	if _, _, err := chart.Draw(spec("bar"), []string{"month", "y"}, table("a=1")); err == nil || !strings.Contains(err.Error(), `"month"`) {
		t.Errorf("error for an unknown column = %v, want it to list the columns", err)
	}
}

func TestSeriesPivotsLongRows(t *testing.T) {
	t.Parallel()
	one, two := json.Number("1"), json.Number("2")
	long, _, errLong := chart.Draw(chart.Spec{Kind: "bar", Title: "T", X: "x", Y: []string{"n"}, Series: "s"},
		[]string{"x", "s", "n"}, [][]any{{"p", "a", one}, {"q", "b", one}, {"p", "b", two}})
	wide, _, errWide := chart.Draw(chart.Spec{Kind: "bar", Title: "T", X: "x", Y: []string{"a", "b"}},
		[]string{"x", "a", "b"}, [][]any{{"p", one, two}, {"q", nil, one}})
	if errLong != nil || errWide != nil || !bytes.Equal(long, wide) {
		t.Errorf("long and wide rows gave different charts (errors: %v, %v)", errLong, errWide)
	}
}

func TestSuggest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		x, y, rows string
		want       bool
	}{
		{"month", "sales", many("2024-%02d", 6), true},
		{"year", "sales", many("20%02d", 6), true},
		{"month", "sales", many("2024-%02d", 5), false},
		{"store", "sales", many("20%02d", 6), false},
		{"day", "InvoiceId", many("2024-01-%02d", 6), false},
		{"month", "sales", "2024-09=9," + many("2024-%02d", 6), false},
	} {
		if got, ok := chart.Suggest([]string{c.x, c.y}, table(c.rows)); ok != c.want || ok && (got.Kind != "line" || got.X != c.x) {
			t.Errorf("Suggest(%s, %s: %s) = %+v, %t; want %t", c.x, c.y, c.rows, got, ok, c.want)
		}
	}
}

func FuzzDraw(f *testing.F) {
	for _, rows := range []string{"a=1,b=-2", "1=1e99,2=1e-300", "0001-01-01=0,9999-01-01=0", "2024-01-01 10:00:00.1=5,2024-01-01 10:00:00.2=5", "1=1e17,1.0=1,="} {
		f.Add(rows)
	}
	f.Fuzz(func(t *testing.T, rows string) {
		for _, kind := range []string{"bar", "line", "pie"} {
			if data, _, err := chart.Draw(spec(kind), columns, table(rows)); err == nil {
				if _, err := png.DecodeConfig(bytes.NewReader(data)); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}
