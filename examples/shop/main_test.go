package main

import (
	"database/sql"
	"path/filepath"
	"testing"
)

func TestShopIsConsistent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.sqlite")
	if err := create(path); err != nil {
		t.Fatal(err)
	}
	if err := create(path); err == nil {
		t.Error("an existing file was written to")
	}
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for query, want := range map[string]int{
		"SELECT count(*) FROM orders":                                     5000,
		"SELECT count(DISTINCT name) FROM customers":                      400,
		"SELECT count(DISTINCT product_id) FROM order_items":              20,
		"SELECT count(DISTINCT status) FROM orders":                       5,
		"SELECT count(*) FROM orders WHERE total <= 0":                    0,
		"SELECT julianday() - julianday(max(ordered_on)) < 2 FROM orders": 1,

		"SELECT count(*) FROM orders JOIN customers c ON c.id = customer_id WHERE ordered_on < joined_on": 0,
	} {
		var got int
		if err := db.QueryRow(query).Scan(&got); err != nil || got != want {
			t.Errorf("%s = %d, %v; want %d", query, got, err, want)
		}
	}
}
