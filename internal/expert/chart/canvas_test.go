package chart

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-analyze/charts"
)

func TestShortenedLabelsStillDiffer(t *testing.T) {
	t.Parallel()
	long, c := strings.Repeat("Overseas partners ", 3), &canvas{font: charts.GetDefaultFont()}
	got := c.fitAll([]string{long + "North " + long, "Home", long + "Norway " + long, long + "서울 " + long}, 200)
	if want := []string{"…North…", "Home", "…Norway…", "…서울…"}; !slices.Equal(got, want) {
		t.Errorf("labels = %q, want %q", got, want)
	}
}

func TestAStackEndsWithItsTotal(t *testing.T) {
	t.Parallel()
	none := math.NaN()
	d := &data{kind: "stacked", labels: []string{"a", "b", "c"},
		series: []series{{"x", []float64{1000, none, 3}}, {"y", []float64{2, none, none}}}}
	parts := charts.BarSeriesList{{Values: d.series[0].values}, {Values: d.series[1].values}}
	labelTotals(parts, d.totals())
	var got []string
	for _, v := range parts[1].Values {
		text, _ := parts[1].Label.LabelFormatter(1, "y", v)
		got = append(got, text)
	}
	if want := []string{"1,002", "", "3"}; !slices.Equal(got, want) {
		t.Errorf("labels = %q, want %q", got, want)
	}
	if d.series[0].values[0] = -1; d.totals() != nil {
		t.Error("a stack with a negative part has a total at its end")
	}
}
