package office

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// A field is text that Word works out from a command, such as a link or a page number.
type field struct{ command string }

func (f field) link() string {
	words := strings.Fields(f.command)
	if len(words) < 2 || words[0] != "HYPERLINK" || strings.HasPrefix(words[1], `\`) {
		return ""
	}
	if quoted := strings.Split(f.command, `"`); len(quoted) > 2 {
		return quoted[1]
	}
	return words[1]
}

// inline adds what is within an element of a paragraph.
func (w *word) inline(line *form.Line, parent *zipped.Node, style form.Style) {
	for _, n := range parent.Children() {
		inner := style
		switch {
		case unseen(n), strings.HasSuffix(n.Name, "Pr") && n.Name != "docPr", n.Name == "rt":
			continue
		case n.Name == "r":
			inner = restyle(w.styles.look(style, n.Child("rPr", "rStyle").Attr("val")), n.Child("rPr"))
		case n.Name == "hyperlink":
			inner.Link = w.byID[n.Ref("id")]
		case n.Name == "fldSimple":
			inner.Link = field{n.Attr("instr")}.link()
		case n.Name == "fldChar", n.Name == "instrText":
			w.followField(line, n)
			continue
		case style.Gone && parent.Name == "r", w.content(line, n, style):
			continue
		}
		w.inline(line, n, inner)
	}
}

func (w *word) followField(line *form.Line, n *zipped.Node) {
	switch last := len(w.fields) - 1; {
	case n.Attr("fldCharType") == "begin":
		w.fields = append(w.fields, field{})
		if box := n.Child("ffData", "checkBox"); box != nil {
			line.Add(form.Checkbox(isOn(cmp.Or(box.Child("checked"), box.Child("default")))), form.Style{})
		}
		list, i := n.Child("ffData", "ddList"), 0
		for entry := range list.All("listEntry") {
			if i++; i == list.Child("result").Int("val")+1 {
				line.Add(entry.Attr("val"), form.Style{})
			}
		}
	case last < 0:
	case n.Attr("fldCharType") == "end":
		w.fields = w.fields[:last]
	default:
		w.fields[last].command += n.Text()
	}
}

// content adds an element that shows something, and reports whether n is one.
func (w *word) content(line *form.Line, n *zipped.Node, style form.Style) bool {
	if last := len(w.fields) - 1; last >= 0 {
		style.Link = cmp.Or(style.Link, w.fields[last].link())
	}
	switch n.Name {
	case "t":
		line.Add(n.Text(), style)
	case "tab", "ptab":
		line.Add("\t", style)
	case "br", "cr":
		line.Add("\n", style)
	case "noBreakHyphen":
		line.Add("-", style)
	case "sym":
		line.Add(symbol(n.Attr("font"), n.Attr("char")), style)
	case "footnoteReference", "endnoteReference", "commentReference":
		w.refer(line, strings.TrimSuffix(n.Name, "Reference"), n.Attr("id"))
	case "txbxContent":
		line.After = append(line.After, w.blocks(n)...)
	case "docPr":
		line.Picture(n.Attr("descr"))
	case "inline", "anchor":
		size, file := n.Child("extent"), w.byID[n.First("blip").Ref("embed")]
		if w.large != nil && file != "" && isLarge(size, 1) && !isTrue(n.Attr("behindDoc")) {
			line.After = append(line.After, w.large.Add(len(w.large)+1, w.loader(file))...)
		}
		return false
	case "blip", "imagedata":
		w.pictures++
	case "chart", "relIds":
		line.After = append(line.After, w.graphic(n)...)
	case "oMath":
		line.Add(formula(n), style)
	default:
		return false
	}
	return true
}

func (w *word) refer(line *form.Line, kind, id string) {
	n, ok := w.notes[kind+id]
	if !ok {
		return
	}
	body := w.elsewhere(n.part, n.Node)
	if kind == "comment" {
		body = form.Labelled(strings.TrimSuffix("Comment by "+n.Attr("author"), " by "), body)
	}
	w.noted++
	line.Note(w.noted, body)
}

// symbol translates the signs of Word's picture fonts that carry a fact.
func symbol(font, code string) string {
	n, _ := strconv.ParseUint(code, 16, 16) // a bad one is a control character, which is dropped
	signs := map[string]map[uint64]string{
		"Wingdings":   {0xFC: "✓", 0xFB: "✗", 0xFE: "☑", 0xFD: "☒", 0x78: "☒", 0xA8: "☐", 0x6F: "☐", 0xE0: "→", 0xE8: "→"},
		"Wingdings 2": {0x50: "✓", 0x4F: "✗", 0x52: "☑", 0x54: "☒", 0xA3: "☐"},
		"Symbol":      {0xA3: "≤", 0xB3: "≥", 0xB1: "±", 0xB4: "×", 0xB0: "°", 0x6D: "µ", 0x2D: "-", 0xB9: "≠", 0xAE: "→"},
	}
	if known, ok := signs[font]; ok || n>>8 == 0xF0 {
		return cmp.Or(known[n&0xFF], " ")
	}
	return string(rune(n))
}

// formula writes an equation on one line, so that its figures do not run together.
func formula(n *zipped.Node) string {
	var text strings.Builder
	for _, c := range n.Children() {
		if c.Name == "t" {
			text.WriteString(c.Text())
			continue
		}
		inner := formula(c)
		if inner == "" || unseen(c) {
			continue
		}
		switch c.Name {
		case "num", "d":
			inner = "(" + inner + ")"
		case "den":
			inner = "/(" + inner + ")"
		case "sup":
			inner = "^(" + inner + ")"
		case "sub":
			inner = "_(" + inner + ")"
		case "rad":
			inner = "√(" + inner + ")"
		case "nary":
			inner = cmp.Or(c.Child("naryPr", "chr").Attr("val"), "∫") + inner
		case "e", "deg":
			if n.Name != "sSup" && n.Name != "sSub" && n.Name != "sSubSup" && text.Len() > 0 {
				inner = " " + inner
			}
		}
		text.WriteString(inner)
	}
	return text.String()
}
