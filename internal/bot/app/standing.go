package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/bot/learned"
	"github.com/switchboard/switchboard/internal/bot/standing"
	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// joinStanding adds the experts for alerts and for corrections, which build on the
// built-in SQL expert. An expert of the config's or the program's keeps a name that it has.
func (a *App) joinStanding(r *roster, sql *agents.Expert) {
	if len(a.Databases) == 0 || r.err != nil {
		return
	}
	m := a.model(a.Config.SQL.Model)
	watch, learn := standing.Config{Model: m, SQL: sql, Databases: pinned{a}, Approvers: map[string][]string{}}, learned.Config{Model: m}
	for i, d := range a.Config.Databases {
		watch.Approvers[d.Name] = d.Approvers
		learn.Databases = append(learn.Databases,
			learned.Database{DB: a.Databases[i], Definitions: a.definitions[i], Reviewers: d.Reviewers, Approvers: d.Approvers})
	}
	taken := slices.Concat(r.experts, r.own)
	if !slices.ContainsFunc(taken, named(standing.Name)) {
		r.add(standing.New(watch))
	}
	if !slices.ContainsFunc(taken, named(learned.Name)) {
		r.add(learned.New(learn))
	}
}

// pinned is the App's databases, for the statements of alerts and pinned reports.
type pinned struct{ *App }

func (p pinned) find(name string) *database.DB {
	if i := slices.IndexFunc(p.Databases, func(db *database.DB) bool { return db.Name() == name }); i >= 0 {
		return p.Databases[i]
	}
	return nil
}

func (p pinned) Zone(name string) *time.Location {
	if db := p.find(name); db != nil {
		return db.Zone()
	}
	return nil
}

func (p pinned) Query(ctx context.Context, name, sql string, approved bool) (agents.Query, []string, error) {
	if approved {
		ctx = database.Approved(ctx, sql)
	}
	r, err := p.find(name).Query(ctx, sql)
	switch {
	case errors.Is(err, database.ErrNeedsApproval):
		err = notice.WatchNotApproved.Err(ctx)
	case errors.Is(err, database.ErrUnavailable):
		p.Logger.WarnContext(ctx, "database unavailable", "database", name, "error", err)
		err = notice.DatabaseUnavailable.Err(ctx, name)
	}
	q := agents.Query{Database: name, SQL: sql, Columns: r.Columns, Rows: r.Rows, Truncated: r.Truncated, Limited: r.Limited}
	return q, r.Notes, err
}
