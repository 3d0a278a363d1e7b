package notice

import "context"

// What the built-in experts are for, in the help text.
const (
	AboutSQL     ID = "help.about_sql"
	AboutSearch  ID = "help.about_search"
	AboutGeneral ID = "help.about_general"
	AboutPlan    ID = "help.about_plan"
)

// Plain is [ID.Text] for an entry with no arguments, where a function of a context is wanted.
func (id ID) Plain(ctx context.Context) string { return id.Text(ctx) }
