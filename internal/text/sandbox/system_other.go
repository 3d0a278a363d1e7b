//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package sandbox

import (
	"errors"
	"os"
	"syscall"
	"time"
)

var started = time.Now()

func detached() *syscall.SysProcAttr { return nil }

// processorTime is the time by the clock here.
func processorTime() time.Duration { return time.Since(started) }

func claim(string) (*os.File, error) { return nil, errors.ErrUnsupported }
