package notice

// What the SQL expert says.
const (
	Querying        ID = "sql.querying"
	PeriodIgnored   ID = "sql.period_ignored"
	NoRows          ID = "sql.no_rows"
	NoQueryWorked   ID = "sql.no_query_worked"
	NoQueryWritten  ID = "sql.no_query_written"
	DrawingChart    ID = "sql.drawing_chart"
	LookingUpValues ID = "sql.looking_up_values"
)
