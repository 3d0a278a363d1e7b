package extract_test

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"reflect"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/samples"
	"github.com/switchboard/switchboard/internal/text/extract"
)

func needPDFium(t testing.TB) {
	if testing.Short() {
		t.Skip("compiling PDFium takes a minute under the race detector")
	}
}

func pdf(contents ...string) string {
	pages := make([]samples.Page, len(contents))
	for i, content := range contents {
		pages[i].Content = content
	}
	return samples.PDF("", pages...)
}

// column draws lines downwards from a point.
func column(x, y int, lines ...string) (content string) {
	for i, line := range lines {
		content += samples.At(x, y-14*i, line)
	}
	return content
}

func TestPDF(t *testing.T) {
	needPDFium(t)
	got := read(t, "a.pdf", pdf(samples.At(20, 100, "Leave is 25 days."), samples.Scan, "", samples.At(20, 100, "Pay is monthly.")))
	want := extract.Document{Title: "Rules", Unread: []int{2}, Sections: []extract.Section{
		{Heading: "page 1", Text: "Leave is 25 days."}, {Heading: "page 4", Text: "Pay is monthly."},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got.Fill(2, "Scanned."); got.Sections[1] != (extract.Section{Heading: "page 2", Text: "Scanned."}) || len(got.Unread) > 0 {
		t.Errorf("after Fill: %+v", got)
	}

	key := strings.Repeat("ab", 32)
	locked := samples.PDF("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <"+key+"> /U <"+key+"> >>", samples.Page{})
	for data, want := range map[string]string{pdf(samples.Scan, samples.Scan): "OCR", locked: "encrypted", "%PDF-1.4 and no more": "damaged"} {
		if _, err := extract.Read(t.Context(), "a.pdf", []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
		if err := extract.Check(t.Context(), "a.pdf", []byte(data)); (err == nil) != (want == "OCR") {
			t.Errorf("Check of one that is %s = %v", want, err)
		}
	}
}

var byColumns = column(20, 300, "Grade", "Grade 1", "Grade 2", "Grade 3") + column(110, 300, "Days", "20", "", "3") +
	column(190, 300, "Bonus", "", "15", "0")

// rules draws level lines across byColumns at these heights, and upright ones from the first of them down to bottom.
func rules(bottom int, heights ...int) (content string) {
	for _, y := range heights {
		content += fmt.Sprintf("15 %d m 260 %[1]d l S\n", y)
	}
	for _, x := range []int{100, 180} {
		content += fmt.Sprintf("%d %d m %[1]d %[3]d l S\n", x, heights[0], bottom)
	}
	return content + fmt.Sprintf("15 %d 245 %d re S\n", heights[len(heights)-1], heights[0]-heights[len(heights)-1])
}

func TestPDFLayout(t *testing.T) {
	needPDFium(t)
	const table = "# page 1\n\n| Grade | Days | Bonus |\n|---|---|---|\n| Grade 1 | 20 | |\n| Grade 2 | | 15 |\n| Grade 3 | 3 | 0 |"
	left := []string{"The company pays for travel", "that is needed for the work", "and for meals on the road if", "a trip is long and far from"}
	right := []string{"home, and it also pays for a", "hotel when the last train has", "gone before the work is done", "on that day."}
	for name, c := range map[string]struct{ content, want string }{
		"a table drawn column by column": {byColumns, table},
		"with rules":                     {byColumns + rules(254, 310, 296, 282, 268, 254), table},
		"with rules in its header alone": {byColumns + rules(296, 310, 296, 254), table},
		"two columns above a footer": {samples.At(10, 230, "Page one") + column(10, 300, left...) + column(160, 300, right...),
			"# page 1\n\n" + strings.Join(left, " ") + "\n\n" + strings.Join(right, " ") + "\n\nPage one"},
		"a heading, and a struck word": {"BT /F1 18 Tf 20 330 Td (Leave) Tj ET\n" + samples.At(20, 300, "It is") + samples.At(41, 300, "20") +
			samples.At(55, 300, "25 days.") + "41 303 m 52 303 l S", "# page 1 › Leave\n\nIt is 25 days."},
	} {
		wantText(t, name+".pdf", pdf(c.content), c.want)
	}
}

func TestPDFForm(t *testing.T) {
	needPDFium(t)
	form := samples.Page{Content: samples.At(20, 300, "Name:") + samples.At(20, 260, "Code:"), Annotations: []string{
		"<< /Type /Annot /Subtype /Widget /FT /Tx /T (f1) /TU (Full name) /V (Ada King) /Rect [55 296 200 310] >>",
		"<< /Type /Annot /Subtype /Widget /FT /Tx /Ff 8192 /T (pin) /V (4471) /Rect [55 256 200 270] >>",
	}}
	wantText(t, "a.pdf", samples.PDF("", form), "# page 1\n\nName: Ada King\n\nCode:\n\n| Form field | Value |\n|---|---|\n| Full name | Ada King |")
}

func TestAPictureOnAPageIsCutOut(t *testing.T) {
	needPDFium(t)
	data := pdf(samples.At(20, 370, "The code for the door is in the picture that is shown below.")+
		"q 250 0 0 200 20 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q", samples.Scan)
	doc := read(t, "a.pdf", data)
	if !reflect.DeepEqual(doc.Pictures, []int{1}) || !reflect.DeepEqual(doc.Unread, []int{2}) {
		t.Fatalf("got %+v", doc)
	}
	images, err := extract.Pictures(t.Context(), []byte(data), []int{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][2]int{{1000, 800}, {1200, 1600}} {
		if size, err := jpeg.DecodeConfig(bytes.NewReader(images[i])); err != nil || [2]int{size.Width, size.Height} != want {
			t.Errorf("page %d is %d by %d pixels, want %v (%v)", i+1, size.Width, size.Height, want, err)
		}
	}
}
