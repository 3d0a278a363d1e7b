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
	// URL is a postgres://, mysql://, clickhouse://, trino://, bigquery:// or
	// snowflake:// URL, or the path of a SQLite, .csv, .tsv or .xlsx file.
	URL string
	// Credentials is the path of a key file for BigQuery or Snowflake.
	Credentials string
	// Hide lists "table" and "table.column" names to keep from the model.
	Hide []string
	// AllowPrivileged accepts a server account that can do more than SELECT.
	AllowPrivileged bool
}

// Open returns a database for [Config.Databases], read-only and with the
// default bounds on time, rows, bytes and scans. It connects on first use. Call its
// DB's Close method once the expert is no longer asked.
func Open(cfg OpenConfig) (Database, error) {
	if cfg.Name == "" {
		return Database{}, errors.New("open a database: it has no Name")
	}
	db, err := database.Open(database.Config{
		Name: cfg.Name, Description: cfg.Description, URL: cfg.URL, Hide: cfg.Hide, AllowPrivileged: cfg.AllowPrivileged,
		Credentials: cfg.Credentials,
	})
	if err != nil {
		return Database{}, fmt.Errorf("open database %s: %w", cfg.Name, err)
	}
	return Database{DB: db}, nil
}
