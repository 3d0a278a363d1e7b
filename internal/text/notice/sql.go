package notice

// What the SQL expert says.
const (
	Querying ID = "sql.querying"
)
