package extract_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/text/extract"
)

const (
	picture = "q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
	blank   = ""
)

func words(text string) string { return "BT /F1 12 Tf 20 100 Td (" + text + ") Tj ET" }

// pdf writes a file with one page for each content stream.
func pdf(trailer string, pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Title (Rules) >>"}
	kids := ""
	for _, page := range pages {
		n := len(objects) + 1
		kids += fmt.Sprintf("%d 0 R ", n)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents %d 0 R "+
				"/Resources << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>", n+1),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page), page))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", kids, len(pages))
	body, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", body, table, len(objects)+1, trailer, len(body))
}

func TestPDF(t *testing.T) {
	if testing.Short() {
		t.Skip("compiling PDFium takes a minute under the race detector")
	}
	got := read(t, "a.pdf", pdf("", words("Leave is 25 days."), picture, blank, words("Pay is monthly.")))
	want := extract.Document{Title: "Rules", Unread: []int{2}, Sections: []extract.Section{
		{Heading: "page 1", Text: "Leave is 25 days."}, {Heading: "page 4", Text: "Pay is monthly."},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}

	key := strings.Repeat("ab", 32)
	for data, want := range map[string]string{
		pdf("", picture, picture): "OCR",
		pdf("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <"+key+"> /U <"+key+"> >>", words("x")): "encrypted",
		"%PDF-1.4 and no more": "damaged",
	} {
		if _, err := extract.Read(t.Context(), "a.pdf", []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
