package definitions_test

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

const metric = "[metrics.a]\ntable = 't'\n"

var mistakes = map[string]string{
	"\n[tables.t]\nalway = 'x'":                               "f.toml:3: unknown key tables.t.alway",
	"[tables.t.columns.c]\nscale = '0.01'":                    "f.toml:2: scale = '0.01': want a number without quotes",
	"[tables.t.columns.c]\nscale = -1.0":                      "f.toml:1: table t: column c: scale: want a number above zero",
	"[tables.t]\nalways = “x”":                                "f.toml:2: always = “x”: use straight quotes",
	"[tables.t]\nalways = 'x = ‘a’'":                          "always: use straight quotes",
	"[tables.t]\nalways = 'x) OR (y'":                         "always: a ) closes nothing",
	"[tables.t]\nalways = 'x; SELECT 1'":                      "no semicolon",
	"[[joins]]\nfrom = 'a.b'\nto = 'c.d'\n[[joins]]\nto = ''": "f.toml:4: join: want from and to",
	metric + "synonyms = 'b'":                                 `f.toml:3: synonyms = 'b': want a list`,
	metric:                                                    "f.toml:1: metric a: want table and sql, or a formula",
	metric + "sql = 't.x'":                                    "want an aggregate, such as SUM(t.x)",
	metric + "sql = 'SELECT SUM(x) FROM t'":                   "not a whole SELECT",
	metric + "formula = 'b'":                                  "a formula has no table",
	"\n\n[metrics.a]\nformula = 'b + 1'":                      "f.toml:3: metric a: formula: there is no metric b",
	"metrics.a.formula = 'b'\nmetrics.b.formula = 'a'":        "f.toml:2: metric b: formula: b is defined by itself",
	"[metrics.'net sales']":                                   "put other wordings in synonyms",
	"[dimensions.month]\nsql = 't.m'":                         "that name is taken",
	"[dimensions.d]\nsql = 'x'":                               "want a column with its table",

	"[tables.orders]\n[tables.Orders]":                         "f.toml:2: table Orders: f.toml:1 describes the same table",
	"[tables.t.columns]\nc.scale = 0.01\nC.unit = 'USD'":       "table t: C and c are the same column",
	metric + "synonyms = ['x']\n[metrics.b]\nsynonyms = ['X']": `f.toml:4: metric b: synonyms: "X" also names the metric a`,
	metric + "synonyms = ['net sales']\n[metrics.net_sales]":   `"net sales" also names the metric net_sales`,

	"[metrics.매출]":               "f.toml:1: [metrics.매출]: put a name or a text in quotes",
	"[metrics.net매출]":            "put a name or a text in quotes",
	metric + "description = 매출":  "put a name or a text in quotes",
	metric + "unit = '\xbf\xf8'": "save the file as UTF-8",
	"[metrics.\xb8\xc5\xc3\xe2]": "save the file as UTF-8",
	"[[metrics]]":                "want single brackets",
	"[[metrics.a]]":              "want single brackets",
	"[metrics.a.sql]":            "want double brackets or a key = value",
	"metrics.a = 'SUM(x)'":       "want a section as in docs/definitions.md, not this string",
	metric + "helper = 'no'":     "want true or false without quotes",
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range mistakes {
		if _, err := definitions.Parse("f.toml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileInPlaceOfTheTargetFolder(t *testing.T) {
	_, err := definitions.LoadAll("", "../metrics/testdata/dbt/target/manifest.json")
	if err == nil || !strings.Contains(err.Error(), "name dbt's target folder") {
		t.Errorf("got %v", err)
	}
}

func TestDecomposedLettersAreComposed(t *testing.T) {
	set, err := definitions.Parse("f.toml", norm.NFD.String(`tables.t.always = "status <> '취소'"`))
	if err != nil || set.Table("t").Always != "status <> '취소'" {
		t.Errorf("got %+q, %v", set.Table("t").Always, err)
	}
}

func TestNamesAreOnlyColumns(t *testing.T) {
	for sql, want := range map[string]string{
		`a.b = 'c.d' AND "e f" IS NOT NULL -- g`:                          "a.b .e f",
		"s.t.c::numeric + CAST(d AS double precision) + left(e, 1)":       "s.t.c .d .e",
		"EXTRACT(year FROM day) > 1 AND date > DATE '2020-01-01'":         ".day .date",
		"t AT TIME ZONE 'UTC' > now() - INTERVAL 3 DAY":                   ".t",
		"id IN (SELECT x FROM y WHERE (z)) AND `주문`.금액 BETWEEN 1 AND 2e3": ".id 주문.금액",
	} {
		var got []string
		for _, name := range definitions.Names(sql) {
			got = append(got, name.Table+"."+name.Column)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("Names(%s) = %q, want %q", sql, got, want)
		}
	}
}

func TestForSaysWhatDoesNotFit(t *testing.T) {
	_, schema, _ := bikeshare.Open(t, bikeshare.Create(t, "sqlite"))
	set, err := definitions.Parse("f.toml", `tables.RIDES.time = "Began_MS"
		tables.trips.key = "id"
		metrics.a = { table = "rides", sql = "SUM(fair)" }
		metrics.b = { table = "Rides", sql = "SUM(FARE)" }`)
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := set.For(schema)
	want := "f.toml:2: table trips: there is no table trips, or it is hidden\nf.toml:3: metric a: rides has no column fair, or it is hidden"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	if len(fitted.Metrics) != 1 || fitted.Metrics[0].Table != "rides" || fitted.Table("rides").Time != "began_ms" {
		t.Errorf("fitted = %+v", fitted.Metrics)
	}
}

func TestATableUnderTwoNamesGivesNoFigure(t *testing.T) {
	_, schema, _ := bikeshare.Open(t, bikeshare.Create(t, "sqlite"))
	set, err := definitions.Parse("f.toml", `tables.rides.columns.fare.scale = 0.01
		tables."main.rides".key = "id"
		metrics.a = { table = "rides", sql = "SUM(fare)" }`)
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := set.For(schema)
	if err == nil || !strings.Contains(err.Error(), "f.toml:1 describes the same table") || len(fitted.Metrics) > 0 {
		t.Errorf("got %v, %v", fitted.Metrics, err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if set, err := definitions.Parse("f.toml", text); (set == nil) == (err == nil) {
			t.Errorf("Parse(%q) = %v, %v", text, set, err)
		}
		tokens, err := definitions.Scan(text)
		again, _ := definitions.Scan(definitions.Write(tokens))
		if err == nil && len(again) != len(tokens) {
			t.Errorf("%q is written as %q", text, definitions.Write(tokens))
		}
	})
}
