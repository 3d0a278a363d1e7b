package summary

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/text/lazy"
)

// An order is what a person asked for.
type order struct {
	Source string `json:"source,omitempty"`
	Method string `json:"method,omitempty"`
	Dense  bool   `json:"dense,omitempty"`
	// Wish is the person's own words, which set the language and the focus.
	Wish string `json:"wish,omitempty"`
	// pasted, if set, is the text to summarise.
	pasted string
}

// longestWish is the length, in characters, beyond which the words after the
// command are themselves the text to summarise.
const longestWish = 300

var (
	linkPattern = lazy.Regexp("(?i)(?:https?://|\\bwww\\.)[^\\s<>\"`|\\]。、，「」（）]+")
	namePattern = lazy.Regexp(`^\S+\.[A-Za-z]{2,8}(/\S*)?$`)
)

// parse reads a command's arguments.
func parse(text string, uploads []agents.Upload) *order {
	o := &order{}
	rest := text
	if link := linkPattern().FindString(rest); link != "" {
		o.Source, rest = readings(link)[0], strings.Replace(rest, link, " ", 1)
	} else {
		o.Source, rest = cutFileName(rest, uploads)
	}
	var wish []string
	var place, unknown string
	for word := range strings.FieldsSeq(rest) {
		switch key := strings.ToLower(strings.Trim(word, ",.;")); {
		case key == "this":
		case key == "dense":
			o.Dense = true
		case o.Method == "" && slices.Contains(methodNames(), key):
			o.Method = key
		case place == "" && (key == "thread" || key == "day" || key == "week"):
			place = key
		default:
			if wish = append(wish, word); unknown == "" && namePattern().MatchString(word) {
				unknown = word
			}
		}
	}
	o.Source, o.Wish = cmp.Or(o.Source, place, unknown), strings.Join(wish, " ")
	if utf8.RuneCountInString(o.Wish) > longestWish {
		return &order{pasted: text}
	}
	return o
}

// cutFileName takes the longest name of an upload out of text. It may hold spaces.
func cutFileName(text string, uploads []agents.Upload) (name, rest string) {
	rest = text
	for _, u := range uploads {
		pattern, err := regexp.Compile("(?i)(?:^|[\\s\"'`])" + regexp.QuoteMeta(u.Name) + `(?:\W|$)`)
		if err != nil || len(u.Name) <= len(name) {
			continue
		}
		if at := pattern.FindStringIndex(text); at != nil {
			name, rest = u.Name, text[:at[0]]+" "+text[at[1]:]
		}
	}
	return name, rest
}

// readings lists what a link found in prose may be, the likeliest first, since
// it runs into the punctuation or the Korean particle after it.
func readings(link string) []string {
	if !strings.Contains(link, "://") {
		link = "https://" + link
	}
	bare := strings.TrimRight(link, ".,;:!?'*")
	for strings.HasSuffix(bare, ")") && strings.Count(bare, ")") > strings.Count(bare, "(") {
		bare = strings.TrimRight(bare[:len(bare)-1], ".,;:!?'*")
	}
	ascii := strings.TrimRightFunc(bare, func(r rune) bool { return r > unicode.MaxASCII })
	if slices.Contains([]string{"을", "를", "은", "는", "의", "도"}, bare[len(ascii):]) && !strings.HasSuffix(ascii, "/") {
		return []string{ascii, bare, link}
	}
	return []string{bare, link, ascii}
}

// written finds the link among those that people wrote in the conversation. It
// returns their spelling, so that nothing of a model's is sent.
func written(scope agents.Scope, q agents.Question, link string) (string, bool) {
	key := func(link string) string {
		return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(link, "https://"), "http://"), "/")
	}
	texts := []string{cmp.Or(q.Original, q.Text)}
	for _, turn := range scope.History {
		texts = append(texts, turn.Question)
	}
	for _, found := range linkPattern().FindAllString(strings.Join(texts, "\n"), -1) {
		for _, reading := range readings(found) {
			if key(reading) == key(link) {
				return reading, true
			}
		}
	}
	return "", false
}
