// Package sandbox reads untrusted files in child processes, so that no file can
// take the program's memory or keep it busy. It bounds cost, not privilege: a
// child runs as the same user.
//
// A package declares a [Reader] and calls its Serve method from an init
// function. [Reader.Read] starts the running executable again with a variable
// that names the reader, and in that process Serve takes over before main is
// reached. So readers work unchanged in tests and in programs that embed the bot.
//
// The child watches its own memory and processor time, and exits when either is
// spent or its standard input closes, as it does when the parent dies. The parent
// kills it when the context ends. A result too large for memory goes in a [Folder].
package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// ErrUnavailable marks a failure that is not the file's, such as a full disk or
// an overloaded machine. Another try may succeed.
var ErrUnavailable = errors.New("files cannot be read just now; try again later")

const (
	// patience is how many times its processor time a reading may take by the clock.
	patience = 4
	// remembered is how many failed files each Reader keeps in mind.
	remembered = 4096
)

// A Reader turns a file's content and arguments A into a result R. Both types
// must suit encoding/gob. It is safe for concurrent use; its fields must not change.
type Reader[A, R any] struct {
	// Name is unique in the program.
	Name string
	// Func runs in the child. Its error is fit to show to a person after the file's
	// name, and is taken to be the file's fault unless it wraps [ErrUnavailable].
	Func func(args A, data []byte) (R, error)
	// Memory bounds the bytes that the child's Go runtime holds, the file included.
	Memory int64
	// Time bounds the processor time of one file.
	Time time.Duration
	// AtOnce is how many files may be read at a time. The others wait.
	AtOnce int
	// Linger is how long a child that has done well waits for another file.
	Linger time.Duration

	once   sync.Once
	turns  chan struct{}
	idle   chan *child
	failed *lru.Cache[[sha256.Size]byte, error]
}

// Content supplies a file. It is called only once the file's turn has come, so
// that those that wait take no memory.
type Content func(context.Context) ([]byte, error)

// Bytes is the Content of a file that is already in memory.
func Bytes(data []byte) Content {
	return func(context.Context) ([]byte, error) { return data, nil }
}

// Read runs Func in a child and waits for it. If ctx ends first, the child is
// killed and the error is the context's cause. An error from content is returned
// as it is. Any other is [ErrUnavailable] or the file's own, and a file that has
// failed gets the same error again without being read. Files are the same if
// their content and the JSON of their args are.
func (r *Reader[A, R]) Read(ctx context.Context, args A, content Content) (R, error) {
	var none R
	r.once.Do(func() {
		r.turns, r.idle = make(chan struct{}, r.AtOnce), make(chan *child, 1)
		r.failed, _ = lru.New[[sha256.Size]byte, error](remembered) // fails only for a size below one
	})
	select {
	case r.turns <- struct{}{}:
		defer func() { <-r.turns }()
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	data, err := content(ctx)
	if err != nil {
		return none, err
	}
	key := fingerprint(args, data)
	if err, ok := r.failed.Get(key); ok {
		return none, err
	}
	result, err := r.run(ctx, args, data)
	switch {
	case ctx.Err() != nil:
		return none, context.Cause(ctx)
	case errors.Is(err, ErrUnavailable):
		slog.WarnContext(ctx, "cannot read a file", "reader", r.Name, "error", err)
		return none, ErrUnavailable
	case err != nil:
		r.failed.Add(key, err)
	}
	return result, err
}

func fingerprint(args any, data []byte) [sha256.Size]byte {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(args) // they are plain data
	hash.Write(data)
	return [sha256.Size]byte(hash.Sum(nil))
}

// Unavailable marks cause as no fault of the file. It is logged, and not shown.
func Unavailable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, cause)
}

func (r *Reader[A, R]) run(ctx context.Context, args A, data []byte) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, patience*slowdown*r.Time)
	defer cancel()
	var answer reply[R]
	c, err := r.hire(ctx)
	if err != nil {
		return answer.Result, Unavailable(err)
	}
	if err := c.ask(ctx, request[A]{Args: args, Size: len(data)}, data, &answer); err != nil {
		return answer.Result, r.explain(ctx, c.stop(), err)
	}
	r.rest(c)
	switch {
	case answer.Unavailable:
		return answer.Result, Unavailable(errors.New(answer.Error))
	case answer.Error != "":
		return answer.Result, errors.New(answer.Error)
	}
	return answer.Result, nil
}

// explain says why a child gave no reply.
func (r *Reader[A, R]) explain(ctx context.Context, exitCode int, err error) error {
	const fix = "split it into smaller files"
	switch {
	case exitCode == exitMemory:
		return fmt.Errorf("reading it takes more than the limit of %d MB of memory; %s", r.Memory>>20, fix)
	case exitCode == exitTime:
		return fmt.Errorf("reading it takes longer than the limit of %g seconds; %s", r.Time.Seconds(), fix)
	case ctx.Err() != nil:
		return Unavailable(errors.New("the machine is too busy"))
	case exitCode == exitCrash:
		return errors.New("it is damaged")
	}
	return Unavailable(fmt.Errorf("the reader was killed: %w", err))
}

// hire returns a child that is ready for a file: the idle one, if it still lives.
func (r *Reader[A, R]) hire(ctx context.Context) (*child, error) {
	select {
	case c := <-r.idle:
		c.dismissal.Stop()
		if c.greet(ctx) == nil {
			return c, nil
		}
		c.stop()
	default:
	}
	c, err := start(r.Name)
	if err != nil {
		return nil, err
	}
	if err := c.greet(ctx); err != nil {
		return nil, fmt.Errorf("the reader did not start (exit code %d): %w", c.stop(), err)
	}
	return c, nil
}

// rest keeps c for the next file, unless another child is already idle.
func (r *Reader[A, R]) rest(c *child) {
	if r.Linger == 0 {
		c.stop()
		return
	}
	c.dismissal = time.AfterFunc(r.Linger, func() {
		select {
		case idle := <-r.idle:
			idle.stop()
		default:
		}
	})
	select {
	case r.idle <- c:
	default:
		c.dismissal.Stop()
		c.stop()
	}
}
