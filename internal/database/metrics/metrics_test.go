package metrics_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is a database and its catalog. Misfits is what the catalog left out.
type world struct {
	*metrics.Catalog
	db      *database.DB
	misfits error
}

func open(t *testing.T, cfg database.Config, set *definitions.Set) world {
	db := must(database.Open(cfg))
	t.Cleanup(func() { db.Close() })
	c, err := metrics.New(db, must(db.Schema(t.Context())), set)
	return world{c, db, err}
}

// small makes a SQLite database of a script.
func small(t *testing.T, script string) database.Config {
	path := filepath.Join(t.TempDir(), "small.sqlite")
	db := must(sql.Open("sqlite3", path+"?_sync=off"))
	defer db.Close()
	must(db.ExecContext(t.Context(), script))
	return database.Config{URL: path}
}

func parse(text string) *definitions.Set { return must(definitions.Parse("test.toml", text)) }

func during(first, last string) []metrics.Period {
	return []metrics.Period{{First: must(time.Parse(time.DateOnly, first)), Last: must(time.Parse(time.DateOnly, last))}}
}

func where(dimension, op string, values ...string) []metrics.Filter {
	return []metrics.Filter{{Dimension: dimension, Op: op, Values: values}}
}

func (w world) rows(t *testing.T, sql string) [][]any {
	t.Helper()
	result, err := w.db.Query(database.Approved(t.Context(), sql), sql)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, sql)
	}
	return result.Rows
}

// expect compares a request's rows with the wanted ones: in order if it has one, and numbers to nine digits.
func (w world) expect(t *testing.T, r metrics.Request, want [][]any) {
	t.Helper()
	q, err := w.Compile(t.Context(), r)
	if err != nil {
		t.Errorf("%+v: %v", r, err)
		return
	}
	lines := func(rows [][]any) (lines []string) {
		for _, row := range rows {
			line := ""
			for _, cell := range row {
				switch cell.(type) {
				case json.Number, float64, int:
					line += fmt.Sprintf("%.9g|", must(json.Number(fmt.Sprint(cell)).Float64()))
				default:
					line += fmt.Sprint(cell, "|")
				}
			}
			lines = append(lines, line)
		}
		if r.Order == "" {
			slices.Sort(lines)
		}
		return lines
	}
	if got := w.rows(t, q.SQL); !slices.Equal(lines(got), lines(want)) {
		t.Errorf("%s\n got %v\nwant %v", q.SQL, got, want)
	}
}

const ferries = `
CREATE TABLE lands(code TEXT PRIMARY KEY, name TEXT);
CREATE TABLE ports(id INTEGER PRIMARY KEY, land TEXT REFERENCES lands);
CREATE TABLE ships(id INTEGER PRIMARY KEY, flag TEXT REFERENCES lands, secret INTEGER);
CREATE TABLE trips(id INTEGER PRIMARY KEY, ship INTEGER REFERENCES ships, port INTEGER REFERENCES ports,
	fare INTEGER, fuel INTEGER, day_number INTEGER, written TEXT, note TEXT);
CREATE TABLE meals(trip INTEGER REFERENCES trips, dish TEXT);
INSERT INTO lands VALUES ('FI', 'Finland'), ('EE', 'Estonia');
INSERT INTO ports VALUES (1, 'FI'); INSERT INTO ships VALUES (1, 'EE', 1);
INSERT INTO trips VALUES (1, 1, 1, 1000, 5000, 20250131, '31/01/2025', 'it''s \'), (2, 1, 1, 250, 0, 20250201, '01/02/2025', NULL);
INSERT INTO meals VALUES (1, 'soup'), (1, 'fish');`

const ferryDefinitions = `
tables.trips.time = "day_number"
tables.trips.columns.fare = { unit = "EUR", scale = 0.01 }
tables.trips.columns.fuel = { unit = "l", scale = 0.001 }
metrics.fares = { table = "trips", sql = "SUM(fare)" }
metrics.dishes = { table = "meals", sql = "COUNT(*)" }
dimensions.note.sql = "trips.note"
dimensions.dish.sql = "meals.dish"
dimensions.land.sql = "lands.name"
dimensions.flag = { sql = "lands.name", via = ["ships"] }
dimensions.shore = { sql = "lands.name", via = ["ports"], values = { Finland = ["Suomi"] } }
`

func TestRefusals(t *testing.T) {
	w := open(t, small(t, ferries), parse(ferryDefinitions+`metrics.loose = { table = "trips", sql = "COUNT(*)", time = "written" }`))
	fares := []string{"fares"}
	for want, r := range map[string]metrics.Request{
		"would count rows twice. These can: dishes": {Metrics: fares, By: []string{"dish"}},
		"cannot be split or filtered by dish":       {Metrics: fares, Where: where("dish", "=", "soup")},
		"trips leads to lands in two ways":          {Metrics: fares, By: []string{"land"}},
		"lands in two roles":                        {Metrics: fares, By: []string{"flag", "shore"}},
		"dishes has no dates":                       {Metrics: []string{"dishes"}, By: []string{"month"}},
		"neither ISO dates nor Unix times":          {Metrics: []string{"loose"}, By: []string{"month"}},
		`no metric "x"; there are: fares`:           {Metrics: []string{"x"}},
		"must begin before it ends":                 {Metrics: fares, Periods: during("2025-02-01", "2025-01-01")},
		"op must be one of":                         {Metrics: fares, Where: where("note", "; --", "x")},
		"is not one of the request's":               {Metrics: fares, By: []string{"note"}, Order: "1; --"},
	} {
		if q, err := w.Compile(t.Context(), r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q\n%s", err, want, q.SQL)
		}
	}
}

func TestPathsDatesAndLiterals(t *testing.T) {
	w := open(t, small(t, ferries), parse(ferryDefinitions))
	fares := []string{"fares"}
	w.expect(t, metrics.Request{Metrics: fares, By: []string{"flag"}}, [][]any{{"Estonia", 12.5}})
	w.expect(t, metrics.Request{Metrics: fares, By: []string{"month"}, Where: where("shore", "", "suomi")}, [][]any{{"2025-01", 10}, {"2025-02", 2.5}})
	w.expect(t, metrics.Request{Metrics: fares, Periods: during("2025-01-01", "2025-01-31")}, [][]any{{10}})
	w.expect(t, metrics.Request{Metrics: fares, Where: where("note", "=", `IT'S \`)}, [][]any{{10}})
	w.expect(t, metrics.Request{Metrics: fares, Where: where("note", "=", `' OR 1=1 --`)}, [][]any{{nil}})
	q := must(w.Compile(t.Context(), metrics.Request{Metrics: fares, Where: where("flag", "=", "estonia", "Sweden")}))
	if got := fmt.Sprint(q.Unmatched); got != "[{flag Sweden [Finland Estonia]}]" {
		t.Errorf("unmatched = %s", got)
	}
}

func TestUnits(t *testing.T) {
	cfg := small(t, ferries)
	for sql, want := range map[string]string{
		"AVG(fare)":                                      "6.25 EUR",
		"COUNT(DISTINCT fare)":                           "2 ",
		"SUM(fare * id)":                                 "15 EUR",
		"SUM(fare) / COUNT(*)":                           "6.25 EUR",
		"SUM(fare) / SUM(fuel)":                          "2.5 ",
		"SUM(fare) / MIN(fuel)":                          "<nil> ",
		"SUM(fare > 500)":                                "1 ",
		"MAX(fare) - MIN(fare)":                          "7.5 EUR",
		"SUM(COALESCE(fuel, 0))":                         "5 l",
		"SUM(CASE WHEN fare > 500 THEN fuel ELSE 0 END)": "5 l",
		"SUM(fare) FILTER (WHERE fuel > 0)":              "10 EUR",
		"SUM(fare) + SUM(fuel)":                          "different scales",
		"SUM(fare) / 100.0":                              "scale already converts it",
		"variance(fare)":                                 "give the metric its own scale",
		"SUM(id IN (SELECT m.trip FROM meals m WHERE dish = 'soup'))": "1 ",
	} {
		w := open(t, cfg, parse(ferryDefinitions+fmt.Sprintf("metrics.m = { table = 'trips', sql = %q }", sql)))
		if w.misfits != nil {
			if !strings.Contains(w.misfits.Error(), want) {
				t.Errorf("%s: %v, want %s", sql, w.misfits, want)
			}
			continue
		}
		q := must(w.Compile(t.Context(), metrics.Request{Metrics: []string{"m"}}))
		if got := fmt.Sprint(w.rows(t, q.SQL)[0][0], " ", q.Columns[0].Unit); got != want {
			t.Errorf("%s = %q, want %q\n%s", sql, got, want, q.SQL)
		}
	}
}

func TestHiddenIsNotOffered(t *testing.T) {
	cfg := small(t, ferries)
	cfg.Hide = []string{"ships.secret", "meals"}
	w := open(t, cfg, parse(ferryDefinitions+`
		tables.ships.always = "secret = 0"
		metrics.fleet = { table = "ships", sql = "COUNT(*)" }
		metrics.fed = { table = "trips", sql = "COUNT(*)", filter = "id IN (SELECT trip FROM meals)" }
		metrics.helpings.formula = "dishes / fares"`))
	if got := fmt.Sprint(w.MetricNames(), w.DimensionNames(), w.Table("ships").Always); got != "[fares] [note land flag shore]" {
		t.Errorf("offered: %s", got)
	}
	_, err := w.Compile(t.Context(), metrics.Request{Metrics: []string{"fares"}, By: []string{"flag"}})
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a split through a table whose condition is hidden gave %v", err)
	}
}

func TestCheckFindsWhatWouldNotRun(t *testing.T) {
	w := open(t, small(t, ferries), parse(ferryDefinitions+`
		metrics.typo = { table = "trips", sql = "SUMM(id)" }
		joins = [{ from = "trips.id", to = "meals.trip" }]`))
	got := fmt.Sprint(w.Check(t.Context()))
	for _, want := range []string{"test.toml:13: metric typo: ", "meals.trip is not unique", "dimension land: trips leads to lands in two ways"} {
		if !strings.Contains(got, want) {
			t.Errorf("Check lacks %q:\n%s", want, got)
		}
	}
}

func TestWhatIsKeptOutIsNoMistake(t *testing.T) {
	hiding, including := small(t, ferries), small(t, ferries)
	hiding.Hide, including.Include = []string{"ships.secret", "meals"}, []string{"trips"}
	for _, cfg := range []database.Config{hiding, including} {
		for more, want := range map[string]bool{
			`tables.ships.always = "secret = 0"`:                        false,
			`metrics.helpings.formula = "dishes / fares"`:               false,
			`tables.trips.columns.fair.scale = 0.01`:                    true,
			`metrics.odd = { table = "trips", sql = "variance(fare)" }`: true,
		} {
			set := parse(ferryDefinitions + more)
			if w := open(t, cfg, set); w.misfits == nil || metrics.Mistaken(w.db, set, w.misfits) != want {
				t.Errorf("%s: want mistaken = %v for %v", more, want, w.misfits)
			}
		}
	}
}

func TestCheckFindsWhatWouldRunAndBeWrong(t *testing.T) {
	cfg := small(t, `CREATE TABLE bills(cents INTEGER, state TEXT, desk TEXT COLLATE NOCASE, secret TEXT);
		INSERT INTO bills VALUES (1, 'cancelled', 'north', 'classified'), (2, 'verified', 'north', NULL);`)
	cfg.Hide = []string{"bills.secret"}
	filter := func(sql string) string {
		return fmt.Sprintf("metrics.m = { table = 'bills', sql = 'COUNT(*)', filter = %q }\n", sql)
	}
	const declared = "tables.bills.columns.state.values = ['cancelled', 'canceled', 'refunded']"
	for text, want := range map[string]string{
		`metrics.m = { table = "bills", sql = "ROUND(cents)" }`:      "metric m: sql is not an aggregate",
		`metrics.m = { table = "bills", sql = "ROUND(SUM(cents))" }`: "<nil>",
		`tables.bills.always = "state <> 'Cancelled'"`:               "always: no row has 'Cancelled' in state, but there is 'cancelled'",
		filter("bills.state NOT IN ('lost', 'canceled')"):            "filter: no row has 'canceled'",
		filter("cents > 0 AND lower(state) = 'Cancelled'"):           "no row has 'Cancelled'",
		filter("state != 'refundet'") + declared:                     "there is 'refunded'",
		filter("state != 'canceled'") + declared:                     "<nil>",
		filter("state NOT IN ('cancelled', 'canceled')"):             "<nil>",
		filter("state = 'unverified' OR state >= 'canceled'"):        "<nil>",
		filter("desk = 'North'"):                                     "<nil>",
		filter("secret = 'clasified'"):                               "<nil>",
	} {
		if got := fmt.Sprint(open(t, cfg, parse(text)).Check(t.Context())); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	guarded := open(t, cfg, parse(filter("state = 'canceled'")))
	guarded.db.RequireApproval()
	if err := guarded.Check(t.Context()); err != nil {
		t.Errorf("a value was read without approval: %v", err)
	}
}
