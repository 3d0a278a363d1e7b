package profile_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

// keep returns a Keeper once each table passes a test.
func keep(t *testing.T, db *database.DB, file string, ready func(*profile.Table) bool) (*profile.Keeper, *database.Schema) {
	t.Helper()
	k := profile.Keep(db, file)
	t.Cleanup(k.Close)
	schema, err := db.Schema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for {
		p := k.Profile(t.Context())
		if !slices.ContainsFunc(schema.Names(), func(name string) bool { return p[name] == nil || !ready(p[name]) }) {
			return k, schema
		}
		time.Sleep(time.Millisecond)
	}
}

func refined(t *profile.Table) bool { return t.Refined }

func sqlite(t *testing.T, statements string) *database.DB {
	path := filepath.Join(t.TempDir(), "own.sqlite")
	admin, err := sql.Open("sqlite3", path+"?_sync=off")
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close()
	if _, err := admin.ExecContext(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
	db, err := database.Open(database.Config{URL: path})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func expect(t *testing.T, text string, has, lacks []string) {
	t.Helper()
	for _, part := range has {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	for _, part := range lacks {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestTheModelIsToldWhatBearsOnTheQuestion(t *testing.T) {
	t.Parallel()
	for _, engine := range bikeshare.Engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			db, _, defs := bikeshare.Open(t, bikeshare.Create(t, engine))
			k, schema := keep(t, db, "", refined)
			expect(t, k.Annotate(t.Context(), schema).Describe("rides", "riders"),
				[]string{"only 'E-Bike', 'cargo', 'classic', 'e-bike', 'ebike'", "Unix milliseconds", "JSON with the keys helmet, saddle"},
				[]string{"@", "+41"})
			for question, want := range map[string]string{
				"How many riders live in zurich?":       "zurich: riders.town IN ('Zürich', 'Zurich')",
				"강남에서 수리는 몇 번 했나요?":                     "강남: districts.title = '강남'",
				"Who has a family pass in St Gallen?":   "family pass: plans.title = 'Family Pass'\nSt Gallen: riders.town = 'St. Gallen'",
				"How many tyres did we fit?":            "tyres: repairs.part = 'tyre'",
				"Split the takings by promo":            "rides.promo is NULL in 3",
				"Count reminders and invoices":          "A join to reminders repeats rows of invoices.",
				"Invoices in March 2025":                "invoices.issued_at runs only from 2024-01-01 to 2024-09-30.",
				"Invoices in March 2024":                "",
				"Does r7@post.example have an account?": "",
			} {
				got := k.Hints(t.Context(), schema, defs, profile.Asked{Question: question, Tokens: 200})
				if engine == "snowflake" { // its names are in capitals
					got, want = strings.ToUpper(got), strings.ToUpper(want)
				}
				if !strings.HasPrefix(got, want) || strings.Count(got, "\n") != strings.Count(want, "\n") || want == "" && got != "" {
					t.Errorf("%s:\n got %q\nwant %q", question, got, want)
				}
			}
			for _, noSamples := range []bool{false, true} {
				got := k.Hints(t.Context(), schema, defs, profile.Asked{Question: "Riders by town", Tokens: 200, NoSamples: noSamples})
				if strings.Contains(got, "Zürich") == noSamples {
					t.Errorf("with NoSamples = %t: %q", noSamples, got)
				}
			}
			if got := k.Hints(t.Context(), schema, defs, profile.Asked{Question: "riders in zurich", Tokens: 3}); got != "" {
				t.Errorf("within 3 tokens: %q", got)
			}
		})
	}
}

func TestAStoredProfileIsUsedButShowsNothingThatIsHiddenSince(t *testing.T) {
	t.Parallel()
	cfg, file := bikeshare.Create(t, "sqlite"), filepath.Join(t.TempDir(), "profiles", "bikes.json")
	stored := func() string {
		data, _ := os.ReadFile(file)
		return string(data)
	}
	db, _, _ := bikeshare.Open(t, cfg)
	first, _ := keep(t, db, file, refined)
	made := first.Profile(t.Context())["rides"].Made
	first.Close()
	expect(t, stored(), []string{"Zurich", "tyre"}, []string{"post.example", "+41"})

	cfg.Hide = []string{"riders.town", "repairs"}
	db, _, defs := bikeshare.Open(t, cfg)
	second, schema := keep(t, db, file, refined)
	if again := second.Profile(t.Context())["rides"].Made; !again.Equal(made) {
		t.Errorf("rides was read again at %v", again)
	}
	told := second.Hints(t.Context(), schema, defs, profile.Asked{Question: "tyres in Zurich", Tokens: 200}) + second.Annotate(t.Context(), schema).Describe()
	second.Close()
	expect(t, told+stored(), []string{"cargo"}, []string{"Zurich", "tyre"})

	db.RequireApproval()
	if p := profile.Keep(db, file).Profile(t.Context()); p != nil || stored() != "" {
		t.Errorf("with approvers, the profile is %v and the file holds %q", p, stored())
	}
}

func TestAnOldOrDamagedProfileIsMadeAgain(t *testing.T) {
	t.Parallel()
	db, file := sqlite(t, "CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('a')"), filepath.Join(t.TempDir(), "p.json")
	k, _ := keep(t, db, file, refined)
	k.Close()
	data, _ := os.ReadFile(file)
	old := strings.Replace(string(data), `"made":"2`, `"made":"1`, 1)
	for _, content := range []string{old, string(data[:20]), `{"t":null}`} {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		k, _ := keep(t, db, file, func(t *profile.Table) bool { return time.Since(t.Made) < time.Hour })
		k.Close()
	}
}

func TestALargeTableIsSampledFromEndToEnd(t *testing.T) {
	t.Parallel()
	db := sqlite(t, `CREATE TABLE events AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 210000)
		SELECT CASE WHEN i > 190000 THEN 'late' ELSE 'early' END AS phase FROM n`)
	k, _ := keep(t, db, "", func(*profile.Table) bool { return true })
	if p := k.Profile(t.Context()); !p.Large("events") || len(p.Column("events", "phase").Values) != 2 {
		t.Errorf("events has %d rows, and the phases %v", p["events"].Rows, p.Column("events", "phase").Values)
	}
}

func TestAValueIsFoundAmongMoreThanAProfileKeeps(t *testing.T) {
	t.Parallel()
	db := sqlite(t, `CREATE TABLE firms AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 900)
		SELECT 'Firm ' || i AS name, 'US' AS land FROM n; INSERT INTO firms VALUES ('Zeta Works', 'IT'), ('Zeta Works (Asia)', 'US');
		CREATE VIEW abroad AS SELECT name FROM firms WHERE land <> 'US'`)
	k, schema := keep(t, db, "", refined)
	expect(t, k.Annotate(t.Context(), schema).Describe("firms"), []string{"e.g. 'Firm 1'", "only 'IT', 'US'"}, nil)
	expect(t, k.Hints(t.Context(), schema, nil, profile.Asked{Question: "Tell us: is zeta works abroad, in IT?", Tokens: 200}),
		[]string{"zeta works: firms.name = 'Zeta Works'", "IT: firms.land = 'IT'", "abroad is the view SELECT name FROM firms WHERE"},
		[]string{"firms.land = 'US'"})
	expect(t, k.Hints(t.Context(), schema, nil, profile.Asked{Question: "Where is Zeta Works (Asia)?", Tokens: 200}),
		[]string{"firms.name = 'Zeta Works (Asia)'"}, []string{"= 'Zeta Works'"})
}

func TestFold(t *testing.T) {
	t.Parallel()
	for _, same := range [][2]string{{"Web", " web "}, {"São Paulo", "SAO_PAULO"}, {"U.S.", "us"}, {"ｉＯＳ", "ios"}, {"서울 특별시", "서울특별시"}} {
		if profile.Fold(same[0]) != profile.Fold(same[1]) {
			t.Errorf("%q are told apart", same)
		}
	}
	for _, other := range [][2]string{{"A", "A-"}, {"C", "C++"}, {"1.2", "12"}, {"1-2", "12"}, {"が", "か"}} {
		if profile.Fold(other[0]) == profile.Fold(other[1]) {
			t.Errorf("%q are taken for one", other)
		}
	}
}
