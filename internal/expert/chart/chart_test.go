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
	data, _, err := chart.Draw(t.Context(), spec(kind), columns, table(rows))
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	var shape image.Rectangle
	for x := range img.Bounds().Dx() {
		for y := 70; y < img.Bounds().Dy(); y++ {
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
		{"line", "2024-01=1,2024-02=5,=3", "no x is left out"},
		{"pie", many("c%d", 20), "13 smallest"},
		{"pie", "a=1,b=-1", `negative value of "b"`},
		{"pie", "a=0", "all zero"},
		{"line", "a=1", "two or more"},
		{"line", many("c%d", 50), "too many"},
		{"bar", "a=1,a=2", "group by"},
		{"bar", "a=many", "not a number"},
		{"bar", "a=1,b=Infinity", "“Infinity”, is not a number"},
		{"scatter", "a=1,b=2", "numbers or dates"},
		{"scatter", "1=1,1=2,3=", "1 row with no Y"},
		{"heatmap", "a=1,b=2", "needs series"},
		{"bar", "a=", "NULL"},
		{"radar", "a=1", "use bar, stacked"},
	} {
		_, notes, err := chart.Draw(t.Context(), spec(c.kind), columns, table(c.rows))
		if got := fmt.Sprint(notes, err); !strings.Contains(got, c.want) {
			t.Errorf("%s of %.30s: got %s, want %q", c.kind, c.rows, got, c.want)
		}
	}
	if _, _, err := chart.Draw(t.Context(), spec("bar"), []string{"month", "y"}, table("a=1")); err == nil || !strings.Contains(err.Error(), `"month"`) {
		t.Errorf("error for an unknown column = %v, want it to list the columns", err)
	}
}

func TestSeriesPivotsLongRows(t *testing.T) {
	t.Parallel()
	one, two := json.Number("1"), json.Number("2")
	long, _, errLong := chart.Draw(t.Context(), chart.Spec{Kind: "bar", Title: "Sums of n", X: "x", Y: []string{"n"}, Series: "s"},
		[]string{"x", "s", "n"}, [][]any{{"p", "a", one}, {"q", "b", one}, {"p", "b", two}})
	wide, _, errWide := chart.Draw(t.Context(), chart.Spec{Kind: "bar", Title: "Sums of n", X: "x", Y: []string{"a", "b"}},
		[]string{"x", "a", "b"}, [][]any{{"p", one, two}, {"q", nil, one}})
	if errLong != nil || errWide != nil || !bytes.Equal(long, wide) {
		t.Errorf("long and wide rows gave different charts (errors: %v, %v)", errLong, errWide)
	}
}

func TestMoneyIsDrawnAsItsAmount(t *testing.T) {
	t.Parallel()
	draw := func(a, b any) []byte {
		file, notes, err := chart.Draw(t.Context(), spec("bar"), columns, [][]any{{"a", a}, {"b", b}})
		if err != nil || len(notes) > 0 {
			t.Errorf("%v and %v: %v, %q", a, b, err, notes)
		}
		return file
	}
	want := draw(json.Number("1234567.5"), json.Number("-1234"))
	for _, pair := range [][2]string{{"$1,234,567.50", "-$1,234.00"}, {"1.234.567,50 €", "-1.234,00 €"}, {"₹12,34,567.50", "(₩1,234)"}} {
		if !bytes.Equal(draw(pair[0], pair[1]), want) {
			t.Errorf("%q is not drawn as 1234567.5 and -1234", pair)
		}
	}
}

func TestAStackKeepsItsTotalWhenSmallSeriesAreJoined(t *testing.T) {
	t.Parallel()
	draw := func(rows [][]any) image.Image {
		file, _, err := chart.Draw(t.Context(), chart.Spec{Kind: "stacked", X: "x", Series: "s", Y: []string{"n"}}, []string{"x", "s", "n"}, rows)
		if err != nil {
			t.Fatal(err)
		}
		img, _ := png.Decode(bytes.NewReader(file))
		return img.(interface {
			SubImage(image.Rectangle) image.Image
		}).SubImage(image.Rect(0, 0, 1100, 600))
	}
	var large, small [][]any
	for i := range 7 {
		large, small = append(large, []any{"a", fmt.Sprint("l", i), json.Number("10")}), append(small, []any{"a", fmt.Sprint("s", i), json.Number("1")})
	}
	joined, byHand := draw(append(small, large...)), draw(append(large, []any{"a", "7 others", json.Number("7")}))
	for y := range 600 {
		if joined.At(570, y) != byHand.At(570, y) {
			t.Fatalf("the stacks differ at height %d", y)
		}
	}
}

// result reads lines of cells between spaces, under a line of names. A cell is a number if JSON says so.
func result(text string) (names []string, rows [][]any) {
	lines := strings.Split(text, "|")
	for _, line := range lines[1:] {
		var row []any
		for cell := range strings.FieldsSeq(line) {
			if row = append(row, cell); json.Valid([]byte(cell)) {
				row[len(row)-1] = json.Number(cell)
			}
		}
		rows = append(rows, row)
	}
	return strings.Fields(lines[0]), rows
}

func TestChoose(t *testing.T) {
	t.Parallel()
	const cohorts = "cohort months_since users|2025-01 0 90|2025-01 1 40|2025-02 0 80|2025-02 1 45"
	for _, c := range []struct{ kind, rows, want string }{
		{"", "id name total|1 a 5|2 b 7", "bar x=name y=[total] by="},
		{"", "customer_id total|1 5|2 7", "bar x=customer_id y=[total] by="},
		{"", "id city total|1 a 5|2 a 7", "bar x=id y=[total] by="},
		{"", "month sales|2025-01 $1.00|2025-02 $2.00|2025-03 $1.50|2025-04 $4.00|2025-05 $2.00", "line x=month y=[sales] by="},
		{"", "day orders_per_day|1 5|2 7", "bar x=day y=[orders_per_day] by="},
		{"", "orders refunds|90 7", "bar x= y=[orders refunds] by="},
		{"pie", "year web shop|2025 90 7", "pie x= y=[web shop] by="},
		{"", "name orders revenue|a 3 9000|b 5 8000|c 1 7000", "bar x=name y=[revenue] by="},
		{"stacked", "channel month n|web 2025-01 1|app 2025-01 2|web 2025-02 3", "stacked x=month y=[n] by=channel"},
		{"", cohorts, "heatmap x=months_since y=[users] by=cohort"},
		{"line", cohorts, "line x=months_since y=[users] by=cohort"},
		{"heatmap", "cohort m0 m1|2025-01 900 4|2025-02 800 5", "heatmap x=cohort y=[m0 m1] by="},
		{"", "age people|20 5|21 7", "bar x=age y=[people] by="},
		{"", "price weight|1.5 5|1.5 7|2.5 1", "scatter x=price y=[weight] by="},
		{"scatter", "id kind price weight|1 a 1 5|2 a 2 7|3 b 2 1|4 b 3 3", "scatter x=price y=[weight] by=kind"},
		{"", "id zip phone|1 12345 0101|2 23456 0102", "no column of figures"},
		{"pie", "name n|a 1|b -1", "negative"},
	} {
		names, rows := result(c.rows)
		s, err := chart.Choose(c.kind, names, rows)
		got := fmt.Sprintf("%s x=%s y=%v by=%s", s.Kind, s.X, s.Y, s.Series)
		if err == nil {
			_, _, err = chart.Draw(t.Context(), s, names, rows)
		}
		if got != c.want && !strings.Contains(fmt.Sprint(err), c.want) || got == c.want && err != nil {
			t.Errorf("Choose(%q, %s) = %s, %v; want %s", c.kind, c.rows, got, err, c.want)
		}
	}
}

func TestPivot(t *testing.T) {
	t.Parallel()
	names, rows := result("city month n|b 10 1.10|a 9 2|b 9 12345678901234567890")
	const want = "[city 9 10] [[b 12345678901234567890 1.10] [a 2 <nil>]]"
	for _, keys := range [][3]string{{"City", "month", "n"}, {}} {
		if header, table, err := chart.Pivot(names, rows, keys[0], keys[1], keys[2]); fmt.Sprint(header, table) != want {
			t.Errorf("Pivot by %q = %v %v, %v; want %s", keys, header, table, err, want)
		}
	}
	if _, _, err := chart.Pivot(names, append(rows, rows[0]), "city", "month", "n"); !strings.Contains(fmt.Sprint(err), "group by") {
		t.Errorf("error for a repeated pair = %v", err)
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
		for _, kind := range []string{"bar", "stacked", "line", "pie", "scatter"} {
			if data, _, err := chart.Draw(t.Context(), spec(kind), columns, table(rows)); err == nil {
				if _, err := png.DecodeConfig(bytes.NewReader(data)); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}
