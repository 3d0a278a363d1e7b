package report

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"strconv"

	"github.com/switchboard/switchboard/internal/expert/chart"
)

//go:embed page.html
var page string

type picture struct {
	Title  string
	Source template.URL
}

// WriteHTML writes one page that needs no other file, script or network.
func (r *Report) WriteHTML(ctx context.Context, w io.Writer) error {
	layout, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	pictures, err := r.pictures(ctx)
	if err != nil {
		return err
	}
	return layout.Execute(w, map[string]any{"Report": r, "Figures": r.figures(), "Pictures": pictures, "Tables": r.tables()})
}

func (r *Report) pictures(ctx context.Context) (pictures []picture, err error) {
	if r.Questions+r.Usage.Tokens == 0 {
		return nil, nil
	}
	number := func(n int) json.Number { return json.Number(strconv.Itoa(n)) }
	var rows [][]any
	for _, d := range r.Days {
		rows = append(rows, []any{d.Date, number(d.Answered), number(d.Questions - d.Answered), number(d.Tokens)})
	}
	for _, spec := range []chart.Spec{
		{Kind: "stacked", Title: "Questions each day", X: "day", Y: []string{"answered", "ended otherwise"}},
		{Kind: "bar", Title: "Tokens each day", X: "day", Y: []string{"tokens"}},
	} {
		if len(rows) > 90 {
			spec.Kind = "line"
		}
		png, _, err := chart.Draw(ctx, spec, []string{"day", "answered", "ended otherwise", "tokens"}, rows)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, picture{spec.Title, template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))})
	}
	return pictures, nil
}
