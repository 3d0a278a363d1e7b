//go:build linux || darwin

package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/switchboard/switchboard/internal/text/sandbox"
)

// act does what the content says, after adding its process id to the file at log.
func act(log string, data []byte) (string, error) {
	file, err := os.OpenFile(log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return "", err
	}
	fmt.Fprintln(file, os.Getpid())
	file.Close()
	switch string(data) {
	case "hoard":
		for hoard := [][]byte{}; ; time.Sleep(time.Millisecond) {
			hoard = append(hoard, make([]byte, 4<<20))
		}
	case "recurse":
		return strconv.Itoa(recurse(0)), nil
	case "spin":
		for n := 0; ; n++ {
			_ = strconv.Itoa(n)
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "panic":
		panic("a cell of the file")
	case "refuse":
		return "", errors.New("it has no rows")
	case "full disk":
		return "", sandbox.Unavailable(errors.New("no space in /secret"))
	case "environment":
		return strings.Join(os.Environ(), " "), nil
	}
	return strings.ToUpper(string(data)), nil
}

func recurse(depth int) int {
	if depth < 0 {
		return 0
	}
	return recurse(depth+1) + 1
}

var (
	patient = &sandbox.Reader[string, string]{Name: "patient", Func: act, Memory: 64 << 20, Time: time.Minute, AtOnce: 1, Linger: time.Minute}
	hasty   = &sandbox.Reader[string, string]{Name: "hasty", Func: act, Memory: 64 << 20, Time: 30 * time.Millisecond, AtOnce: 1}
)

func init() {
	if os.Getenv("SWITCHBOARD_READER") != "" {
		fmt.Print("noise from another package's init")
	}
	patient.Serve()
	hasty.Serve()
}

func newLog(t *testing.T) string { return filepath.Join(t.TempDir(), "log") }

func read(ctx context.Context, log, content string) (string, error) {
	return patient.Read(ctx, log, sandbox.Bytes([]byte(content)))
}

// readings returns the process of each reading so far.
func readings(log string) (pids []int) {
	text, _ := os.ReadFile(log)
	for _, line := range strings.Fields(string(text)) {
		pid, _ := strconv.Atoi(line)
		pids = append(pids, pid)
	}
	return pids
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ended also holds for an orphan that nobody has collected.
func ended(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist)
}

func TestChildIsReusedAndReplaced(t *testing.T) {
	log := newLog(t)
	for i := range 3 {
		if i == 2 {
			pid := readings(log)[0]
			if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := read(t.Context(), log, "text"); got != "TEXT" || err != nil {
			t.Fatalf("reading %d = %q, %v", i, got, err)
		}
	}
	if pids := readings(log); pids[0] == os.Getpid() || pids[1] != pids[0] || pids[2] == pids[0] {
		t.Errorf("read in the processes %v, want one child twice and then another", pids)
	}
}

func TestChildGetsNoSecrets(t *testing.T) {
	t.Setenv("SLACK_BOT_TOKEN", "xoxb-secret")
	_, _ = read(t.Context(), newLog(t), "panic") // ends any child that started earlier
	if got, err := read(t.Context(), newLog(t), "environment"); err != nil || got == "" || strings.Contains(got, "xoxb") {
		t.Errorf("environment = %q, %v", got, err)
	}
}

func TestFailedFileIsNotReadAgain(t *testing.T) {
	for content, want := range map[string]string{
		"hoard": "limit of 64 MB of memory", "recurse": "limit of 64 MB of memory", "panic": "it is damaged", "refuse": "it has no rows",
	} {
		log := newLog(t)
		for range 2 {
			if _, err := read(t.Context(), log, content); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: error = %v, want %q", content, err, want)
			}
		}
		if n := len(readings(log)); n != 1 {
			t.Errorf("%s was read %d times", content, n)
		}
	}
}

func TestOnlyProcessorTimeCountsAgainstTheFile(t *testing.T) {
	if _, err := hasty.Read(t.Context(), newLog(t), sandbox.Bytes([]byte("sleep"))); !errors.Is(err, sandbox.ErrUnavailable) {
		t.Errorf("a child that gets no time: error = %v", err)
	}
	eventually(t, "a busy child is stopped at its limit", func() bool {
		_, err := hasty.Read(t.Context(), newLog(t), sandbox.Bytes([]byte("spin")))
		return strings.Contains(err.Error(), "limit of 0.03 seconds")
	})
}

func TestMachinesFailureIsNotTheFiles(t *testing.T) {
	log := newLog(t)
	for range 2 {
		if _, err := read(t.Context(), log, "full disk"); !errors.Is(err, sandbox.ErrUnavailable) || strings.Contains(err.Error(), "secret") {
			t.Errorf("error = %v", err)
		}
	}
	if n := len(readings(log)); n != 2 {
		t.Errorf("read %d times, want 2", n)
	}
}

func TestCancellingEndsAWaitAndAChild(t *testing.T) {
	log := newLog(t)
	for round := range 2 { // the second shows that the file was not blamed
		ctx, cancel := context.WithCancel(t.Context())
		running := make(chan error)
		go func() {
			_, err := read(ctx, log, "spin")
			running <- err
		}()
		eventually(t, "the child runs", func() bool { return len(readings(log)) > round })

		brief, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := patient.Read(brief, log, func(context.Context) ([]byte, error) { return nil, errors.New("loaded out of turn") })
		stop()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the file that waits: error = %v", err)
		}
		cancel()
		if err := <-running; !errors.Is(err, context.Canceled) || !ended(readings(log)[round]) {
			t.Errorf("error = %v; child ended: %t", err, ended(readings(log)[round]))
		}
	}
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	if log := os.Getenv("PARENT_LOG"); log != "" {
		folder, err := sandbox.NewFolder()
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(folder.Path)
		t.Fatal(read(t.Context(), log, "spin"))
	}
	log := newLog(t)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = []string{"PARENT_LOG=" + log, "TMPDIR=" + t.TempDir()}
	out, err := parent.StdoutPipe()
	if err := errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	folder, _, err := bufio.NewReader(out).ReadLine()
	if err != nil || missing(string(folder)) {
		t.Fatalf("folder %q, %v", folder, err)
	}
	eventually(t, "the child runs", func() bool { return len(readings(log)) > 0 })
	_ = parent.Process.Kill()
	_ = parent.Wait()
	eventually(t, "the child has ended", func() bool { return ended(readings(log)[0]) })
	eventually(t, "the folder has gone", func() bool { return missing(filepath.Dir(string(folder))) })
}

func TestFoldersLeaveNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	if err := os.MkdirAll(filepath.Join(temp, "switchboard-files-1", "of a killed program"), 0o700); err != nil {
		t.Fatal(err)
	}
	first, errFirst := sandbox.NewFolder()
	second, errSecond := sandbox.NewFolder()
	if err := errors.Join(errFirst, errSecond); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(first.Remove(), first.Remove()); err != nil || !missing(first.Path) {
		t.Errorf("the first folder was not removed: %v", err)
	}
	if info, err := os.Stat(second.Path); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the second folder: %v, %v", info, err)
	}
	err := second.Remove()
	if left, _ := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
