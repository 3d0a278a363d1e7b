package slack

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// markup is a mention or a link as Slack writes it: <target> or <target|label>.
	markup = regexp.MustCompile(`<((?:[@#!]|[a-zA-Z][a-zA-Z0-9+.-]*:)[^<>|]+)(?:\|([^<>]*))?>`)
	// ping is the start of anything that notifies. It spares <!DOCTYPE and SQL's <@.
	ping = regexp.MustCompile(`<(@\w|!(?i:here|channel|everyone|group|subteam))`)
	// link is anything that Slack might fetch. A bare domain counts.
	link = regexp.MustCompile(`://|www\.|\]\(|[\pL\pN]\.[a-zA-Z]{2}`)

	unescaper = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	// escaper leaves alone what silence has escaped.
	escaper = strings.NewReplacer("&lt;", "&lt;", "<", "&lt;", ">", "&gt;", "&", "&amp;")
)

// plainText returns Slack's markup as it reads, without mentions of the user self.
func plainText(text, self string) string {
	text = markup.ReplaceAllStringFunc(text, func(token string) string {
		target, label, _ := strings.Cut(token[1:len(token)-1], "|")
		if strings.ContainsAny(target[:1], "@#!") {
			return mentionText(target, label, self)
		}
		return linkText(target, label)
	})
	return strings.TrimSpace(unescaper.Replace(text))
}

func mentionText(target, label, self string) string {
	switch {
	case target == "@"+self:
		return ""
	case target[0] == '!':
		return cmp.Or(label, "@"+strings.TrimPrefix(target[1:], "subteam^"))
	}
	return target[:1] + cmp.Or(label, target[1:])
}

func linkText(target, label string) string {
	switch {
	case label == "" || label == target || "https://"+label == target:
		return target
	case target == "", "http://"+label == target || "mailto:"+label == target || "tel:"+label == target:
		return label // Slack made the link, from text such as orders.id
	}
	return label + " (" + target + ")"
}

// silence returns Markdown in which nothing pings. It changes nothing the second time.
func silence(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return ping.ReplaceAllString(text, "&lt;$1")
}
