package extract

import (
	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/notice"
	"github.com/switchboard/switchboard/internal/text/sheet"
)

// readSheets keeps every row as it is written, with the titles, totals and remarks that a database would leave out.
func readSheets(j job, data []byte) (Document, error) {
	shown, err := sheet.Show(j.Name, data, j.Folder, maxText)
	if err != nil {
		return Document{}, err
	}
	read := form.Document{Truncated: shown.Truncated}
	for i, part := range shown.Parts {
		if i == 0 || part.Sheet != shown.Parts[i-1].Sheet {
			read.Blocks = append(read.Blocks, form.Text(form.Place, 0, part.Sheet)...)
		}
		for _, title := range part.Titles {
			read.Blocks = append(read.Blocks, form.Text(form.Paragraph, 0, title)...)
		}
		read.Blocks = append(read.Blocks, form.Block{Kind: form.Table, Rows: part.Rows})
	}
	doc := render(read)
	for _, entry := range shown.Report {
		switch entry.Text {
		case notice.SheetHidden:
			doc.Hidden++
		case notice.SheetEncoding, notice.SheetGarbled:
			doc.Garbled = true
		case notice.SheetFormulas:
			doc.Uncalculated = true
		}
	}
	return doc, nil
}
