package notice

// What is said about a warehouse's cost and catalog.
const (
	Scanned        ID = "warehouse.scanned"
	ScanRejected   ID = "warehouse.rejected"
	OverScanLimit  ID = "warehouse.over_limit"
	OverDailyScans ID = "warehouse.over_daily_limit"
	ScanStopped    ID = "warehouse.stopped"
	ApproveScan    ID = "warehouse.approve"
	ProbeBilled    ID = "warehouse.unchecked"
	CatalogPartial ID = "warehouse.catalog_partial"
)
