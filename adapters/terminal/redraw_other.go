//go:build !unix

package terminal

// redrawPrompt leaves the line being typed to be repainted at its next edit.
func redrawPrompt() {}
