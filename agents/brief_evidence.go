package agents

import (
	"reflect"
	"slices"
)

// without returns e less what known already holds. A [Brief] is made anew for
// each model call, so its evidence would otherwise pile up.
func (e Evidence) without(known Evidence) Evidence {
	e.Queries = missingFrom(known.Queries, e.Queries)
	e.Sources = missingFrom(known.Sources, e.Sources)
	e.Files = missingFrom(known.Files, e.Files)
	e.Calculations = missingFrom(known.Calculations, e.Calculations)
	e.Facts = missingFrom(known.Facts, e.Facts)
	e.Heard = missingFrom(known.Heard, e.Heard)
	e.Seen = missingFrom(known.Seen, e.Seen)
	return e
}

func missingFrom[T any](known, items []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return slices.ContainsFunc(known, func(k T) bool { return reflect.DeepEqual(k, item) })
	})
}
