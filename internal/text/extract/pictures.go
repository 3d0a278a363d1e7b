package extract

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/image/bmp"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/pdf"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// maxPicture is the most bytes that every model's server takes.
const maxPicture = 5 << 20

// Pictures returns an image for each of these numbers from a Document's Unread and Pictures.
// It is nil where there is none that a model would take.
func Pictures(ctx context.Context, data []byte, numbers []int) ([][]byte, error) {
	j := job{Format: pdfFile, Pictures: numbers}
	if isZip(data) || isCompound(data) {
		j.Format = officeFile
	}
	got, err := j.reader().Read(ctx, j, sandbox.Bytes(data))
	return got.Images, err
}

// pictures runs in the child.
func pictures(j job, data []byte) ([][]byte, error) {
	if j.Format == pdfFile {
		return pdf.Pictures(data, j.Pictures)
	}
	doc, err := readOffice(data)
	all, room := make([][]byte, len(j.Pictures)), MaxBytes
	for i, number := range j.Pictures {
		if load := doc.Pictures[number]; load != nil {
			if picture := portable(load()); IsPicture(picture) && len(picture) <= min(room, maxPicture) {
				all[i], room = picture, room-len(picture)
			}
		}
	}
	return all, err
}

// portable turns a Windows bitmap, which is what a pasted screenshot often is, into PNG.
func portable(picture []byte) []byte {
	size, err := bmp.DecodeConfig(bytes.NewReader(picture))
	if err != nil || size.Width*size.Height > len(picture)*8 {
		return picture
	}
	var converted bytes.Buffer
	if pixels, err := bmp.Decode(bytes.NewReader(picture)); err != nil || png.Encode(&converted, pixels) != nil {
		return nil
	}
	return converted.Bytes()
}

// IsPicture reports whether data is an image of a kind that models take.
func IsPicture(data []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data))
}

// Fill puts in its place what a model read in one of Unread or Pictures. The text is empty for a blank one.
func (d *Document) Fill(number int, text string) {
	if i := slices.Index(d.Unread, number); i >= 0 {
		d.Unread = slices.Delete(d.Unread, i, i+1)
		d.fillPage(number, text)
		return
	}
	d.Pictures = slices.DeleteFunc(d.Pictures, func(n int) bool { return n == number })
	mark := form.PictureMark(number)
	i := slices.IndexFunc(d.Sections, func(s Section) bool { return strings.Contains(s.Text, mark) })
	if i < 0 {
		return
	}
	// The mark may be in a table's cell, which has no room for the text.
	s := &d.Sections[i]
	s.Text = strings.Replace(s.Text, mark, fmt.Sprintf("[picture %d]", number), 1)
	if text != "" {
		s.Text += fmt.Sprintf("\n\nPicture %d, as a model read it:\n%s", number, text)
		d.Described++
	}
}

func (d *Document) fillPage(number int, text string) {
	if text == "" {
		return
	}
	at := slices.IndexFunc(d.Sections, func(s Section) bool {
		var page int
		_, err := fmt.Sscanf(s.Heading, "page %d", &page)
		return err == nil && page > number
	})
	if at < 0 {
		at = len(d.Sections)
	}
	d.Sections = slices.Insert(d.Sections, at, Section{fmt.Sprint("page ", number), text})
	d.Perceived = append(d.Perceived, number)
}

// hasWords reports whether there is more to the text than the marks of its pictures.
func (d Document) hasWords() bool {
	marks := 0
	for _, number := range d.Pictures {
		marks += len(form.PictureMark(number))
	}
	for _, s := range d.Sections {
		for line := range strings.Lines(s.Text) {
			if marks -= len(strings.TrimSpace(line)); marks < 0 {
				return true
			}
		}
	}
	return false
}
