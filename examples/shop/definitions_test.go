package main

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
)

func TestEveryMetricRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.sqlite")
	set, loading := definitions.LoadAll("definitions.toml", "")
	db, opening := database.Open(database.Config{URL: path})
	if err := errors.Join(create(path), loading, opening); err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	schema, err := db.Schema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	catalog, misfits := metrics.New(db, schema, set)
	if err := errors.Join(misfits, catalog.Check(t.Context())); err != nil {
		t.Error(err)
	}
}
