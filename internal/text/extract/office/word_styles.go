package office

import (
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/internal/text/extract/form"
	"github.com/switchboard/switchboard/internal/text/extract/zipped"
)

// maxBases is how far a style's ancestry is followed, since it may be a circle.
const maxBases = 12

// styles holds, by id, each style and then those that it is based on.
type styles map[string][]*zipped.Node

func readStyles(root *zipped.Node) styles {
	byID := map[string]*zipped.Node{}
	for s := range root.All("style") {
		byID[s.Attr("styleId")] = s
	}
	delete(byID, "")
	all := styles{}
	for id, s := range byID {
		for ; s != nil && len(all[id]) < maxBases; s = byID[s.Child("basedOn").Attr("val")] {
			all[id] = append(all[id], s)
		}
	}
	return all
}

// name is in English for a built-in style, whereas its id is in the author's language.
func (s styles) name(id string) string {
	if len(s[id]) == 0 {
		return strings.ToLower(id)
	}
	return strings.ToLower(s[id][0].Child("name").Attr("val"))
}

// property finds what a style says of its paragraphs.
func (s styles) property(id string, path ...string) *zipped.Node {
	for _, style := range s[id] {
		if found := style.Child("pPr").Child(path...); found != nil {
			return found
		}
	}
	return nil
}

// rank is that of a heading, from 1, or 0 for other text.
func (s styles) rank(id string, outline *zipped.Node) int {
	const bodyText = 9
	if outline != nil {
		return (max(min(outline.Int("val"), bodyText), 0) + 1) % (bodyText + 1)
	}
	number, isHeading := strings.CutPrefix(s.name(id), "heading")
	if rank, err := strconv.Atoi(strings.TrimSpace(number)); isHeading && err == nil {
		return rank
	}
	return 0
}

// look applies a style to text.
func (s styles) look(style form.Style, id string) form.Style {
	for _, base := range slices.Backward(s[id]) {
		style = restyle(style, base.Child("rPr"))
	}
	return style
}

// restyle applies the properties of a run.
func restyle(style form.Style, properties *zipped.Node) form.Style {
	gone, said := false, false
	for _, p := range properties.Children() {
		switch p.Name {
		case "strike", "dstrike", "vanish":
			gone, said = gone || isOn(p), true
		case "vertAlign":
			style.Raised, style.Lowered = p.Attr("val") == "superscript", p.Attr("val") == "subscript"
		}
	}
	if said {
		style.Gone = gone
	}
	return style
}

// isOn reads a switch, which is on by being there unless its value says otherwise.
func isOn(n *zipped.Node) bool { return n != nil && (n.Attr("val") == "" || isTrue(n.Attr("val"))) }

// numbering holds a document's lists, by id.
type numbering map[string]*list

type list struct {
	levels   [form.Depths]form.Level
	counter  *form.Counter     // shared by the lists of one definition, which continue each other
	restarts [form.Depths]bool // at the list's first item of that depth
}

func readNumbering(root *zipped.Node) numbering {
	definitions, ofStyle := map[string]*zipped.Node{}, map[string]*zipped.Node{}
	for d := range root.All("abstractNum") {
		definitions[d.Attr("abstractNumId")], ofStyle[d.Child("styleLink").Attr("val")] = d, d
	}
	lists, counters := numbering{}, map[*zipped.Node]*form.Counter{}
	for n := range root.All("num") {
		definition := definitions[n.Child("abstractNumId").Attr("val")]
		if style := definition.Child("numStyleLink").Attr("val"); style != "" {
			definition = ofStyle[style]
		}
		if counters[definition] == nil {
			counters[definition] = &form.Counter{}
		}
		l := &list{counter: counters[definition]}
		l.define(definition)
		l.define(n)
		for o := range n.All("lvlOverride") {
			if depth, start := o.Int("ilvl"), o.Child("startOverride"); start != nil && depth >= 0 && depth < form.Depths {
				l.levels[depth].Start, l.restarts[depth] = start.Int("val"), true
			}
		}
		lists[n.Attr("numId")] = l
	}
	return lists
}

func (l *list) define(levels *zipped.Node) {
	for n := range levels.All("lvl") {
		format := n.First("numFmt").Attr("val")
		level := form.Level{Pattern: n.Child("lvlText").Attr("val"), Numeral: numeral(format), Start: n.Child("start").Int("val")}
		if format == "bullet" || format == "none" {
			level.Pattern = "-"
		}
		if depth := n.Int("ilvl"); depth >= 0 && depth < form.Depths {
			l.levels[depth] = level
		}
	}
}

func numeral(format string) form.Numeral {
	switch format {
	case "upperRoman", "romanUc":
		return form.UpperRoman
	case "lowerRoman", "romanLc":
		return form.LowerRoman
	case "upperLetter", "alphaUc":
		return form.UpperLatin
	case "lowerLetter", "alphaLc":
		return form.LowerLatin
	case "decimalEnclosedCircle", "circleNumDb":
		return form.Circled
	case "ganada":
		return form.Ganada
	case "chosung":
		return form.Chosung
	case "koreanDigital":
		return form.Sino
	case "chineseCounting", "japaneseCounting", "ideographDigital":
		return form.Han
	}
	return form.Arabic
}

// next returns the marker of another item, or "" if there is no such list.
func (n numbering) next(id string, depth int) string {
	l := n[id]
	if l == nil {
		return ""
	}
	if l.restarts[depth] {
		l.counter.Restart(depth)
		l.restarts[depth] = false
	}
	return l.counter.Next(&l.levels, depth)
}
