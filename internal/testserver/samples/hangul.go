package samples

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf16"
)

// HWPX writes a file with one section, and the formats that it refers to.
func HWPX(section, header string) string {
	return Zip(Parts{"mimetype": "application/hwp+zip",
		"Contents/section0.xml": Root("sec", section), "Contents/header.xml": Root("head", header)})
}

// Fields writes numbers of fixed sizes, and slices of them, as HWP does.
func Fields(values ...any) string {
	var b []byte
	for _, v := range values {
		b, _ = binary.Append(b, binary.LittleEndian, v) // a test that passes another type gets a damaged file
	}
	return string(b)
}

func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

// Record is one in an HWP file.
func Record(tag, level int, data string) string {
	if len(data) >= 0xFFF {
		return Fields(uint32(tag|level<<10|0xFFF<<20), uint32(len(data))) + data
	}
	return Fields(uint32(tag|level<<10|len(data)<<20)) + data
}

// HWPParagraph is the records of one.
func HWPParagraph(level int, text string) string {
	return Record(66, level, strings.Repeat("\x00", 22)) + Record(67, level+1, Fields(units(text+"\r")))
}

// Anchor stands in a paragraph's text for the control record with this code that follows it.
func Anchor(code rune) string { return string(code) + "ABCDEF" + string(code) }

// HWPTable is a paragraph that holds one. Each row is cells parted by "|", and "^" lengthens the cell above.
func HWPTable(rows ...string) string {
	records := HWPParagraph(0, Anchor(11)) + Record(71, 1, " lbt") + Record(77, 2, "")
	for y, row := range rows {
		for x, cell := range strings.Split(row, "|") {
			down := 1
			for y+down < len(rows) && strings.Split(rows[y+down], "|")[x] == "^" {
				down++
			}
			if cell != "^" {
				records += Record(72, 2, Fields(uint64(1), uint16(x), uint16(y), uint16(1), uint16(down))) + HWPParagraph(2, cell)
			}
		}
	}
	return records
}

// HWP writes a file with one section. The lowest of its header's flags has it compressed.
func HWP(flags uint32, docInfo, section string) string {
	pack := func(records string) string {
		if flags&1 == 0 {
			return records
		}
		var b bytes.Buffer
		w, _ := flate.NewWriter(&b, flate.BestSpeed) // the level is valid, and writing to memory cannot fail
		_, _ = w.Write([]byte(records))
		_ = w.Close()
		return b.String()
	}
	header := padded("HWP Document File", 32) + Fields(uint32(0x05000300), flags)
	return Compound(Parts{"FileHeader": padded(header, 256), "DocInfo": pack(docInfo), "BodyText/Section0": pack(section)})
}

func padded(data string, multiple int) string {
	return data + strings.Repeat("\x00", (multiple-len(data)%multiple)%multiple)
}

// The marks of a compound file.
const (
	sectorSize, miniSize, miniLimit = 512, 64, 4096
	tableSector, chainEnd, unused   = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
)

// A disk is sectors, and the table that says which follows each.
type disk struct {
	size int
	data string
	next []uint32
}

func (d *disk) write(data string) (start uint32) {
	if data == "" {
		return chainEnd
	}
	start, data = uint32(len(d.next)), padded(data, d.size)
	for range len(data)/d.size - 1 {
		d.next = append(d.next, uint32(len(d.next)+1))
	}
	d.data, d.next = d.data+data, append(d.next, chainEnd)
	return start
}

func (d *disk) table() string {
	return Fields(d.next) + strings.Repeat("\xff", (sectorSize-len(d.next)*4%sectorSize)%sectorSize)
}

// Compound writes the container of HWP and of old or encrypted Office files, for up to 60 kB of streams in at most one level of folders.
func Compound(streams Parts) string {
	const folder, stream, root = 1, 2, 5
	type entry struct {
		name                      string
		kind                      uint8
		right, child, start, size uint32
	}
	large, mini := disk{size: sectorSize, next: []uint32{tableSector}}, disk{size: miniSize}
	entries, folders := []entry{{name: "Root Entry", kind: root, right: unused, child: unused}}, map[string]int{".": 0}
	add := func(parent int, e entry) {
		e.right, e.child, entries[parent].child = entries[parent].child, unused, uint32(len(entries))
		entries = append(entries, e)
	}
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		if _, ok := folders[path.Dir(name)]; !ok {
			folders[path.Dir(name)] = len(entries)
			add(0, entry{name: path.Dir(name), kind: folder})
		}
		on := &mini
		if len(streams[name]) >= miniLimit {
			on = &large
		}
		add(folders[path.Dir(name)], entry{name: path.Base(name), kind: stream, start: on.write(streams[name]), size: uint32(len(streams[name]))})
	}
	entries[0].start, entries[0].size = large.write(mini.data), uint32(len(mini.data))
	miniTable := large.write(mini.table())
	var list string
	for _, e := range entries {
		list += padded(Fields(units(e.name)), 64) +
			Fields(uint16(2*len(units(e.name))+2), e.kind, uint8(1), uint32(unused), e.right, e.child, [36]byte{}, e.start, uint64(e.size))
	}
	header := "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + Fields([16]byte{}, []uint16{0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0},
		[]uint32{0, 1, large.write(list), 0, miniLimit, miniTable, uint32(len(mini.table()) / sectorSize), chainEnd, 0, 0})
	return header + strings.Repeat("\xff", sectorSize-len(header)) + large.table() + large.data
}
