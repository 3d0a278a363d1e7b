package sheet

import (
	"encoding/xml"
	"strconv"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// For [Show], a style's format is followed by lookMark and its look: struckOut, or a unit with # for the number.
const (
	lookMark  = "\x1f"
	struckOut = "struck"
)

// formatParts matches the pieces of a number format: a currency, a quotation, an escape, what shows nothing, and any other sign.
var formatParts = lazy.Regexp(`\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|(\p{Sc})|.`)

// looks gathers what a workbook's styles show a person beyond a cell's value. It stays empty unless the part is shown.
type looks struct {
	struck []bool         // by font
	units  map[int]string // by format
}

func (p *part) strikes(e xml.StartElement) bool {
	value := attribute(e, "val")
	return p.shown && e.Name.Local == "strike" && value != "0" && value != "false"
}

func (l *looks) see(p *part, e xml.StartElement, formatID int) {
	switch {
	case !p.shown:
	case e.Name.Local == "font":
		l.struck = append(l.struck, false)
	case p.strikes(e) && len(l.struck) > 0:
		l.struck[len(l.struck)-1] = true
	case e.Name.Local == "numFmt":
		if l.units == nil {
			l.units = map[int]string{}
		}
		l.units[formatID] = unitOf(attribute(e, "formatCode"))
	}
}

// of returns what follows the format of a style.
func (l *looks) of(style xml.StartElement, formatID int) string {
	if font, err := strconv.Atoi(attribute(style, "fontId")); err == nil && font >= 0 && font < len(l.struck) && l.struck[font] {
		return lookMark + struckOut
	}
	if unit := l.units[formatID]; unit != "" {
		return lookMark + unit
	}
	return ""
}

// unitOf turns `"$"#,##0.00` into "$#". It is empty for a format with no unit, or one that shows thousands or millions.
func unitOf(format string) string {
	format, _, _ = strings.Cut(format, ";")
	unit, last := "", ""
	for _, m := range formatParts().FindAllStringSubmatch(format, 40) {
		if strings.Trim(m[0], "0#?,") == "" {
			last = m[0]
			if !strings.Contains(unit, "#") {
				unit += "#"
			}
		}
		unit += m[1] + m[2] + m[3] + m[4]
	}
	if unit = strings.TrimSpace(unit); unit == "#" || last == "" || last == "," || strings.Count(unit, "#") > 1 {
		return ""
	}
	if before, after, _ := strings.Cut(unit, "#"); strings.IndexFunc(after, unicode.IsLetter) == 0 {
		return before + "# " + after // so that a search finds the figure
	}
	return unit
}

func (s *worksheet) lookOf(cell xml.StartElement) string {
	format, _ := s.formats.at(attribute(cell, "s"))
	_, look, _ := strings.Cut(format, lookMark)
	return look
}
