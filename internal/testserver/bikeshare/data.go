package bikeshare

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// A table's columns are "name type", where a type that ends in "?" may be NULL.
type table struct {
	name    string
	columns []string
	rows    [][]any
}

func (t *table) add(row ...any) { t.rows = append(t.rows, row) }

// The company's records run from the first day of 2024 to the last of September.
var first, last = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2024, 10, 1, 0, 0, 0, 0, time.UTC)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...any) any { return choices[g.IntN(len(choices))] }

// moment returns the time of row i of n, which are spread evenly.
func moment(i, n int) time.Time {
	return first.Add(last.Sub(first) / time.Duration(n+1) * time.Duration(i)).Truncate(time.Second)
}

func tables() []*table {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	plans := &table{"plans", []string{"plan_id int", "title text", "monthly_fee int"},
		[][]any{{1, "Casual", 0}, {2, "Commuter", 1900}, {3, "Family Pass", 3400}, {4, "Student", 900}}}
	districts := &table{"districts", []string{"district_id int", "title text"},
		[][]any{{1, "Old Town"}, {2, "Harbour"}, {3, "강남"}, {4, "Airport"}}}
	stations := &table{name: "stations", columns: []string{"station_id int", "title text", "district_id int?", "docks int"}}
	for i := 1; i <= 12; i++ {
		stations.add(i, fmt.Sprintf("Dock %c", 'A'+i-1), []any{1, 2, 3, nil}[i%4], 10+i)
	}
	rides := g.rides()
	copied := &table{"rides_2023_copy", rides.columns, rides.rows[:50]}
	invoices, reminders := g.billing()
	return []*table{plans, districts, stations, g.riders(), rides, copied, invoices, reminders, g.repairs()}
}

func (g generator) riders() *table {
	t := &table{name: "riders", columns: []string{
		"rider_id int", "contact text", "mobile text", "town text?", "kind text", "plan_id int", "joined_on date", "prefs text",
	}}
	for i := 1; i <= 200; i++ {
		town := g.pick("Zürich", "Basel", "St. Gallen", "Bern", nil)
		if i > 120 && town == "Zürich" {
			town = g.pick("Zurich", "Zürich")
		}
		kind, prefs := g.pick("adult", "adult", "adult", "youth", "youth", "staff"), g.pick(`{"helmet": true}`, `{"saddle": 3}`)
		t.add(i, fmt.Sprintf("r%d@post.example", i), fmt.Sprintf("+41 79 555 %04d", i), town, kind, 1+g.IntN(3),
			moment(i, 200).Format(time.DateOnly), prefs)
	}
	return t
}

func (g generator) rides() *table {
	t := &table{name: "rides", columns: []string{
		"ride_id int", "rider_id int", "station_id int?", "bike text", "promo text?", "outcome int", "fare int",
		"began_ms bigint", "voided bool",
	}}
	for i := 1; i <= 1500; i++ {
		bike := g.pick("classic", "e-bike", "cargo")
		if i > 1000 && bike == "e-bike" {
			bike = g.pick("e-bike", "E-Bike", "ebike")
		}
		t.add(i, 1+g.IntN(180), g.pick(1+g.IntN(11), 1+g.IntN(11), 1+g.IntN(11), nil), bike, g.pick("SPRING", "LOYAL", nil),
			g.pick(1, 1, 1, 2, 7), 150+g.IntN(900), moment(i, 1500).UnixMilli(), g.IntN(12) == 0)
	}
	return t
}

func (g generator) billing() (invoices, reminders *table) {
	invoices = &table{name: "invoices", columns: []string{
		"invoice_id int", "rider_id int", "state text", "gross int", "rebate int?", "issued_at time",
	}}
	reminders = &table{name: "reminders", columns: []string{"invoice_id int", "medium text"}}
	for i := 1; i <= 900; i++ {
		invoices.add(i, 1+g.IntN(200), g.pick("settled", "settled", "settled", "open", "draft"), 900+g.IntN(5000),
			g.pick(nil, nil, 200), moment(i, 900).Format(time.DateTime))
		for range g.IntN(4) {
			reminders.add(i, g.pick("letter", "sms"))
		}
	}
	return invoices, reminders
}

func (g generator) repairs() *table {
	t := &table{name: "repairs", columns: []string{"station_id int", "part text", "minutes int", "done_on date"}}
	for i := 1; i <= 600; i++ {
		t.add(1+g.IntN(11), g.pick("chain", "brake", "tyre"), 5+g.IntN(80), moment(i, 600).Format(time.DateOnly))
	}
	return t
}
