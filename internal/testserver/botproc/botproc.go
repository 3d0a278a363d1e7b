// Package botproc builds the bot and runs it as a real process.
package botproc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Build compiles the bot into dir, with the race detector if this program has it.
func Build(dir string) (binary string, err error) {
	binary = filepath.Join(dir, "bot")
	args := []string{"build", "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "github.com/switchboard/switchboard/cmd/bot")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the bot: %w\n%s", err, out)
	}
	return binary, nil
}

// Command returns a command that runs in dir and sees none of the developer's keys.
func Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENAI_") || strings.HasPrefix(v, "SLACK_") || strings.HasPrefix(v, "DISCORD_")
	})
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// A Process is a running bot. It is safe for concurrent use.
type Process struct {
	cmd *exec.Cmd
	// Exited is closed once the process has ended.
	Exited chan struct{}

	mu  sync.Mutex
	log bytes.Buffer
}

// Start starts cmd and collects its output.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, Exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Stop reports how it ended
		close(p.Exited)
	}()
	return p, nil
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

// Log is all that the process has printed.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal does nothing to a process that has ended.
func (p *Process) Signal(sig os.Signal) { _ = p.cmd.Process.Signal(sig) }

// Stop sends a signal, waits for the end and returns the exit code.
func (p *Process) Stop(sig os.Signal) int {
	p.Signal(sig)
	<-p.Exited
	return p.cmd.ProcessState.ExitCode()
}
