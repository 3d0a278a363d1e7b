package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

const (
	// roleVariable names the reader that a process is to be.
	roleVariable = "SWITCHBOARD_READER"
	// greeting is a child's answer to a line feed. What precedes it was printed
	// by the init functions of the program's other packages.
	greeting = "switchboard reader ready\n"
)

// How a child can end.
const (
	exitCrash  = 2 // the Go runtime's, for a panic or a fatal error
	exitMemory = 71
	exitTime   = 72
)

// A request is followed by Size bytes of content.
type request[A any] struct {
	Args A
	Size int
}

type reply[R any] struct {
	Result      R
	Error       string
	Unavailable bool
}

// A child is the parent's end of a process. Its standard error is discarded,
// since a crash may quote the file.
type child struct {
	cmd       *exec.Cmd
	in        io.Writer
	out       *bufio.Reader
	dismissal *time.Timer // runs while it is idle
}

// start runs this program again in a role, with none of its secrets in the environment.
func start(role string) (*child, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	// The flag shows in ps, and is refused by a program that does not know the role.
	cmd := &exec.Cmd{Path: path, Args: []string{os.Args[0], "--file-reader=" + role}, SysProcAttr: detached()}
	cmd.Env = []string{roleVariable + "=" + role, "GOMAXPROCS=2"}
	for _, name := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &child{cmd: cmd, in: in, out: bufio.NewReader(out)}, nil
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still this program after an upgrade has replaced its file
	}
	return os.Executable()
}

// killWith ends the child when ctx does, which also ends any wait on its pipes.
func (c *child) killWith(ctx context.Context) (spare func() bool) {
	return context.AfterFunc(ctx, func() { _ = c.cmd.Process.Kill() })
}

// greet waits until the child is ready for a request.
func (c *child) greet(ctx context.Context) error {
	defer c.killWith(ctx)()
	if _, err := io.WriteString(c.in, "\n"); err != nil {
		return err
	}
	for {
		line, err := c.out.ReadString('\n')
		if err != nil || line == greeting {
			return err
		}
	}
}

func (c *child) ask(ctx context.Context, request any, data []byte, reply any) error {
	defer c.killWith(ctx)()
	if err := gob.NewEncoder(c.in).Encode(request); err != nil {
		return err
	}
	if _, err := c.in.Write(data); err != nil {
		return err
	}
	return gob.NewDecoder(c.out).Decode(reply)
}

// stop kills the child if it still runs, and returns its exit code.
func (c *child) stop() int {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait() // the code says all that its error would
	return c.cmd.ProcessState.ExitCode()
}
