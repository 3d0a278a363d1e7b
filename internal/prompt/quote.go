package prompt

import "regexp"

var dataTag = regexp.MustCompile(`(?i)<(\s*/?\s*data)`)

// Quote wraps text that cannot be trusted, such as rows or a page, in
// delimiters that the text cannot forge.
func Quote(text string) string {
	return "<data>\n" + dataTag.ReplaceAllString(text, "‹$1") + "\n</data>"
}
