package cite

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gtext "github.com/yuin/goldmark/text"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A reference is a run of citations, or else a link.
type reference struct {
	text       string // as it was written
	numbers    []int
	label, url string
}

const (
	addressPattern = `(?i:https?://|\bwww\.)(?:[^\s\x00<>()\[\]|"。、，）]|\([^\s\x00()]*\))*(?:[^\s\x00<>()\[\]|"。、，）.,;:!?'*_]|\([^\s\x00()]*\))`
	linkPattern    = `!?\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\( *<?((?:[^\s()<>]|\([^\s()]*\))+)>?(?: +"[^"\n]*")? *\)`
	citePattern    = `(?:[\[【]\^?\d{1,2}(?: *[,;–-] *\d{1,2})*[\]】])+`
)

var (
	address    = lazy.Regexp(addressPattern)
	references = lazy.Regexp(linkPattern + `|<(` + addressPattern + `)>|(` + addressPattern + `)|` + citePattern)
	numberSpan = lazy.Regexp(`(\d+)(?: *[–-] *(\d+))?`)
	// citedAside matches what only looks like a link, as "[2](2024)" does: its target is no address.
	citedAside = lazy.Regexp(`^!?` + citePattern + `\((?:[\pL\d,–-]|\.\d)+\.?\)$`)
	// variable matches the end of a text that names one. Models also write
	// "reopened[1]", so an ordinary word does not count.
	variable = lazy.Regexp(`(?:(?:^|[^\w'’.])[a-z]|[a-zA-Z]_\w+|\b(?:arr|array|args|argv|nums|vec|xs))$`)
)

// rewrite replaces each reference outside code with what replace makes of it.
func rewrite(text string, replace func(reference) string) string {
	var out []byte
	done := 0
	for _, m := range references().FindAllStringSubmatchIndex(hideCode(text), -1) {
		group := func(i int) string { return text[max(m[2*i], 0):max(m[2*i+1], 0)] }
		ref := reference{text: group(0), label: group(1), url: group(2) + group(3) + group(4)}
		aside := citedAside().MatchString(ref.text)
		if aside {
			m[0], m[1] = m[2]-len("["), m[3]+len("]")
			ref = reference{text: group(0)}
		}
		if ref.url == "" {
			ref.numbers = numbers(ref.text)
			if slices.Contains(ref.numbers, 0) || variable().MatchString(text[max(0, m[0]-40):m[0]]) ||
				strings.HasPrefix(text[m[1]:], " =") {
				continue
			}
		}
		before, with := text[done:m[0]], replace(ref)
		if with == "" {
			before = strings.TrimRight(before, " ")
		}
		if aside {
			with += " " // or Markdown would make a link of it
		}
		out, done = append(append(out, before...), with...), m[1]
	}
	return string(out) + text[done:]
}

// numbers lists what a run of citations names, with ranges spelt out.
func numbers(citations string) (all []int) {
	for _, m := range numberSpan().FindAllStringSubmatch(citations, -1) {
		first, _ := strconv.Atoi(m[1])
		last, _ := strconv.Atoi(m[2])
		for n := first; n <= max(first, last); n++ {
			all = append(all, n)
		}
	}
	return all
}

// hideCode overwrites code with NUL bytes, so that offsets stay as they are.
func hideCode(text string) string {
	source := []byte(text)
	_ = ast.Walk(goldmark.DefaultParser().Parse(gtext.NewReader(source)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && n.Parent().Kind() == ast.KindCodeSpan {
			clear(source[t.Segment.Start:t.Segment.Stop])
		}
		if n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindCodeBlock {
			for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
				clear(source[line.Start:line.Stop])
			}
		}
		return ast.WalkContinue, nil
	})
	return string(source)
}

// page reduces an address to what tells one page from another.
func page(address string) string {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.") + strings.TrimSuffix(u.Path, "/") + "?" + u.RawQuery
}
