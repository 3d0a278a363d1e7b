package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/expert/lessons"
)

func (a *App) loadDefinitions() (err error) {
	a.definitions = make([]*definitions.Set, len(a.Config.Databases))
	for i, d := range a.Config.Databases {
		if d.Definitions+d.DBT == "" {
			continue
		}
		a.definitions[i], err = definitions.LoadAll(d.Definitions, d.DBT)
		if err != nil {
			return fmt.Errorf("databases[%d].%w", i, err)
		}
		if unsupported := slices.Sorted(maps.Keys(a.definitions[i].Unsupported)); len(unsupported) > 0 {
			a.Logger.Info("some of dbt's metrics are not supported; `bot doctor` says why", "database", d.Name, "metrics", unsupported)
		}
	}
	return nil
}

// checkDefinitions runs every metric of the database with the given index.
func (a *App) checkDefinitions(ctx context.Context, i int) error {
	db, set := a.Databases[i], a.definitions[i]
	for _, name := range slices.Sorted(maps.Keys(set.Unsupported)) {
		a.Logger.Warn("a metric of dbt's is not supported", "database", db.Name(), "metric", name, "because", set.Unsupported[name])
	}
	needed := set.Needs()
	for _, t := range set.Tables {
		needed = append(needed, t.Name)
	}
	schema, err := db.Schema(database.About(ctx, "", needed...))
	if err != nil {
		return err
	}
	catalog, misfits := metrics.New(db, schema, set)
	return errors.Join(misfits, catalog.Check(ctx))
}

// LearnedDefinitions writes what the database with the given index has learned, as
// entries of its definitions file. It also returns the ids of the lessons that no longer fit that.
func (a *App) LearnedDefinitions(ctx context.Context, store record.Reader, i int) (text string, misfits []string, err error) {
	all, err := record.Lessons(ctx, store)
	set, misfits := a.definitions[i].Taught(lessons.About(all, a.Databases[i].Name()))
	return set.Since(a.definitions[i], nil), misfits, err
}
