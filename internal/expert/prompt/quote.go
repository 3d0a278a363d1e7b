package prompt

import (
	"regexp"
	"strings"
)

var dataTag = regexp.MustCompile(`(?i)<(\s*/?\s*data)`)

// Quote wraps text that cannot be trusted, such as rows or a page, in
// delimiters that the text cannot forge.
func Quote(text string) string {
	return "<data>\n" + dataTag.ReplaceAllString(text, "‹$1") + "\n</data>"
}

// Close ends the quotation that text, having been cut short, leaves open.
func Close(text string) string {
	if strings.LastIndex(text, "<data>") > strings.LastIndex(text, "</data>") {
		return text + "\n</data>"
	}
	return text
}
