package sandbox

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

// watchEvery is short enough that memory cannot be filled far past its limit.
const watchEvery = 5 * time.Millisecond

// assume reports whether this process was started for the role.
func assume(role string) bool {
	if os.Getenv(roleVariable) != role {
		return false
	}
	// A service manager signals every process, but the parent may still be finishing its work.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	return true
}

// Serve returns at once, except in a child that was started for r, which it
// never leaves. Call it from an init function of the package that declares r.
func (r *Reader[A, R]) Serve() {
	if !assume(r.Name) {
		return
	}
	// If the machine runs out of memory first, Linux is to kill this process and not the parent.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0o600)
	debug.SetMemoryLimit(r.Memory * 3 / 4) // so that garbage does not count against the file

	// Reading goes on during the work, so as to notice the parent's death.
	in := bufio.NewReader(os.Stdin)
	for {
		job, data, err := receive[A](in)
		if err != nil {
			os.Exit(0)
		}
		go r.answer(job.Args, data)
	}
}

func receive[A any](in *bufio.Reader) (job request[A], data []byte, err error) {
	if _, err := in.ReadByte(); err != nil {
		return job, nil, err
	}
	if _, err := os.Stdout.WriteString("\n" + greeting); err != nil {
		return job, nil, err
	}
	if err := gob.NewDecoder(in).Decode(&job); err != nil {
		return job, nil, err
	}
	data = make([]byte, job.Size)
	_, err = io.ReadFull(in, data)
	return job, data, err
}

func (r *Reader[A, R]) answer(args A, data []byte) {
	done := make(chan struct{})
	go r.watch(done)
	result, err := r.Func(args, data)
	done <- struct{}{}

	answer := reply[R]{Result: result}
	if err != nil {
		answer = reply[R]{Error: err.Error(), Unavailable: errors.Is(err, ErrUnavailable)}
	}
	if gob.NewEncoder(os.Stdout).Encode(answer) != nil {
		os.Exit(1)
	}
	if memoryHeld() > r.Memory/4 {
		debug.FreeOSMemory() // the next file is owed the whole budget
	}
}

// watch ends the process if a limit is passed before done is signalled.
func (r *Reader[A, R]) watch(done <-chan struct{}) {
	deadline := processorTime() + slowdown*r.Time
	ticks := time.Tick(watchEvery)
	for {
		select {
		case <-done:
			return
		case <-ticks:
		}
		if memoryHeld() > r.Memory {
			os.Exit(exitMemory)
		}
		if processorTime() > deadline {
			os.Exit(exitTime)
		}
	}
}

// memoryHeld counts an allocation as soon as it is made, before its pages are touched.
func memoryHeld() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
