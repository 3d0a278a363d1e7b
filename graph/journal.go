package graph

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// An entry is the Data of a [Record]. This is a stored format: fields and
// operations may be added, but none may change its meaning. Empty fields are
// left out.
//
//	{"op":"input","update":U,"next":[…]}     a run begins; any open step is dropped
//	{"op":"write","node":N,"update":U}       a task finished before its siblings
//	{"op":"step","node":N,"update":U,"next":[…],"joins":{…}}
//	                                         the last task finished, and with it the step
//	{"op":"edit","update":U}                 Update; the open step stays open
//	{"op":"skip","node":N,"update":U,"next":[…],"joins":{…}}
//	                                         Update as a node; the open step is dropped
//	{"op":"pause","pauses":[{"id","node","question"}…]}   all the open questions
//	{"op":"answer","answers":{ID:A…}}
//	{"op":"mark","mark":ID}
//
// A fan-out's task also has "item", counted from 1, and a step without tasks
// has no "node" or "update". "next" is the coming step. "joins" lists who has
// arrived at each unfinished join, under the key "from/from/to".
//
// A subgraph's writes and steps have "in": the address of the task that
// called it, a slash, the call's key, path-escaped, and a slash. A task's
// address is its own graph's "in", the number of inputs, steps and skips that
// graph has had, a dot, the node, and "#item" in a fan-out: "2.sql/sql/2.tools#1".
// A subgraph's input counts, but is not stored. An ID is the first 8 bytes, in
// hex, of the SHA-256 of a task's address, a NUL and the key; InterruptBefore
// uses the address followed by "#before", and no key.
type entry struct {
	Op      string                     `json:"op"`
	In      string                     `json:"in,omitempty"`
	Node    string                     `json:"node,omitempty"`
	Item    int                        `json:"item,omitempty"`
	Update  json.RawMessage            `json:"update,omitempty"`
	Next    []string                   `json:"next,omitempty"`
	Joins   map[string][]string        `json:"joins,omitempty"`
	Pauses  []Pause                    `json:"pauses,omitempty"`
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
	Mark    string                     `json:"mark,omitempty"`
}

const (
	opInput  = "input"
	opWrite  = "write"
	opStep   = "step"
	opEdit   = "edit"
	opSkip   = "skip"
	opPause  = "pause"
	opAnswer = "answer"
	opMark   = "mark"
)

// opensStep reports whether e begins a new step of its graph.
func (e entry) opensStep() bool { return e.Op == opInput || e.Op == opStep || e.Op == opSkip }

// A journal is one run's hold on a thread. It appends records, and remembers
// what has happened inside the outermost graph's open step.
type journal struct {
	store  Store // nil if nothing is saved
	thread string

	mu      sync.Mutex
	seq     int
	broken  error              // after a failed append, nobody knows what the thread holds
	nested  map[string][]entry // by In
	calling map[string]bool    // by In
	pauses  []Pause
	answers map[string]json.RawMessage
	marks   map[string]bool
}

// load reads a thread's entries.
func load(ctx context.Context, store Store, thread string) ([]entry, error) {
	if store == nil {
		return nil, nil
	}
	if thread == "" {
		return nil, errors.New("a graph with a store needs a thread id")
	}
	records, err := store.Load(ctx, thread)
	if err != nil {
		return nil, fmt.Errorf("load thread: %w", err)
	}
	entries := make([]entry, len(records))
	for i, r := range records {
		if r.Seq != i+1 {
			return nil, fmt.Errorf("load thread: record %d is missing", i+1)
		}
		if entries[i], err = decode[entry](r.Data); err != nil {
			return nil, fmt.Errorf("load thread: record %d: %w", r.Seq, err)
		}
	}
	return entries, nil
}

func (j *journal) append(ctx context.Context, e entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.appendLocked(ctx, e)
}

func (j *journal) appendLocked(ctx context.Context, e entry) error {
	if j.broken != nil {
		return j.broken
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if j.store != nil {
		data, err := encode(e)
		if err != nil {
			return err
		}
		// An append that is cancelled may still land, so one that has begun is left to finish.
		if err := j.store.Append(context.WithoutCancel(ctx), j.thread, Record{j.seq + 1, data}); err != nil {
			j.broken = fmt.Errorf("save record %d: %w", j.seq+1, err)
			return j.broken
		}
	}
	j.note(e)
	return nil
}

// note takes account of an entry that is in the thread.
func (j *journal) note(e entry) {
	j.seq++
	switch {
	case e.In != "":
		put(&j.nested, e.In, append(j.nested[e.In], e))
	case e.opensStep():
		j.nested, j.pauses, j.answers, j.marks = nil, nil, nil, nil
	case e.Op == opPause:
		j.pauses = slices.Clone(e.Pauses)
	case e.Op == opMark:
		put(&j.marks, e.Mark, true)
	case e.Op == opAnswer:
		for id, answer := range e.Answers {
			put(&j.answers, id, answer)
		}
		j.pauses = slices.DeleteFunc(j.pauses, func(p Pause) bool { return e.Answers[p.ID] != nil })
	}
}

// pause lists the open questions, unless they are listed already.
func (j *journal) pause(ctx context.Context, pauses []Pause) error {
	_, listed := j.status()
	if slices.EqualFunc(listed, pauses, func(a, b Pause) bool { return a.ID == b.ID && bytes.Equal(a.Question, b.Question) }) {
		return nil
	}
	return j.append(ctx, entry{Op: opPause, Pauses: pauses})
}

// accept saves all the answers, or none.
func (j *journal) accept(ctx context.Context, answers map[string]any) (err error) {
	if len(answers) == 0 {
		return nil
	}
	_, open := j.status()
	e := entry{Op: opAnswer, Answers: map[string]json.RawMessage{}}
	for id, answer := range answers {
		if !slices.ContainsFunc(open, func(p Pause) bool { return p.ID == id }) {
			return fmt.Errorf("pause %q: %w", id, ErrNotWaiting)
		}
		if e.Answers[id], err = encode(answer); err != nil {
			return err
		}
	}
	return j.append(ctx, e)
}

func (j *journal) status() (seq int, open []Pause) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.seq, slices.Clone(j.pauses)
}

func (j *journal) answer(id string) json.RawMessage {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.answers[id]
}

func (j *journal) mark(ctx context.Context, id string) (seen bool, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.marks[id] {
		return true, nil
	}
	return false, j.appendLocked(ctx, entry{Op: opMark, Mark: id})
}

// enter returns what a subgraph has saved so far, unless it is running already.
func (j *journal) enter(in string) (saved []entry, ok bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.calling[in] {
		return nil, false
	}
	put(&j.calling, in, true)
	return j.nested[in], true
}

func (j *journal) leave(in string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.calling, in)
}

// put makes the map on first use, as most runs need few of a journal's.
func put[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = v
}

func encode(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, fmt.Errorf("encode %T: %w", v, err)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), nil
}

func decode[T any](data []byte) (v T, err error) {
	err = decodeInto(&v, data)
	return v, err
}

func decodeInto(v any, data []byte) error {
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("decode %s: %w", reflect.TypeOf(v).Elem(), err)
	}
	return nil
}
