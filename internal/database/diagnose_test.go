package database

import (
	"strings"
	"testing"
)

func musicSchema() *Schema {
	table := func(name string, columns string, keys ...ForeignKey) Table {
		list := mapped(strings.Fields(columns), func(c string) Column { return Column{Name: c} })
		return Table{Name: name, Columns: list, PrimaryKey: []string{"id"}, ForeignKeys: keys}
	}
	key := func(column, table string) ForeignKey {
		return ForeignKey{Columns: []string{column}, Table: table, To: []string{"id"}}
	}
	return newSchema(sqliteDialect, []Table{
		table("artists", "id name country"),
		table("albums", "id title artist_id"), // its key is only implied
		table("tracks", "id name album seconds", key("album", "albums")),
		table("gigs", "id host guest fee", key("host", "artists"), key("guest", "artists")),
		table("staff", "id salary"),
	})
}

func TestDiagnose(t *testing.T) {
	for _, c := range []struct{ sql, failure, advice, corrected string }{
		{
			"SELECT t.title FROM tracks t JOIN albums a ON a.id = t.album", "no such column: t.title",
			"title is in albums: write a.title.", "SELECT a.title FROM tracks t JOIN albums a ON a.id = t.album",
		},
		{
			"SELECT sum(seconds) FROM tracks WHERE country = 'KR'", "no such column: country",
			"country is in artists. To get there: JOIN albums ON tracks.album = albums.id JOIN artists ON albums.artist_id = artists.id",
			"SELECT sum(seconds) FROM tracks JOIN albums ON tracks.album = albums.id JOIN artists ON albums.artist_id = artists.id WHERE artists.country = 'KR'",
		},
		{
			"SELECT t.title, name FROM tracks AS t", `column t.title does not exist`, "title is in albums",
			"SELECT albums.title, name FROM tracks AS t JOIN albums ON t.album = albums.id",
		},
		{
			"SELECT a.name FROM artists a JOIN tracks t ON t.artist_id = a.id", "no such column: t.artist_id", "the way to tracks",
			"SELECT a.name FROM artists a JOIN albums ON a.id = albums.artist_id JOIN tracks t ON albums.id = t.album",
		},
		{
			"SELECT x.id FROM staff x UNION SELECT x.name FROM albums x JOIN artists y ON y.id = x.artist_id", "no such column: x.name", "write y.name",
			"SELECT x.id FROM staff x UNION SELECT y.name FROM albums x JOIN artists y ON y.id = x.artist_id",
		},
		{
			"SELECT title FROM albums WHERE tracks.id IS NULL", "no such column: tracks.id", "id is in tracks",
			"SELECT title FROM albums LEFT JOIN tracks ON albums.id = tracks.album WHERE tracks.id IS NULL",
		},
		{"SELECT id FROM staff}}} # That's it {", `unrecognized token: "}"`, "ends before", "SELECT id FROM staff"},
		// Where the schema leaves a choice, the model makes it.
		{"SELECT name FROM gigs", "no such column: name", "name is in artists", ""},
		{"SELECT id FROM tracks JOIN albums ON albums.id = tracks.album", "ambiguous column name: id", "say whose", ""},
		{"SELECT salary FROM albums", "no such column: salary", "These columns exist: staff.salary", ""},
		{"SELECT colour FROM albums", "no such column: colour", "There are only: albums(id, title, artist_id)", ""},
		{"SELECT 1 FROM tracks t JOIN albums a ON a.id = t.id", "", "JOIN albums a ON t.album = a.id", ""},
		// Nothing is wrong with these.
		{"SELECT 1 FROM tracks t JOIN albums a ON a.title = t.name", "", "", ""},
		{"WITH albums AS (SELECT 1 AS n) SELECT albums.n FROM albums, (SELECT 2 AS m) z WHERE", "syntax error", "", ""},
	} {
		d := musicSchema().Diagnose(c.sql, c.failure)
		advice := strings.Join(d.Advice, "\n")
		if !strings.Contains(advice, c.advice) || (advice == "") != (c.advice == "") || d.Corrected != c.corrected {
			t.Errorf("%s:\nadvice %q, want %q\ncorrected %q, want %q", c.sql, advice, c.advice, d.Corrected, c.corrected)
		}
	}
}

func FuzzDiagnose(f *testing.F) {
	f.Add("SELECT t.title, (SELECT country FROM gigs) FROM tracks t LEFT JOIN artists a ON a.id = t.x, f(1) WHERE", "no such column: country")
	f.Add("SELECT name FROM (SELECT 1) JOIN tracks ON", "column")
	f.Add("/* cut off */ SELECT t.title FROM tracks t,", "no such column: t.title")
	f.Add("SELECT 1) UNION SELECT name FROM artists, (SELECT", "syntax error")
	schema := musicSchema()
	f.Fuzz(func(t *testing.T, sql, failure string) {
		if d := schema.Diagnose(sql, failure); d.Corrected != "" {
			if _, err := parse(sqliteDialect, d.Corrected); err != nil {
				t.Errorf("%q was corrected to %q: %v", sql, d.Corrected, err)
			}
		}
	})
}

func TestNamedFindsTheOneTableOfAQuestion(t *testing.T) {
	for question, want := range map[string]string{
		"Names of the artists, by country?":    "artists",
		"What is the highest fee?":             "gigs",
		"Titles of albums by a Korean artist?": "",
		"Which name is longest?":               "",
		"How many tracks are there?":           "",
		"앨범은 몇 개야?":                            "",
	} {
		if got := musicSchema().Named(question); got != want {
			t.Errorf("%s: %q, want %q", question, got, want)
		}
	}
}

func TestWorkedExamplesAgreeWithTheSchema(t *testing.T) {
	schema := musicSchema().Edited(func(_ string, t *Table) bool {
		for i, c := range t.Columns {
			t.Columns[i].Type = map[string]string{"name": "TEXT", "title": "TEXT", "seconds": "INTEGER"}[c.Name]
		}
		return true
	})
	examples := schema.Worked()
	if len(examples) != 6 || examples[0].SQL != "SELECT name FROM tracks ORDER BY seconds DESC;" {
		t.Fatalf("examples = %q", examples)
	}
	for _, example := range examples {
		if d := schema.Diagnose(example.SQL, "no such column"); len(d.Advice) > 0 || strings.Contains(example.Question, "%") {
			t.Errorf("%q: %q", example, d.Advice)
		}
	}
}
