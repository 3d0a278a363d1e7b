package results

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAWishThatStandsAlone(t *testing.T) {
	for text, want := range map[string]Wish{
		"As a chart":                        {Chart: true},
		"can you show that as a pie chart?": {Chart: true, Kind: "pie"},
		"r3 as stacked bars":                {Chart: true, Kind: "stacked", Result: "r3"},
		"heatmap please":                    {Chart: true, Kind: "heatmap"},
		"as Excel":                          {Export: "xlsx"},
		"Export it":                         {Export: "xlsx"},
		"send me R2 as a CSV file":          {Export: "csv", Result: "r2"},
		"Als Excel":                         {Export: "xlsx"},
		"only the top five":                 {Top: 5},
		"just the 3 lowest, as a bar chart": {Top: -3, Chart: true, Kind: "bar"},
		"pivot that and send it in Excel":   {Pivot: true, Export: "xlsx"},
		"막대 그래프로 보여 줘":                      {Chart: true, Kind: "bar"},
		"이거 엑셀 파일로 보내 주세요":                  {Export: "xlsx"},
		"상위 5개만":                            {Top: 5},
		"그중 하위 세 곳만 보여줘":                    {Top: -3},
	} {
		got := ReadWish(text)
		if want.Alone, want.Rest = true, got.Rest; got != want {
			t.Errorf("%q = %+v, want %+v", text, got, want)
		}
	}
}

func TestAQuestionIsMoreThanAWish(t *testing.T) {
	for text, want := range map[string]Wish{
		"revenue by month as a line chart": {Chart: true, Kind: "line"},
		"all refunds of 2025 in Excel":     {Export: "xlsx"},
		"top five by margin":               {},
		"download counts by month":         {},
		"export revenue by country":        {},
		"How do I use Excel?":              {},
		"월별 매출을 차트로":                       {Chart: true},
		"thanks":                           {},
	} {
		got := ReadWish(text)
		if want.Rest = got.Rest; got != want {
			t.Errorf("%q = %+v, want %+v", text, got, want)
		}
	}
}

func TestAFormThatIsTurnedDownIsNoWish(t *testing.T) {
	for text, want := range map[string]Wish{
		"not as a chart":                        {Declines: true},
		"revenue by month, no chart":            {Declines: true},
		"don’t draw a chart":                    {Declines: true},
		"not as a chart or in Excel":            {Declines: true},
		"as a bar chart instead of a pie chart": {Declines: true, Chart: true, Kind: "bar"},
		"in Excel, not as CSV":                  {Declines: true, Export: "xlsx"},
		"차트말고":                                  {Declines: true},
		"차트 말고 엑셀로":                             {Declines: true, Export: "xlsx"},
		"엑셀로 보내지 마":                             {Declines: true},
		"no CSV":                                {},
		"all but the top five":                  {},
		"상위 5개빼고":                               {},
		"no, as a chart":                        {Chart: true},
		"orders that were not paid as a chart":  {Chart: true},
		"엑셀로 취소되지 않은 주문 보내 줘":                   {Export: "xlsx"},
	} {
		got := ReadWish(text)
		if want.Rest = got.Rest; got != want {
			t.Errorf("%q = %+v, want %+v", text, got, want)
		}
	}
}

func FuzzReadWish(f *testing.F) {
	for _, seed := range []string{"r3 as stacked bars", "상위 5개만 엑셀로", "top 99999999999999999999", strings.Repeat("chart ", 300)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w := ReadWish(text)
		if w.Alone && !w.Chart && !w.Pivot && w.Export == "" && w.Top == 0 || !w.Alone && w.Top != 0 {
			t.Errorf("%q = %+v", text, w)
		}
		if utf8.ValidString(text) && !utf8.ValidString(w.Rest) {
			t.Errorf("%q leaves %q", text, w.Rest)
		}
	})
}
