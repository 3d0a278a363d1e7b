package sql

import (
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/internal/database"
)

// OpenConfig says which database to [Open]. Name and URL are required.
type OpenConfig struct {
	// Name is what the model and the answer call the database, and Description what it holds.
	Name, Description string
	// URL is a postgres://, mysql:// or clickhouse:// URL, or the path of a
	// SQLite, .csv, .tsv or .xlsx file.
	URL string
	// Hide lists "table" and "table.column" names to keep from the model.
	Hide []string
	// AllowPrivileged accepts a server account that can do more than SELECT.
	AllowPrivileged bool
}

// Open returns a database for [Config.Databases], read-only and with the
// default bounds on time, rows and bytes. It connects on first use. Call its
// DB's Close method once the expert is no longer asked.
func Open(cfg OpenConfig) (Database, error) {
	if cfg.Name == "" {
		return Database{}, errors.New("open a database: it has no Name")
	}
	db, err := database.Open(database.Config{
		Name: cfg.Name, Description: cfg.Description, URL: cfg.URL, Hide: cfg.Hide, AllowPrivileged: cfg.AllowPrivileged,
	})
	if err != nil {
		return Database{}, fmt.Errorf("open database %s: %w", cfg.Name, err)
	}
	return Database{DB: db}, nil
}
