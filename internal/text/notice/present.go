package notice

// The evidence under an answer.
const (
	NoRowsMatched  ID = "present.no_rows_matched"
	RowsFrom       ID = "present.rows_from"
	RowsPartial    ID = "present.rows_partial"
	RowsAttached   ID = "present.rows_attached"
	SourcesHeading ID = "present.sources_heading"
)
