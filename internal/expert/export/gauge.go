package export

import (
	"bytes"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	compression = 2 // the level: quick, since all is compressed twice

	// What a file takes beside its rows, compressed, and with room to spare.
	fixedBytes  = 12 << 10
	columnBytes = 12
	styleBytes  = 40
)

// A gauge foretells a workbook's size. excelize compresses nothing until the end,
// so the gauge compresses the same XML as the rows come, and keeps only the count.
type gauge struct {
	limit, rawLimit int64
	reserved        int64
	raw, pending    int64 // bytes of XML: in all, and since the last flush
	packer          *flate.Writer
	packed          counter
	row             bytes.Buffer
	letters         []string // of the columns
}

func newGauge(limit, rawLimit int64, columns int, about About) *gauge {
	g := &gauge{limit: limit, rawLimit: rawLimit, packed: counter{to: io.Discard}, letters: make([]string, columns)}
	for i := range g.letters {
		g.letters[i], _ = excelize.ColumnNumberToName(i + 1)
	}
	if limit > 0 {
		g.reserve(fixedBytes + int64(columns)*columnBytes + limit/100)
		g.packer, _ = flate.NewWriter(&g.packed, compression)
		_ = xml.EscapeText(g.packer, []byte(about.Question+about.Database+about.SQL))
		_ = g.packer.Flush()
	}
	return g
}

func (g *gauge) reserve(n int64) { g.reserved += n }

// admit counts a row in, if the file has room for it.
func (g *gauge) admit(number int, cells []any) bool {
	g.render(number, cells)
	size := int64(g.row.Len())
	if g.raw += size; g.raw > g.rawLimit {
		return false
	}
	if g.packer == nil {
		return true
	}
	_, _ = g.row.WriteTo(g.packer)
	// What the packer holds back is counted uncompressed, until that would fill the file.
	if g.pending += size; g.reserved+g.packed.size+g.pending > g.limit {
		_ = g.packer.Flush()
		g.pending = 0
	}
	return g.reserved+g.packed.size <= g.limit
}

func (g *gauge) render(number int, cells []any) {
	b, line := &g.row, strconv.Itoa(number)
	b.Reset()
	b.WriteString(`<row r="` + line + `">`)
	for i, value := range cells {
		c, ok := value.(excelize.Cell)
		if !ok {
			continue
		}
		b.WriteString(`<c r="` + g.letters[i] + line + `"`)
		if c.StyleID != 0 {
			b.WriteString(` s="` + strconv.Itoa(c.StyleID) + `"`)
		}
		switch v := c.Value.(type) {
		case bool:
			b.WriteString(` t="b"><v>` + strconv.FormatBool(v)[:1] + `</v></c>`)
		case float64:
			b.WriteString(`><v>` + strconv.FormatFloat(v, 'f', -1, 64) + `</v></c>`)
		case string:
			b.WriteString(` t="inlineStr"><is><t`)
			if strings.TrimSpace(v) != v {
				b.WriteString(` xml:space="preserve"`)
			}
			b.WriteByte('>')
			_ = xml.EscapeText(b, []byte(v))
			b.WriteString(`</t></is></c>`)
		}
	}
	b.WriteString(`</row>`)
}

// A counter counts what is written, and refuses to pass its limit if it has one.
type counter struct {
	to          io.Writer
	size, limit int64
}

func (c *counter) Write(p []byte) (int, error) {
	if c.size += int64(len(p)); c.limit > 0 && c.size > c.limit {
		return 0, fmt.Errorf("export: the file outgrew its limit of %d bytes", c.limit)
	}
	return c.to.Write(p)
}
