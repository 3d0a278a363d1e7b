package notice

import (
	"fmt"
	"regexp"
	"strings"
)

// Why a file cannot be read arrives as English text, since readers work in
// another process and their errors are for the operator too. A language's
// [causes] section translates those errors clause by clause.
const causesSection = "causes"

// endsInCause reports whether an entry's last argument is such an error.
func endsInCause(id ID) bool {
	return id == UploadUnread || id == SheetUnreadable || id == SharedFileUnread || id == FileNotSummarised || id == NotSummarised
}

// cause translates each clause that the language has, and leaves the others.
func (t *texts) cause(english string) string {
	if len(t.causes) == 0 {
		return english
	}
	blanks := strings.NewReplacer("%d", `(\d+)`, "%s", "(.+?)")
	for clause, translation := range t.causes {
		pattern := regexp.MustCompile(`(^|[;:] )` + blanks.Replace(regexp.QuoteMeta(clause)) + `(;|:|$)`)
		found := pattern.FindStringSubmatch(english)
		if found == nil {
			continue
		}
		var args []any
		for _, arg := range found[2 : len(found)-1] {
			args = append(args, arg)
		}
		english = strings.Replace(english, found[0], found[1]+fmt.Sprintf(translation, args...)+found[len(found)-1], 1)
	}
	return english
}
