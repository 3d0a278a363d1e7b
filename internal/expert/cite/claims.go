package cite

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

// A Claim is one sentence, item or row of an answer.
type Claim struct {
	Start, End int // byte offsets
	// Text is without its citations.
	Text string
	// Sources are the numbers that it cites, in ascending order.
	Sources []int
}

// claimEnd takes in the citations that follow a full stop.
var claimEnd = lazy.Regexp(`(?:[.!?](?: *` + citePattern + `)?(?:\s+|$)|[。！？](?: *` + citePattern + `)?\s*|\n+)`)

// Claims cuts a text into claims, which add up to it.
func Claims(text string) (claims []Claim) {
	start := 0
	for _, end := range append(claimEnd().FindAllStringIndex(hideCode(text), -1), []int{len(text), len(text)}) {
		if end[1] == start {
			continue
		}
		c := Claim{Start: start, End: end[1]}
		c.Text = strings.TrimSpace(rewrite(text[c.Start:c.End], func(ref reference) string {
			c.Sources = append(c.Sources, ref.numbers...)
			return ref.label
		}))
		slices.Sort(c.Sources)
		c.Sources = slices.Compact(c.Sources)
		claims, start = append(claims, c), c.End
	}
	return claims
}

// WithoutAddresses returns text with "…" for each address, which chat platforms would link.
func WithoutAddresses(text string) string { return address().ReplaceAllString(text, lostAddress) }
