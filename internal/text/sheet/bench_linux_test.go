package sheet_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

// A shape is a kind of CSV file. Those with a refusal are past a limit.
type shape struct {
	header  string
	row     func(i int) string
	refusal string
}

func same(row string) func(int) string { return func(int) string { return row } }

var shapes = map[string]shape{
	"plain": {header: "id,name,day,amount\n", row: func(i int) string {
		return fmt.Sprintf("%d,Customer %d,2024-%02d-%02d,%d.25\n", i, i%977, 1+i%12, 1+i%28, i%5000)
	}},
	"bits":   {header: "a,b,c,d,e,f,g,h,i,j\n", row: same("0,1,0,1,1,0,0,1,0,1\n")},
	"narrow": {header: "n\n", row: same("1\n")},
	"wide":   {header: strings.Repeat("c,", 1999) + "c\n", row: same(strings.Repeat("1,", 1999) + "1\n")},
	"sparse": {header: strings.Repeat("c,", 99) + "c\n", row: same("word" + strings.Repeat(",", 99) + "\n")},
	"long":   {header: "id,text\n", row: same("1," + strings.Repeat("a", 1<<20) + "\n")},
	"times": {header: "at\n", row: func(i int) string {
		return time.Unix(int64(i)*61, 0).UTC().Format("1/2/2006 3:04 PM\n")
	}},
	"cp949":  {header: "name,n\n", row: same("\xbc\xad\xbf\xef\xbf\xa1\xbc\xad \xb0\xa1\xc0\xe5,1\n")},
	"commas": {row: same(",,,,,,,,,,"), refusal: "more than 2 MB"},
}

func (s shape) write(b *testing.B, megabytes int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "f.csv"))
	must(b, err)
	defer file.Close()
	w := bufio.NewWriter(file)
	for i, size, line := 0, 0, s.header; size+len(line) <= megabytes<<20; i++ {
		n, _ := w.WriteString(line) // Flush reports its error
		size, line = size+n, s.row(i)
	}
	must(b, w.Flush())
	return file.Name()
}

// resident sums the resident memory of this process and its children.
func resident() (bytes int) {
	pids := []string{"self"}
	threads, _ := filepath.Glob("/proc/self/task/*/children")
	for _, path := range threads {
		children, _ := os.ReadFile(path)
		pids = append(pids, strings.Fields(string(children))...)
	}
	for _, pid := range pids {
		statm, _ := os.ReadFile("/proc/" + pid + "/statm")
		if fields := strings.Fields(string(statm)); len(fields) > 1 {
			pages, _ := strconv.Atoi(fields[1])
			bytes += pages * os.Getpagesize()
		}
	}
	return bytes
}

func childrenTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure loads a file several times at once, and fails if all processes together pass the budget.
func measure(b *testing.B, s shape, megabytes, copies, budget int) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		b.Skip("this kernel does not list a process's children")
	}
	path := s.write(b, megabytes)
	debug.FreeOSMemory()
	peak, before := 0, childrenTime()
	for b.Loop() {
		var loads errgroup.Group
		for range copies {
			loads.Go(func() error {
				book, err := sheet.Load(b.Context(), path, func(context.Context) ([]byte, error) { return os.ReadFile(path) }, sheet.Options{})
				if err != nil {
					return err
				}
				return book.Close()
			})
		}
		done := make(chan error, 1)
		go func() { done <- loads.Wait() }()
		for ; len(done) == 0; time.Sleep(10 * time.Millisecond) {
			peak = max(peak, resident()>>20)
		}
		if err := <-done; (err == nil) != (s.refusal == "") || err != nil && !strings.Contains(err.Error(), s.refusal) {
			b.Fatalf("error = %v, want %q", err, s.refusal)
		}
	}
	b.ReportMetric(float64(peak), "peak-MB")
	b.ReportMetric((childrenTime()-before).Seconds()/float64(b.N), "cpu-s/op")
	if peak > budget {
		b.Errorf("peak of %d MB, want under %d", peak, budget)
	}
}

// BenchmarkLoad is meant for -benchtime 1x, since a refusal is remembered.
func BenchmarkLoad(b *testing.B) {
	for _, megabytes := range []int{5, 20, 50} {
		b.Run(fmt.Sprintf("size/%dMB", megabytes), func(b *testing.B) { measure(b, shapes["plain"], megabytes, 1, 400) })
	}
	for name, s := range shapes {
		b.Run("shape/"+name, func(b *testing.B) { measure(b, s, 49, 1, 400) })
	}
	b.Run("eight", func(b *testing.B) { measure(b, shapes["plain"], 20, 8, 800) })
}
