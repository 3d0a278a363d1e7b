// Package panics keeps a panic to the question that caused it.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Catch calls fn, and returns a panic in it as an error with the stack.
func Catch(fn func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return fn()
}
