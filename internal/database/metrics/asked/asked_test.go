package asked_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/database/metrics/asked"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
	"github.com/switchboard/switchboard/internal/text/period"
)

var now = time.Date(2024, 10, 9, 12, 0, 0, 0, time.UTC)

func catalog(t testing.TB) *metrics.Catalog {
	db, schema, _ := bikeshare.Open(t, bikeshare.Create(t, "sqlite"))
	more, err := definitions.Parse("more.toml", `
		dimensions.town = { sql = "riders.town", synonyms = ["마을"] }
		dimensions.bike_model = { sql = "rides.bike", synonyms = ["자전거 종류"], values = { cargo = ["freight", "화물"] } }
		dimensions.district = { sql = "districts.title", synonyms = ["구역"] }
		dimensions.plan.sql = "plans.title"
		dimensions.part.sql = "repairs.part"
		dimensions.nation.sql = "CASE WHEN riders.plan_id = 1 THEN 'CH' WHEN riders.plan_id = 2 THEN 'IN' ELSE 'GB' END"
		dimensions.zone.sql = "CASE WHEN stations.docks > 15 THEN 'Harbour' ELSE 'Inland' END"`)
	if err != nil {
		t.Fatal(err)
	}
	set := bikeshare.Definitions(t)
	set.Dimensions = more.Dimensions
	set.Metric("billed").Description = "Invoices that were not waived; takings are apart"
	c, err := metrics.New(db, schema, set)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// request reads "metric; by name; dimension=value; in PERIOD; top 1".
func request(text string) (r metrics.Request) {
	for part := range strings.SplitSeq(text, "; ") {
		word, rest, _ := strings.Cut(part, " ")
		dimension, value, filters := strings.Cut(part, "=")
		switch {
		case filters:
			r.Where = append(r.Where, metrics.Filter{Dimension: dimension, Values: strings.Split(value, ",")})
		case word == "by":
			r.By = append(r.By, rest)
		case word == "in":
			span := period.Find(part, now)[0]
			r.Periods = append(r.Periods, metrics.Period{First: span.First, Last: span.Last})
		case word == "top":
			r.Limit = 1
		default:
			r.Metrics = append(r.Metrics, part)
		}
	}
	return r
}

func show(s asked.Settled) string {
	parts := s.Metrics
	for _, name := range s.By {
		parts = append(parts, "by "+name)
	}
	for _, f := range s.Where {
		parts = append(parts, asked.Describe(f))
	}
	for _, p := range s.Periods {
		parts = append(parts, p.Label())
	}
	if s.Order != "" || s.Limit > 0 {
		parts = append(parts, fmt.Sprint(s.Order, " ", s.Limit))
	}
	for _, d := range s.Doubts {
		parts = append(parts, []string{"missing", "ambiguous", "unknown", "unasked"}[d.Kind]+" "+d.Words)
	}
	return strings.Join(parts, "; ")
}

// Each line is a conversation, what the model asked for at its end, and what is made of that.
var cases = map[asked.Trust]string{
	asked.Small: `
What were takings in Q2? | takings; billed; by month; town=Bern; in Q3; top 1 | takings; 2024-Q2
Total fare income, please | takings; in 2024 | takings
Takings from cargo bikes last month | takings | takings; bike_model = cargo; 2024-09
Takings on freight or classic, combined | takings; by bike_model | takings; bike_model = cargo, classic
Takings: Basel vs Bern | takings | takings; by town; town = Basel, Bern
Finished rides outside Basel and Bern | finished_rides; town=Basel | finished_rides; town ≠ Basel, Bern
Takings for everyone but those in Basel | takings | takings; town ≠ Basel
Billings in St. Gallen by plan and month | billed | billed; by plan; by month; town = St. Gallen
Monthly takings per model | takings | takings; by month; by bike_model
Takings and finished rides in the UK | takings | takings; finished_rides; nation = GB
Takings in India in May | takings | takings; nation = IN; 2024-05
Takings in Gangnam | takings | takings; district = 강남
Which two towns had the lowest billings? | billed | billed; by town; asc 2
Top 3 districts by mean fare | mean_fare | mean_fare; by district; desc 3
Takings in March and in May | takings | takings; 2024-03; 2024-05
Takings in the Harbour district | takings | takings; district = Harbour
Takings in Harbour | takings | takings; ambiguous Harbour
Takings in Geneva | takings; town=Geneva | takings; town = Geneva
Takings per station | takings | takings; missing station
Takings by part | takings; by part | takings; missing part
Takings with the LOYAL promo | takings | takings; missing LOYAL promo
Billings over 20 | billed | billed; missing 20
How many riders finished rides? | finished_rides | finished_rides; missing riders
Median takings | takings | takings; missing Median
Takings from tourists | takings | takings; unknown tourists
How many repairs? | finished_rides | finished_rides; missing repairs; unasked finished_rides
상반기 구역별 운임 수입 알려줘 | takings | takings; by district; 2024-01-01 to 2024-06-30
지난달 화물 빼고 완료운행은 몇 건이야? | finished_rides | finished_rides; bike_model ≠ cargo; 2024-09
강남의 월별 운임 수입 | billed | takings; by month; district = 강남
바젤 청구액 | billed; town=Basel | billed; town = Basel; unasked town = Basel
Wie hoch waren die Einnahmen im März? | takings; in March | takings; 2024-03; unasked 2024-03; unasked takings
Takings in March 2023 > Only Bern > And in May? | billed | takings; town = Bern; 2023-05
Which two towns had the most takings in May? > And only cargo? | takings | takings; by town; bike_model = cargo; 2024-05; desc 2
Top 3 towns by takings > And the lowest? | takings | takings; by town; asc 3
Takings last month > And the month before? | takings | takings; 2024-08
Takings in March 2023 > What about the previous month? | takings | takings; 2023-02
Takings in Q1 > And a year earlier? > And the following quarter? | takings | takings; 2023-Q2
지난달 운임 수입 > 그 전 달은? | takings | takings; 2024-08
Takings in Q1 > And the month before? | takings | takings; 2024-Q1; missing month
Takings in May > Compared with the month before? | takings | takings; 2024-05; 2024-04
Takings in May > And before that? | takings | takings; 2024-05; missing And before that?
Takings in Bern in May > And all time? | takings | takings; town = Bern
Takings in Bern in May > And for all towns? | takings | takings; 2024-05
운임 수입 상위 2개 구역은? | takings | takings; by district; desc 2
Takings of the latest ride | takings | takings; missing latest
Billings that were waived | billed | billed; missing waived
Billings after waived ones | billed | billed
Billings in May, and how much of it was in takings? | billed | billed; 2024-05; missing takings
Takings after fees | takings | takings; missing after fees
Takings the week it snowed | takings | takings; missing week
Takings by town in Q1 > Billings in Q2 | billed; by town | billed; 2024-Q2`,
	asked.Capable: `
Takings in Q2 | takings; by town; in Q3 | takings; by town; 2024-Q2
Takings in Basel by plan | takings | takings; by plan; town = Basel
Takings in Basel and Bern | takings; town=Bern | takings; town = Bern, Basel
Takings in Britain | takings; nation=UK | takings; nation = GB
Takings in the Capital | takings; town=Bern | takings; town = Bern
Takings with a promo | takings | takings; missing promo
How did takings change in Q2? | takings; in Q1 | takings; 2024-Q1
Takings in March and in May | takings; in May | takings; 2024-05
Takings in Advent 2023 | takings; in 3-24 December 2023 | takings; 2023-12-03 to 2023-12-24
Takings in March > And the previous month? | takings; in February | takings; 2024-02
Takings in Bern > And by plan? | takings | takings; by plan`,
	asked.Deliberate: `
Takings in Basel in Q2 | takings; in Q1 | takings; 2024-Q1`,
}

func TestSettle(t *testing.T) {
	c := catalog(t)
	for trust, lines := range cases {
		for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
			fields := strings.Split(line, " | ")
			said := strings.Split(fields[0], " > ")
			q := asked.Read(t.Context(), c, said[len(said)-1], said[:len(said)-1], now)
			if got := show(q.Settle(request(fields[1]), trust)); got != fields[2] {
				t.Errorf("%s\n got %s\nwant %s", fields[0], got, fields[2])
			}
		}
	}
}

func FuzzSettle(f *testing.F) {
	c := catalog(f)
	for line := range strings.Lines(cases[asked.Small]) {
		question, _, _ := strings.Cut(line, " | ")
		f.Add(question)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q := asked.Read(t.Context(), c, text, []string{text}, now)
		q.Settle(request("takings; by town; plan=Casual; in Q1"), asked.Capable)
		if r, fit := q.Suggest(); fit != asked.None {
			if _, err := c.Compile(t.Context(), r); err != nil && !strings.Contains(err.Error(), "period") {
				t.Errorf("%q gives %+v: %v", text, r, err)
			}
		}
	})
}
