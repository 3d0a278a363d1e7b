package probe

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/database/profile"
)

// unscanned is valuesOf where scans are billed: it has only what dbt's tests or the
// definitions accept, and what a preview showed. If those settle nothing, the check is not made.
func (p *planner) unscanned(c column, m matcher) func(context.Context) (valueList, error) {
	known, accepted := p.profiled(c), p.Definitions.Column(c.rel.tableName, c.name).Values
	list := valueList{values: slices.Clone(known.Values), complete: known.Complete || len(accepted) > 0}
	for _, text := range accepted {
		if !slices.Contains(profile.Texts(known.Values), text) {
			list.values = append(list.values, profile.Value{Text: text})
		}
	}
	return func(context.Context) (valueList, error) {
		if list.complete || len(m.missed(list.values)) > 0 {
			return list, nil
		}
		return list, database.ErrBilled
	}
}
