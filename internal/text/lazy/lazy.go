// Package lazy compiles regular expressions when they are first used, so that
// the program's start does not pay for them. A bad expression panics then.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled expression. It is safe for concurrent use.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// AnyCase is [Regexp] for an expression that ignores case.
func AnyCase(expr string) func() *regexp.Regexp { return Regexp("(?i)" + expr) }
