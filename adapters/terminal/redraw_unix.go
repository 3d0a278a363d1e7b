//go:build unix

package terminal

import "syscall"

// redrawPrompt has liner repaint the line being typed, which only a resize makes it do.
func redrawPrompt() { _ = syscall.Kill(syscall.Getpid(), syscall.SIGWINCH) }
