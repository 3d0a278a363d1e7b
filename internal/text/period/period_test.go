package period_test

import (
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/text/period"
)

// now is a Wednesday, and still Tuesday in UTC.
var now = time.Date(2026, 8, 12, 1, 0, 0, 0, time.FixedZone("Seoul", 9*3600))

// Each line is a text, then the periods in it.
const cases = `
How did Q3 go? | 2026-07-01 to 2026-09-30
and Q4? | 2025-10-01 to 2025-12-31
q1 2025, 2024-Q2 and 3Q23 | 2025-01-01 to 2025-03-31; 2024-04-01 to 2024-06-30; 2023-07-01 to 2023-09-30
the second quarter of last year | 2025-04-01 to 2025-06-30
last year's Q2 | 2025-04-01 to 2025-06-30
Q1 vs Q2 2024 | 2024-01-01 to 2024-03-31; 2024-04-01 to 2024-06-30
Q3 bookings in 2024 | 2024-07-01 to 2024-09-30
In 2024, how many came in February? | 2024-02-01 to 2024-02-29
in the first half of 2026 | 2026-01-01 to 2026-06-30
H2 '25 | 2025-07-01 to 2025-12-31
the last quarter of 2024 | 2024-10-01 to 2024-12-31
the first two months of 2025 | 2025-01-01 to 2025-02-28
the last week of March | 2026-03-25 to 2026-03-31
last month | 2026-07-01 to 2026-07-31
last week | 2026-08-03 to 2026-08-09
today or yesterday | 2026-08-12; 2026-08-11
this year | 2026-01-01 to 2026-12-31
YTD | 2026-01-01 to 2026-08-12
two months ago | 2026-06-01 to 2026-06-30
the last 30 days | 2026-07-14 to 2026-08-12
past three months | 2026-05-13 to 2026-08-12
last 3 full months | 2026-05-01 to 2026-07-31
last August | 2025-08-01 to 2025-08-31
in May | 2026-05-01 to 2026-05-31
May 2024 | 2024-05-01 to 2024-05-31
May sales | 2026-05-01 to 2026-05-31
What about June? | 2026-06-01 to 2026-06-30
for February to April 2025 | 2025-02-01 to 2025-04-30
from November to February 2026 | 2025-11-01 to 2026-02-28
Nov-Feb | 2025-11-01 to 2026-02-28
between March and May | 2026-03-01 to 2026-05-31
March and May 2025 | 2025-03-01 to 2025-03-31; 2025-05-01 to 2025-05-31
from 3 to 9 March 2025 | 2025-03-03 to 2025-03-09
between 3 and 9 March 2025 | 2025-03-03 to 2025-03-09
March 3-9, 2025 | 2025-03-03 to 2025-03-09
from March 3 to April 9, 2025 | 2025-03-03 to 2025-04-09
from March 3 to 9 April 2025 | 2025-03-03 to 2025-04-09
on the 4th of July | 2026-07-04
2025-03-01 to 2025-03-15 | 2025-03-01 to 2025-03-15
2025-03 | 2025-03-01 to 2025-03-31
31/1/2026 | 2026-01-31
since March | 2026-03-01 to 2026-08-12
since the start of 2025 | 2025-01-01 to 2026-08-12
before 5 June 2024 | up to 2024-06-04
until the end of March | up to 2026-03-31
after 2024 | from 2025-01-01
from March 2025 onwards | from 2025-03-01
born in 1985 | 1985-01-01 to 1985-12-31
for the whole of 2024 | 2024-01-01 to 2024-12-31
our 2025 orders | 2025-01-01 to 2025-12-31
2024 vs 2025 | 2024-01-01 to 2024-12-31; 2025-01-01 to 2025-12-31
from 2005 to 2020 | 2005-01-01 to 2020-12-31
July 2026 against the same month last year | 2026-07-01 to 2026-07-31; 2025-07-01 to 2025-07-31
last month compared with last year | 2026-07-01 to 2026-07-31; 2025-07-01 to 2025-07-31
Q2 vs last year | 2026-04-01 to 2026-06-30; 2025-04-01 to 2025-06-30
was July lower than in last year | 2026-07-01 to 2026-07-31; 2025-07-01 to 2025-07-31
compare February 2025 with the previous year | 2025-02-01 to 2025-02-28; 2024-02-01 to 2024-02-29
since May vs last year | 2026-05-01 to 2026-08-12; 2025-05-01 to 2025-08-12
sales last year in March | 2025-03-01 to 2025-03-31
lower than last year in March | 2025-03-01 to 2025-03-31; 2026-03-01 to 2026-03-31
this year vs last year | 2026-01-01 to 2026-12-31; 2025-01-01 to 2025-12-31
July vs last year's total | 2026-07-01 to 2026-07-31; 2025-01-01 to 2025-12-31
July orders of those who joined last year | 2026-07-01 to 2026-07-31; 2025-01-01 to 2025-12-31
작년 대비 7월 매출 | 2025-07-01 to 2025-07-31; 2026-07-01 to 2026-07-31
7월 매출이 작년보다 | 2026-07-01 to 2026-07-31; 2025-07-01 to 2025-07-31
상반기 매출 | 2026-01-01 to 2026-06-30
작년 하반기에 | 2025-07-01 to 2025-12-31
지난달은? | 2026-07-01 to 2026-07-31
지난 주 주문 | 2026-08-03 to 2026-08-09
2026년 3월 | 2026-03-01 to 2026-03-31
25년 2분기 | 2025-04-01 to 2025-06-30
2024년도 실적 | 2024-01-01 to 2024-12-31
재작년 | 2024-01-01 to 2024-12-31
2025년 1월부터 3월까지 | 2025-01-01 to 2025-03-31
2025년 1~3월 | 2025-01-01 to 2025-03-31
2025년 5월과 6월 | 2025-05-01 to 2025-05-31; 2025-06-01 to 2025-06-30
3월 1일부터 15일까지 | 2026-03-01 to 2026-03-15
2025년 12월 20일 ~ 1월 5일 | 2025-12-20 to 2026-01-05
2025. 3. 1. | 2025-03-01
최근 7일간 | 2026-08-06 to 2026-08-12
최근 한 달 | 2026-07-13 to 2026-08-12
지난 3월 | 2026-03-01 to 2026-03-31
지난 2분기 | 2026-04-01 to 2026-06-30
3월 이후 | from 2026-03-01
2025년 7월 1일 이전에 | up to 2025-06-30
3월 전체 | 2026-03-01 to 2026-03-31
3월 말까지 | up to 2026-03-31
7월 매출을 전년 동월과 비교 | 2026-07-01 to 2026-07-31; 2025-07-01 to 2025-07-31
May I see the list? It may help. |
The top 5 may change |
orders handled by Jan or by April Jones |
they march on |
order 2024, ticket #2025, id 2026 and SKU-2025 |
more than 2000 orders |
a refund for 2020 customers |
a price of 2025 |
prices between 2000 and 2020 |
$2025 or 2025.50 |
2025개, 2024명, 지난 주문, 3개월 할부 |
3/4/2026 |
31 February 2026 |
fiscal Q3 or FY 2025 |
early March, 3월 초에 |
at the end of March |
the same period last year |
`

func TestFind(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		text, want, _ := strings.Cut(line, " |")
		var got []string
		for _, span := range period.Find(text, now) {
			got = append(got, span.String())
		}
		if got, want := strings.Join(got, "; "), strings.TrimSpace(want); got != want {
			t.Errorf("Find(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSpanHasItsWordsAndZone(t *testing.T) {
	got := period.Find("Visits from March to May, by site", now)
	want := period.Span{Text: "from March to May", Start: 7, YearAssumed: true,
		First: time.Date(2026, 3, 1, 0, 0, 0, 0, now.Location()), Last: time.Date(2026, 5, 31, 0, 0, 0, 0, now.Location())}
	want.FromLast, want.ToFirst = want.First.AddDate(0, 0, 30), want.First.AddDate(0, 2, 0)
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func FuzzFind(f *testing.F) {
	for line := range strings.Lines(cases) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, span := range period.Find(text, now) {
			if !strings.HasPrefix(text[span.Start:], span.Text) || !span.Last.IsZero() && span.Last.Before(span.First) {
				t.Errorf("Find(%q) has %q as %v", text, span.Text, span)
			}
		}
	})
}
