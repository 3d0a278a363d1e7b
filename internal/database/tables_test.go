package database

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func lentPeople(t testing.TB) (*DB, *Schema) {
	db, err := FromTables(t.Context(), Config{Name: "lent"}, []Lent{{
		Name: "people", Columns: []string{"id", "email", "ID", `a "long" one`},
		Rows: [][]any{
			{json.Number("1"), "007", json.Number("1.5"), json.Number("123456789012345678901234567890")},
			{json.Number("2"), "b", nil, json.Number("3")},
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	schema, err := db.Schema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return db, schema
}

func TestLentRowsKeepTheirValues(t *testing.T) {
	db, _ := lentPeople(t)
	got, err := db.Query(t.Context(), "SELECT * FROM people WHERE id = '1'")
	if want := `[id email ID_2 a "long" one] [[1 007 1.5 123456789012345678901234567890]]`; err != nil || fmt.Sprint(got.Columns, got.Rows) != want {
		t.Errorf("got %v %v, %v; want %s", got.Columns, got.Rows, err, want)
	}
	if _, err := db.Query(t.Context(), "DELETE FROM people"); err == nil {
		t.Error("a lent table could be changed")
	}
}

func isList(table string) bool { return strings.HasPrefix(table, "list") }

func TestASubqueryOnAnotherSourceBecomesAList(t *testing.T) {
	_, schema := lentPeople(t)
	const start = "SELECT 1 FROM people p WHERE "
	for condition, want := range map[string]string{
		"email IN (SELECT mail FROM list)":                        "email IN (:list1) [{list1 SELECT mail FROM list email people p people.email}]",
		"p.id NOT IN (SELECT id FROM upload.list)":                "p.id NOT IN (:list1) [{list1 SELECT id FROM list p.id people p people.id}]",
		"lower(email) IN (SELECT a FROM list)":                    "lower(email) IN (:list1) [{list1 SELECT a FROM list lower(email) people p people.email}]",
		"1 + id IN (SELECT a FROM list)":                          "1 + id IN (:list1) [{list1 SELECT a FROM list   }]",
		"id IN (SELECT id FROM people)":                           "id IN (SELECT id FROM people) []",
		"id IN (SELECT a FROM list JOIN people ON people.id = a)": "id IN (SELECT a FROM list JOIN people ON people.id = a) []",
		"email = 'IN (SELECT a FROM list)'":                       "email = 'IN (SELECT a FROM list)' []",
	} {
		sql, found := schema.Memberships(start+condition, isList)
		if got := fmt.Sprint(strings.TrimPrefix(sql, start), " ", found); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzMemberships(f *testing.F) {
	_, schema := lentPeople(f)
	f.Add("SELECT 1 FROM people WHERE lower(trim(people.email)) NOT IN (SELECT a FROM x.list) OR id IN (SELECT b FROM list2)")
	f.Add(") IN (SELECT a FROM list)")
	f.Fuzz(func(t *testing.T, sql string) {
		withLists, found := schema.Memberships(sql, isList)
		if found == nil && withLists != sql {
			t.Errorf("%q became %q", sql, withLists)
		}
		for _, m := range found {
			if !strings.Contains(withLists, ":"+m.List) {
				t.Errorf("%q became %q, which lacks %s", sql, withLists, m.List)
			}
		}
	})
}
