// Package tomlfile says what is wrong in a TOML file, in words for the person who typed it.
package tomlfile

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

var wrongType = lazy.Regexp(`cannot decode TOML (.+?) into .*?(\S+)$`)

// wanted describes the values of each Go type that a key may have.
var wanted = map[string]string{
	"string": `text in quotes`, "int": "a whole number without quotes", "float64": "a number without quotes",
	"bool": "true or false without quotes", "[]string": `a list of text, such as ["a", "b"]`,
	"config.Duration":   `a duration such as "90s"`,
	"map[string]string": `names and texts, such as { "A" = "b" }`,
}

// Explain returns the line of text that an error is on, its number, and the fix. The fix
// never quotes a value, which may be secret. Guide names the file that shows the sections.
func Explain(text string, wrong *toml.DecodeError, guide string) (number int, line, fix string) {
	number, column := wrong.Position()
	lines := strings.Split(text, "\n")
	line = lines[max(1, min(number, len(lines)))-1]
	at, _ := utf8.DecodeRuneInString(line[max(0, min(column-1, len(line))):])
	fix = strings.TrimPrefix(wrong.Error(), "toml: ")
	switch m := wrongType().FindStringSubmatch(fix); {
	case !utf8.ValidString(line):
		fix = "this line is not UTF-8; save the file as UTF-8"
	case strings.ContainsAny(line, "“”‘’"):
		fix = `use straight quotes ("), not curly ones`
	case m != nil:
		fix = "want " + cmp.Or(wanted[m[2]], "a section as in "+guide) + ", not this " + m[1]
	case strings.Contains(line, "\u00a0"):
		fix = "this line has a no-break space, as text copied from a web page does; type its spaces again"
	case strings.Contains(fix, "escape"):
		fix = `a backslash in "…" starts an escape; write a Windows path in single quotes or with /`
	case strings.Contains(fix, "cannot store an array table"):
		fix = "want single brackets, as in " + guide
	case strings.Contains(fix, "cannot store a table"):
		fix = "want double brackets or a key = value, as in " + guide
	case at >= utf8.RuneSelf && unicode.IsLetter(at):
		fix = `put a name or a text in quotes if it has letters other than A to Z, as in "매출"`
	}
	return number, strings.TrimSpace(strings.ToValidUTF8(line, "\ufffd")), fix
}
