package graph

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// A position is a graph between two steps, with what the next has written so
// far. It is the same whether reached by running or by replaying a log.
type position[S, U any] struct {
	*shape[S, U]
	state   json.RawMessage
	step    int
	next    []string
	tasks   []task
	writes  map[string]json.RawMessage // by task name
	arrived map[string]bool            // join index and node
}

type task struct {
	name, node string
	input      json.RawMessage
}

// merged returns a fresh copy of the state with the updates applied.
func (p *position[S, U]) merged(writes ...json.RawMessage) (s S, err error) {
	if p.state != nil {
		if err := json.Unmarshal(p.state, &s); err != nil {
			return s, err
		}
	}
	if len(writes) == 0 {
		return s, nil
	}
	updates := make([]U, len(writes))
	for i, w := range writes {
		if err := json.Unmarshal(w, &updates[i]); err != nil {
			return s, err
		}
	}
	err = p.reduce(&s, updates)
	return s, err
}

// apply returns the position after a record, and leaves p as it is.
func (p *position[S, U]) apply(r record) (*position[S, U], error) {
	switch r.Kind {
	case writeRecord:
		return p.write(r.Task, r.Data)
	case skipRecord:
		return p.commit()
	}
	s, err := p.merged(r.Data)
	if err != nil {
		return nil, err
	}
	switch {
	case r.Kind == inputRecord:
		fresh := &position[S, U]{shape: p.shape, step: p.step}
		return fresh.after(s, map[string]S{Start: s})
	case r.Node != "":
		return p.after(s, map[string]S{r.Node: s})
	}
	same := *p
	return &same, same.plan(s)
}

func (p *position[S, U]) write(name string, update json.RawMessage) (*position[S, U], error) {
	q := *p
	q.writes = map[string]json.RawMessage{name: update}
	maps.Copy(q.writes, p.writes)
	if slices.ContainsFunc(q.tasks, func(t task) bool { return q.writes[t.name] == nil }) {
		return &q, nil
	}
	return q.commit()
}

// commit merges a step whose tasks have all written.
func (p *position[S, U]) commit() (*position[S, U], error) {
	var all []json.RawMessage
	own := map[string][]json.RawMessage{}
	for _, t := range p.tasks {
		all, own[t.node] = append(all, p.writes[t.name]), append(own[t.node], p.writes[t.name])
	}
	s, err := p.merged(all...)
	if err != nil {
		return nil, fmt.Errorf("merge the updates of %v: %w", p.next, err)
	}
	views := map[string]S{}
	for _, name := range p.next {
		if views[name] = s; len(p.next) > 1 && p.branches[name] != nil {
			if views[name], err = p.merged(own[name]...); err != nil {
				return nil, err
			}
		}
	}
	return p.after(s, views)
}

// after returns the position that follows some nodes, each with the state that its branches see.
func (p *position[S, U]) after(s S, views map[string]S) (*position[S, U], error) {
	q := &position[S, U]{shape: p.shape, step: p.step + 1, arrived: map[string]bool{}}
	maps.Copy(q.arrived, p.arrived)
	for from, view := range views {
		q.next = append(q.next, p.plain[from]...)
		for _, b := range p.branches[from] {
			for _, to := range b.pick(view) {
				if to != End && !slices.Contains(b.targets, to) {
					return nil, fmt.Errorf("a branch from %s chose %q, which it does not declare", from, to)
				}
				q.next = append(q.next, to)
			}
		}
	}
	for i, j := range p.joins {
		key, complete := func(from string) string { return strconv.Itoa(i) + ":" + from }, true
		for _, from := range j.from {
			if _, ran := views[from]; ran {
				q.arrived[key(from)] = true
			}
			complete = complete && q.arrived[key(from)]
		}
		if complete {
			q.next = append(q.next, j.to)
			for _, from := range j.from {
				delete(q.arrived, key(from))
			}
		}
	}
	slices.Sort(q.next)
	q.next = slices.DeleteFunc(slices.Compact(q.next), func(name string) bool { return name == End })
	return q, q.plan(s)
}

// plan sets the state and lists the tasks of the next step.
func (p *position[S, U]) plan(s S) (err error) {
	if p.state, err = json.Marshal(s); err != nil {
		return err
	}
	var plain, fanned []task
	for _, name := range p.next {
		if p.nodes[name].inputs == nil {
			plain = append(plain, task{name, name, p.state})
			continue
		}
		inputs, err := p.nodes[name].inputs(s)
		if err != nil {
			return err
		}
		for i, input := range inputs {
			fanned = append(fanned, task{name + "#" + strconv.Itoa(i), name, input})
		}
	}
	p.tasks = slices.Concat(plain, fanned)
	return nil
}
