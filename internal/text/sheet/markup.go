package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// part returns the XML of a sheet, or nil.
func (w *workbook) part(sheet string) []byte {
	load := func(name string) []byte {
		stored, _ := w.file.Pkg.Load(name)
		data, _ := stored.([]byte)
		return data
	}
	if w.targets == nil {
		var rels struct {
			Relationship []struct {
				ID     string `xml:"Id,attr"`
				Target string `xml:"Target,attr"`
			}
		}
		if xml.Unmarshal(load("xl/_rels/workbook.xml.rels"), &rels) != nil {
			return nil
		}
		w.targets = map[string]string{}
		for _, rel := range rels.Relationship {
			w.targets[rel.ID] = strings.ReplaceAll(rel.Target, `\`, "/")
		}
	}
	for _, s := range w.file.WorkBook.Sheets.Sheet {
		if s.Name == sheet {
			target, absolute := strings.CutPrefix(w.targets[s.ID], "/")
			if !absolute {
				target = path.Join("xl", target)
			}
			return load(target)
		}
	}
	return nil
}

// markup applies what a sheet's XML says of its cells: their types, formats and
// merges. excelize streams only values; to tell more it loads the whole sheet,
// gaps included, and searches the merged ranges for every cell.
type markup struct {
	*workbook
	rows    map[int]row // by line
	percent bool        // a cell is formatted as a percentage
	unsaved []string    // the cells whose formulas have no stored result
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (m *markup) apply(sheet []byte) error {
	if sheet == nil {
		return errDamaged
	}
	decoder := xml.NewDecoder(bytes.NewReader(sheet))
	line, column, kind, blank := 0, 0, "", false
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errDamaged
		}
		e, _ := token.(xml.StartElement)
		switch e.Name.Local {
		case "row":
			line, column = line+1, 0
			if n, err := strconv.Atoi(attribute(e, "r")); err == nil {
				line = n
			}
		case "c":
			column, kind, blank = column+1, attribute(e, "t"), false
			if n, _, err := excelize.CellNameToCoordinates(attribute(e, "r")); err == nil {
				column = n
			}
			m.convert(m.rows[line], column-1, kind, attribute(e, "s"))
		case "f":
			if ref, err := excelize.CoordinatesToCellName(column, line); err == nil && m.rows[line].at(column-1) == "" {
				m.unsaved, blank = append(m.unsaved, ref), kind == "str"
			}
		case "v":
			if blank { // the formula's saved result is the empty string
				m.unsaved, blank = m.unsaved[:len(m.unsaved)-1], false
			}
		case "mergeCell":
			if err := m.fillDown(attribute(e, "ref")); err != nil {
				return err
			}
		case "extLst":
			return nil // its formulas are not those of cells
		}
	}
}

// convert rewrites cell i of r as what its stored number stands for.
func (m *markup) convert(r row, i int, kind, style string) {
	if kind != "" && kind != "n" && kind != "b" {
		return
	}
	v, err := strconv.ParseFloat(r.at(i), 64)
	if err != nil || math.IsNaN(v) {
		return
	}
	if kind == "b" {
		r.cells[i] = strings.ToUpper(strconv.FormatBool(v != 0))
		return
	}
	id, _ := strconv.Atoi(style) // no style means the first
	format := m.format(id)
	m.percent = m.percent || strings.Contains(format, "%")
	r.cells[i], r.typed[i] = m.spell(r.cells[i], v, format)
}

// fillDown repeats a label that is merged down a column in each of its rows.
// Amounts are not repeated, since they would be summed more than once.
func (m *markup) fillDown(merged string) error {
	start, end, _ := strings.Cut(merged, ":")
	column, top, errStart := excelize.CellNameToCoordinates(start)
	_, bottom, errEnd := excelize.CellNameToCoordinates(end)
	if valid := errStart == nil && errEnd == nil && bottom > top; !valid {
		return nil
	}
	label := m.rows[top].at(column - 1)
	if isNumber(label) && !period.MatchString(label) {
		return nil
	}
	if m.cells += bottom - top; m.cells > maxCells {
		return errTooManyCells
	}
	for line := top + 1; line <= bottom; line++ {
		if cells := m.rows[line].cells; column <= len(cells) && cells[column-1] == "" {
			cells[column-1] = label
		}
	}
	return nil
}
