package sql_test

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
)

func TestCharts(t *testing.T) {
	byCity := query("SELECT city, sum(total) AS sales FROM orders GROUP BY city")
	series := query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 9) SELECT '2026-0' || i AS month, i * i AS sales FROM n")
	draw := func(y string) modelsim.Response {
		return call("draw_chart", "kind", "bar", "x", "city", "y", []string{y})
	}
	for name, c := range map[string]struct {
		replies []modelsim.Response
		files   int
	}{
		"asked for, and drawn again": {[]modelsim.Response{byCity, draw("sales"), draw("sales")}, 1},
		"plainly useful":             {[]modelsim.Response{series}, 1},
		"before any query":           {[]modelsim.Response{draw("sales")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, shop(t), append(c.replies, say("Here."))...).ask(t, agents.Scope{}, "Chart it.")
			if len(a.Files) != c.files {
				t.Fatalf("got %d files, want %d", len(a.Files), c.files)
			}
			for _, file := range a.Files {
				if _, err := png.Decode(bytes.NewReader(file.Data)); err != nil || file.Name != "chart.png" {
					t.Errorf("%s: %v", file.Name, err)
				}
			}
		})
	}
}
