package graph

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// A record is the Data of a [Record]. This is the stored format: later
// releases must be able to read it. A step needs no record of its own, since it
// ends with the last of its writes.
type record struct {
	Kind string `json:"k"`
	// Path is the subgraph that a write belongs to, and empty for the top graph.
	Path string `json:"p,omitempty"`
	// Task made the write: a node's name, with "#N" for an item of a fan-out.
	Task string `json:"t,omitempty"`
	// ID names a pause or a mark.
	ID   string `json:"id,omitempty"`
	Node string `json:"n,omitempty"`
	// Data is an update, a question or an answer.
	Data json.RawMessage `json:"d,omitempty"`
}

const (
	inputRecord  = "input"
	writeRecord  = "write"
	updateRecord = "update"
	pauseRecord  = "pause"
	answerRecord = "answer"
	markRecord   = "mark"
	// A skipRecord ends a step that has no tasks: fan-outs with no items.
	skipRecord = "skip"
)

// A journal is one thread's log, shared by a run's subgraphs and tasks.
type journal struct {
	store  Store // nil if nothing is kept
	thread string

	mu  sync.Mutex
	seq int
	// What follows belongs to the top graph's unfinished step.
	nested  map[string][]record // by path
	pauses  []Pause
	answers map[string]json.RawMessage
	marks   map[string]bool
}

func (j *journal) clearStep() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.nested, j.pauses, j.answers, j.marks = map[string][]record{}, nil, map[string]json.RawMessage{}, map[string]bool{}
}

// save returns once r is durable.
func (j *journal) save(ctx context.Context, r record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.store != nil {
		data, err := json.Marshal(r)
		if err != nil {
			return err
		}
		// A write that is cancelled may still land, and the log's end would then be unknown.
		if err := j.store.Append(context.WithoutCancel(ctx), j.thread, Record{j.seq + 1, data}); err != nil {
			return fmt.Errorf("save a step: %w", err)
		}
	}
	j.note(r)
	return nil
}

func (j *journal) note(r record) {
	j.seq++
	switch {
	case r.Kind == pauseRecord:
		j.pauses = append(j.pauses, Pause{r.ID, r.Node, r.Data})
	case r.Kind == answerRecord:
		j.answers[r.ID] = r.Data
		j.pauses = slices.DeleteFunc(j.pauses, func(p Pause) bool { return p.ID == r.ID })
	case r.Kind == markRecord:
		j.marks[r.ID] = true
	case r.Path != "":
		j.nested[r.Path] = append(j.nested[r.Path], r)
	}
}

func (j *journal) isOpen(id string) bool {
	return slices.ContainsFunc(j.pauses, func(p Pause) bool { return p.ID == id })
}

// ask returns the answer to a pause, or opens it and returns ErrPaused.
func (j *journal) ask(ctx context.Context, id, node string, question any) (json.RawMessage, error) {
	if j.store == nil {
		return nil, errors.New("a graph cannot pause without a store")
	}
	j.mu.Lock()
	answer, open := j.answers[id], j.isOpen(id)
	j.mu.Unlock()
	if answer != nil {
		return answer, nil
	}
	if !open {
		data, err := json.Marshal(question)
		if err == nil {
			err = j.save(ctx, record{Kind: pauseRecord, ID: id, Node: node, Data: data})
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, ErrPaused
}

// open replays a thread, calling visit, if given, after each record that changes the state.
func (g *Graph[S, U]) open(ctx context.Context, thread string, visit func(*journal, *position[S, U])) (*journal, *position[S, U], error) {
	j, p := &journal{store: g.cfg.Store, thread: thread}, &position[S, U]{shape: g.shape}
	j.clearStep()
	if j.store == nil {
		return j, p, nil
	}
	if thread == "" {
		return nil, nil, errors.New("a graph with a store needs a thread")
	}
	stored, err := j.store.Load(ctx, thread)
	for i := 0; err == nil && i < len(stored); i++ {
		var r record
		if err = json.Unmarshal(stored[i].Data, &r); err != nil {
			break
		}
		j.note(r)
		before := p
		if r.Path == "" && r.ID == "" {
			p, err = p.apply(r)
		}
		if err == nil && p.step != before.step {
			j.clearStep()
		}
		if err == nil && visit != nil && (p.step != before.step || r.Kind == updateRecord) {
			visit(j, p)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("load thread %s: %w", thread, err)
	}
	return j, p, nil
}
