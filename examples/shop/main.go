// Shop writes the demo's sample database to a new SQLite file:
//
//	go run ./examples/shop shop.sqlite
package main

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"os"

	_ "github.com/mattn/go-sqlite3"
)

//go:embed shop.sql
var script string

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: shop FILE")
		os.Exit(2)
	}
	if err := create(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "create the sample shop:", err)
		os.Exit(1)
	}
}

func create(path string) error {
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s exists; remove it or name another file", path)
	}
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA foreign_keys = ON; BEGIN;" + script + "COMMIT;")
	return errors.Join(err, db.Close())
}
