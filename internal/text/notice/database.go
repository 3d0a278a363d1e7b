package notice

// What a database says of a result.
const (
	TimesInZone ID = "database.times_in_zone"
	TimesInUTC  ID = "database.times_in_utc"
	RowSecurity ID = "database.row_security"
	Unmerged    ID = "database.unmerged"
)
