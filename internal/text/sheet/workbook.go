package sheet

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/net/html/charset"

	"github.com/switchboard/switchboard/internal/text/lazy"
	"github.com/switchboard/switchboard/internal/text/notice"
)

var (
	errDamaged = errors.New("it is damaged or not an Excel workbook; save it again as .xlsx or CSV")
	// escaped matches the characters that a workbook writes as _x000D_.
	escaped = lazy.Regexp(`(_x[0-9A-Fa-f]{4}_)+`)
)

// A workbook is an XLSX archive, read as a stream. excelize would hold it whole,
// and needs a second pass to tell a cell's type and format.
type workbook struct {
	parts    map[string]*zip.File // by lower-case name
	date1904 bool
	shown    bool  // numbers are for a person
	texts    *list // that cells share
	formats  *list // by style
}

func readWorkbook(data []byte, rows *spool, shown bool) (sheets []grid, skipped Report, err error) {
	w, err := openWorkbook(data)
	if err != nil {
		return nil, nil, err
	}
	main := cmp.Or(w.relations("")["officeDocument"], "xl/workbook.xml")
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if w.open(main).Decode(&book) != nil || len(book.Sheets) == 0 {
		return nil, nil, errDamaged
	}
	if len(book.Sheets) > maxTables {
		return nil, nil, errTooManyTables
	}
	related := w.relations(main)
	w.date1904, w.shown = book.Properties.Date1904, shown
	w.texts = newList(w.open(cmp.Or(related["sharedStrings"], "xl/sharedStrings.xml")).sharedTexts)
	w.formats = newList(w.open(cmp.Or(related["styles"], "xl/styles.xml")).numberFormats)
	defer w.texts.stop()
	defer w.formats.stop()
	for _, s := range book.Sheets {
		name := shorten(s.Name) // Excel allows 31 characters
		if s.State == "hidden" || s.State == "veryHidden" {
			skipped = append(skipped, Entry{Kind: Warning, Sheet: name, Text: notice.SheetHidden})
			continue
		}
		g, err := w.readSheet(w.open(related[s.ID]), rows)
		if err != nil {
			return nil, nil, err
		}
		g.sheet = name
		sheets = append(sheets, g)
	}
	return sheets, skipped, nil
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	w := &workbook{parts: map[string]*zip.File{}}
	left := uint64(maxUnzipped) // archive/zip stops at the size that an entry declares
	for _, f := range archive.File {
		if f.UncompressedSize64 > left {
			return nil, errUnzipped
		}
		left -= f.UncompressedSize64
		w.parts[partKey(f.Name)] = f
	}
	return w, nil
}

func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

// relations returns the parts that one part refers to, both by id and by type.
func (w *workbook) relations(from string) map[string]string {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	folder, name := path.Split(from)
	_ = w.open(folder + "_rels/" + name + ".rels").Decode(&list) // what is missing fails when it is needed
	targets := map[string]string{}
	for _, r := range list.Relationship {
		if !strings.HasPrefix(r.Target, "/") {
			r.Target = folder + r.Target
		}
		targets[r.ID], targets[path.Base(r.Type)] = r.Target, r.Target
	}
	return targets
}

// A part is the XML of one file in the archive.
type part struct {
	*xml.Decoder
	damaged bool
	shown   bool // struck-out text is left out, and a format has its unit
}

// open returns an empty, damaged part if there is none of that name.
func (w *workbook) open(name string) *part {
	if f := w.parts[partKey(name)]; f != nil {
		if in, err := f.Open(); err == nil { // it holds nothing that needs closing
			decoder := xml.NewDecoder(in)
			decoder.CharsetReader = charset.NewReaderLabel
			return &part{Decoder: decoder, shown: w.shown}
		}
	}
	return &part{Decoder: xml.NewDecoder(strings.NewReader("")), damaged: true}
}

// next returns nil at the end of the part, or where it is damaged.
func (p *part) next() xml.Token {
	token, err := p.RawToken()
	if err != nil && !errors.Is(err, io.EOF) {
		p.damaged = true
	}
	return token
}

// until yields each element that starts before the one with this name ends.
func (p *part) until(name string) iter.Seq[xml.StartElement] {
	return func(yield func(xml.StartElement) bool) {
		for {
			switch token := p.next().(type) {
			case nil:
				return
			case xml.EndElement:
				if token.Name.Local == name {
					return
				}
			case xml.StartElement:
				if !yield(token) {
					return
				}
			}
		}
	}
}

// text returns the content of the element that has just started.
func (p *part) text() (text string) {
	for {
		switch token := p.next().(type) {
		case nil, xml.EndElement:
			return text
		case xml.CharData:
			text += string(token)
		}
	}
}

// richText joins the runs of text in the named element, which has just started.
func (p *part) richText(name string) string {
	var text strings.Builder
	struck := false
	for e := range p.until(name) {
		switch e.Name.Local {
		case "r", "strike":
			struck = p.strikes(e)
		case "t":
			if run := p.text(); !struck {
				text.WriteString(run)
			}
		case "rPh": // how to pronounce it
			for range p.until("rPh") {
				continue
			}
		}
	}
	return unescape(text.String())
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return clean(text)
	}
	return clean(escaped().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			if unit, _ := strconv.ParseUint(run[2:6], 16, 16); unit != 0 {
				units = append(units, uint16(unit))
			}
		}
		return string(utf16.Decode(units))
	}))
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (p *part) sharedTexts(yield func(string) bool) {
	for e := range p.until("sst") {
		if e.Name.Local == "si" && !yield(p.richText("si")) {
			return
		}
	}
}

// A list is read only as far as cells refer to it.
type list struct {
	next  func() (string, bool)
	stop  func()
	items []string
}

func newList(items iter.Seq[string]) *list {
	next, stop := iter.Pull(items)
	return &list{next: next, stop: stop}
}

// at takes the index as a cell gives it. None means the first.
func (l *list) at(index string) (item string, ok bool) {
	i, err := strconv.Atoi(cmp.Or(index, "0"))
	if err != nil || i < 0 {
		return "", false
	}
	for len(l.items) <= i {
		if item, ok = l.next(); !ok {
			return "", false
		}
		l.items = append(l.items, item)
	}
	return l.items[i], true
}
