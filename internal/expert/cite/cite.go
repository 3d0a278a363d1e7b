// Package cite makes an answer's citations and links agree with what was read.
package cite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// Resolve keeps the citations ([2], [1, 3], [1][3], [1-3]) of sources that
// exist, renumbers them in order of first use, and returns just those sources.
//
// A link or a bare address that leads to a source becomes a citation of it. Any
// other loses its address, unless allowed, which may be nil, accepts it. A
// source list that the model wrote is dropped; what it names counts as cited
// only if nothing else is. Code, and indexing such as a[1], are left alone.
func Resolve(text string, sources []agents.Source, allowed func(url string) bool) (string, []agents.Source) {
	r := resolver{sources: sources, allowed: allowed}
	body, list := cutSourceList(text)
	body = rewrite(body, r.resolve)
	if len(r.used) == 0 {
		rewrite(list, r.resolve)
	}
	var cited []agents.Source
	for _, n := range r.used {
		cited = append(cited, sources[n-1])
	}
	return body, cited
}

// Shift adds by to each citation, for an answer whose sources are appended to by others.
func Shift(text string, by int) string {
	return rewrite(text, func(ref reference) string {
		if ref.numbers == nil {
			return ref.text
		}
		var b strings.Builder
		for _, n := range ref.numbers {
			fmt.Fprintf(&b, "[%d]", n+by)
		}
		return b.String()
	})
}

type resolver struct {
	sources []agents.Source
	allowed func(url string) bool
	used    []int // the sources' old numbers, in order of first use
}

// lostAddress stands where an address was, so that the sentence still reads.
const lostAddress = "…"

func (r *resolver) resolve(ref reference) string {
	if ref.numbers != nil {
		return r.cite(ref.numbers...)
	}
	n := 1 + slices.IndexFunc(r.sources, func(s agents.Source) bool { return s.URL != "" && page(s.URL) == page(ref.url) })
	// A label can itself be an address, which chat platforms would link.
	label := strings.TrimSpace(address().ReplaceAllString(ref.label, ""))
	if _, err := strconv.Atoi(strings.Trim(label, "[]^")); err == nil && len(label) < 4 {
		label = ""
	}
	switch {
	case n > 0:
		return strings.TrimSpace(label + " " + r.cite(n))
	case r.allowed != nil && r.allowed(ref.url):
		return ref.text
	case label == "":
		return lostAddress
	}
	return label
}

func (r *resolver) cite(numbers ...int) string {
	var out string
	for _, n := range numbers {
		if n > len(r.sources) {
			continue
		}
		if url := r.sources[n-1].URL; url != "" { // merged answers may have read the same page
			n = 1 + slices.IndexFunc(r.sources, func(s agents.Source) bool { return s.URL == url })
		}
		if !slices.Contains(r.used, n) {
			r.used = append(r.used, n)
		}
		if mark := fmt.Sprintf("[%d]", slices.Index(r.used, n)+1); !strings.Contains(out, mark) {
			out += mark
		}
	}
	return out
}

var sourceHeading = lazy.Regexp(`(?im)^[#*_ ]*(?:sources?|references?|citations?|quellen?|fuentes?|fontes?|références?|источники|` +
	`출처|참고 ?(?:자료|문헌)?|出典|参考(?:文献|资料|資料)?|来源)[*_ ]*(?:[:：].*|$)`)

// sourceEntry matches a line that begins with a citation, or is a list item or a link.
var sourceEntry = lazy.Regexp(`^\s*(?:$|\[|[-*+•] |\d+[.)] |<?https?://)`)

// cutSourceList separates a source list from the text around it.
func cutSourceList(text string) (body, list string) {
	headings := sourceHeading().FindAllStringIndex(hideCode(text), -1)
	if headings == nil {
		return cutFootnotes(text)
	}
	start, end := headings[len(headings)-1][0], headings[len(headings)-1][1]
	for line := range strings.Lines(text[end:]) {
		if !sourceEntry().MatchString(line) {
			break
		}
		end += len(line)
	}
	// Without a citation or an address it is content: "Sources:" of revenue, say.
	if list = text[start:end]; !references().MatchString(list) {
		return cutFootnotes(text)
	}
	body = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text[:start]), "\n---") + "\n\n" + text[end:])
	if body == "" {
		return text, ""
	}
	return body, list
}

var footnotes = lazy.Regexp(`\n(?:\n+\[\^?\d+\](?::|[^\n]*https?://)[^\n]*)+\s*$`)

// cutFootnotes separates closing lines such as "[1]: address" from the text.
func cutFootnotes(text string) (body, list string) {
	if at := footnotes().FindStringIndex(hideCode(text)); at != nil {
		return strings.TrimSpace(text[:at[0]]), text[at[0]:]
	}
	return text, ""
}
