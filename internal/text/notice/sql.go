package notice

// What the SQL expert says.
const (
	Querying              ID = "sql.querying"
	PeriodIgnored         ID = "sql.period_ignored"
	PeriodEndLost         ID = "sql.period_end_lost"
	NoRows                ID = "sql.no_rows"
	NoValue               ID = "sql.no_value"
	NoQueryWorked         ID = "sql.no_query_worked"
	NoQueryWritten        ID = "sql.no_query_written"
	DrawingChart          ID = "sql.drawing_chart"
	LookingUpValues       ID = "sql.looking_up_values"
	OnlyNewestSheets      ID = "sql.only_newest_sheets"
	SheetUnreadable       ID = "sql.sheet_unreadable"
	DatabaseUnavailable   ID = "sql.database_unavailable"
	ApproveQuery          ID = "sql.approve_query"
	NoQueryRan            ID = "sql.no_query_ran"
	QueriesMatchedNothing ID = "sql.queries_matched_nothing"
)
