package notice

// What the checks on figures say.
const (
	Unverified ID = "figures.unverified"
	RowsTyped  ID = "figures.rows_typed"
)
