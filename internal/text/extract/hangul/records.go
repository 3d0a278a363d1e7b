package hangul

import (
	"encoding/binary"
	"iter"
	"unicode/utf16"
)

// The tags of the records that are read.
const (
	tagFile      = 18
	tagLook      = 21
	tagList      = 23
	tagShape     = 25
	tagParagraph = 66
	tagText      = 67
	tagLooks     = 68
	tagRanges    = 70
	tagControl   = 71
	tagSubList   = 72
	tagDrawing   = 76
	tagTable     = 77
	tagPicture   = 85
	tagEquation  = 88
)

// A record of an HWP file owns those that follow it at a deeper level.
type record struct {
	tag, level int
	data       fields
	owned      []*record
}

// records yields each outermost record of a stream, and nil if the stream breaks off.
func records(stream fields) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		var open []*record
		for len(stream) > 0 {
			head, start := stream.long(0), 4
			size := head >> 20
			if size == 0xFFF {
				size, start = stream.long(4), 8
			}
			if size < 0 || size > len(stream)-start {
				yield(nil)
				return
			}
			r := &record{tag: head & 0x3FF, level: head >> 10 & 0x3FF, data: stream[start : start+size]}
			stream = stream[start+size:]
			if len(open) > 0 && r.level <= open[0].level && !yield(open[0]) {
				return
			}
			for len(open) > 0 && r.level <= open[len(open)-1].level {
				open = open[:len(open)-1]
			}
			if last := len(open) - 1; last >= 0 {
				open[last].owned = append(open[last].owned, r)
			}
			open = append(open, r)
		}
		if len(open) > 0 {
			yield(open[0])
		}
	}
}

// find returns the data of the first owned record with a tag.
func (r *record) find(tag int) fields {
	for _, o := range r.owned {
		if o.tag == tag {
			return o.data
		}
	}
	return nil
}

// fields are little-endian. Those past the end are zero, as older versions write shorter records.
type fields []byte

func (f fields) short(at int) int {
	if at+2 > len(f) {
		return 0
	}
	return int(binary.LittleEndian.Uint16(f[at:]))
}

func (f fields) long(at int) int { return f.short(at) | f.short(at+2)<<16 }

// text reads a string that follows its length, and says where it ends.
func (f fields) text(at int) (text string, end int) {
	units := make([]uint16, min(f.short(at), len(f)/2))
	for i := range units {
		units[i] = uint16(f.short(at + 2 + 2*i))
	}
	return string(utf16.Decode(units)), at + 2 + 2*len(units)
}

// name reads the four letters that say what a control is.
func (f fields) name() string { return string(binary.BigEndian.AppendUint32(nil, uint32(f.long(0)))) }
