// Package samples builds small documents for tests, in the formats that the bot reads.
package samples

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"slices"
	"strings"
)

// Parts are the files in an archive or a compound file, by name.
type Parts map[string]string

// Zip packs parts.
func Zip(parts Parts) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		w, _ := archive.Create(name) // writing to memory cannot fail
		_, _ = w.Write([]byte(parts[name]))
	}
	_ = archive.Close()
	return b.String()
}

// PNG returns a picture, and another for each width.
func PNG(width int) string {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, width, 2))) // writing to memory cannot fail
	return b.String()
}

// Scan is the content of a PDF's page that is one picture.
const Scan = "q 300 0 0 400 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"

// At is content for a PDF's page: text in 10 points, from the bottom left corner.
func At(x, y int, text string) string {
	return fmt.Sprintf("BT /F1 10 Tf %d %d Td (%s) Tj ET\n", x, y, text)
}

// A Page of a PDF is 300 points wide and 400 high. Annotations are dictionaries.
type Page struct {
	Content     string
	Annotations []string
}

// PDF writes a file whose title is "Rules", with more entries in its trailer.
func PDF(trailer string, pages ...Page) string {
	objects := []string{"", "", "<< /Title (Rules) >>"}
	add := func(object string) string {
		objects = append(objects, object)
		return fmt.Sprintf("%d 0 R ", len(objects))
	}
	var kids, fields string
	for _, page := range pages {
		var annotations string
		for _, a := range page.Annotations {
			reference := add(a)
			if annotations += reference; strings.Contains(a, "/Widget") {
				fields += reference
			}
		}
		content := add(fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page.Content), page.Content))
		kids += add("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 400] /Contents " + content + "/Annots [" + annotations +
			"] /Resources << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>")
	}
	objects[0] = "<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [" + fields + "] >> >>"
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", kids, len(pages))
	body, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n",
		body, table, len(objects)+1, trailer, len(body))
}
