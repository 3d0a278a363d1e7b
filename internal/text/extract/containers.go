package extract

import (
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/hangul"
	"github.com/switchboard/switchboard/internal/text/extract/office"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// errWorkbook sends a file on to the reader of spreadsheets.
var errWorkbook = errors.New("it is a workbook")

// readOffice finds out from its content whose file this is.
func readOffice(data []byte) (form.Document, error) {
	start := string(data[:min(len(data), 256)])
	switch {
	case isZip(data):
		return readZipped(data)
	case isCompound(data):
		return readCompound(data)
	case strings.HasPrefix(start, "HWP Document File V"):
		return form.Document{}, errors.New("it is in the format of Hangul 97 or earlier; save it as HWP or HWPX in a later version")
	case strings.HasPrefix(start, `{\rtf`):
		return form.Document{}, errors.New("it is in Rich Text Format; save it as DOCX")
	case strings.Contains(start, "DRM"), strings.HasPrefix(start, "SCDSA"):
		return form.Document{}, errors.New("it is protected by DRM; save a copy without the protection")
	}
	return form.Document{}, errors.New("it is not what its name says, or is damaged or encrypted; save it again as DOCX, PPTX, XLSX or HWP")
}

func readZipped(data []byte) (form.Document, error) {
	archive, err := zipped.Open(data)
	if err != nil {
		return form.Document{}, err
	}
	switch file := office.Open(archive); {
	case archive.Err() != nil:
		return form.Document{}, archive.Err()
	case file.Kind == "word":
		return file.Word()
	case file.Kind == "ppt":
		return file.Slides()
	case file.Kind == "xl":
		return form.Document{}, errWorkbook
	case hangul.IsHWPX(archive):
		return hangul.ReadHWPX(archive)
	case archive.Has("mimetype"):
		return form.Document{}, errors.New("it is an OpenDocument or EPUB file; save it as DOCX, PPTX, XLSX or PDF")
	}
	return form.Document{}, errors.New("it is an archive, not a document; unpack it first")
}

func readCompound(data []byte) (form.Document, error) {
	file, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return form.Document{}, zipped.ErrDamaged
	}
	streams := hangul.Streams{}
	for _, f := range file.File {
		streams[path.Join(path.Join(f.Path...), f.Name)] = f
	}
	switch {
	case hangul.IsHWP(streams):
		return hangul.ReadHWP(streams)
	case streams["EncryptedPackage"] != nil:
		return form.Document{}, errors.New("it has a password or restricted access; save a copy without that")
	}
	return form.Document{}, errors.New("it is in an old Office format (.doc, .ppt or .xls); save it as DOCX, PPTX or XLSX")
}
