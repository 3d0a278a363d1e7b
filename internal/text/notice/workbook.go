package notice

// What an exported file says of itself.
const (
	ExportRowsSheet   ID = "workbook.rows_sheet"
	ExportAboutSheet  ID = "workbook.about_sheet"
	ExportQuestion    ID = "workbook.question"
	ExportDatabase    ID = "workbook.database"
	ExportSQL         ID = "workbook.sql"
	ExportTime        ID = "workbook.time"
	ExportRows        ID = "workbook.rows"
	ExportNote        ID = "workbook.note"
	ExportPartial     ID = "workbook.partial"
	ExportSheetFull   ID = "workbook.sheet_full"
	ExportTooWide     ID = "workbook.too_wide"
	ExportRounded     ID = "workbook.rounded"
	ExportKeptAsText  ID = "workbook.kept_as_text"
	ExportShortened   ID = "workbook.shortened"
	ExportUnprintable ID = "workbook.unprintable"
)
