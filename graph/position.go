package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A position is how far one graph has come in a thread. It belongs to one
// goroutine, and is not used again after an error.
type position[S, U any] struct {
	*Graph[S, U]
	in   string // the entries' In: empty, or the address of a subgraph call
	path string // what precedes a node's name in events and pauses

	state   S
	encoded []byte // state as JSON, once something has needed it
	step    int
	next    []string
	arrived map[string][]string
	writes  []entry // of the open step
	// unedited is the state with which the open step began, if Update has since
	// changed it. Fan-outs keep to it, so that an answer stays with its item.
	unedited []byte
}

// replay moves past an entry that was saved earlier.
func (p *position[S, U]) replay(e entry) (err error) {
	switch e.Op {
	case opPause, opAnswer, opMark:
	case opWrite:
		p.writes = append(p.writes, e)
	case opEdit:
		if p.unedited == nil {
			if p.unedited, err = p.snapshot(); err != nil {
				return err
			}
		}
		return p.absorb([]entry{e})
	case opInput, opStep, opSkip:
		err = p.absorb(p.updates(e))
		p.open(e)
	default:
		return fmt.Errorf("unknown operation %q: a later release wrote this thread", e.Op)
	}
	return err
}

// advance moves past an entry that opens a step, having filled in which.
func (p *position[S, U]) advance(e *entry) error {
	ran := p.next
	e.Joins = maps.Clone(p.arrived)
	switch e.Op {
	case opInput:
		ran, e.Joins = []string{Start}, nil
	case opSkip:
		ran = []string{e.Node}
		if slices.Contains(p.next, e.Node) {
			e.Next = without(p.next, e.Node)
		}
	}
	updates := p.updates(*e)
	var before []byte
	if len(ran) > 1 {
		var err error
		if before, err = p.snapshot(); err != nil {
			return err
		}
	}
	if err := p.absorb(updates); err != nil {
		return err
	}
	for _, name := range ran {
		picked, err := p.pick(name, before, updates)
		if err != nil {
			return err
		}
		e.Next = append(e.Next, picked...)
		p.follow(name, e)
	}
	e.Next = without(sortedSet(e.Next), End)
	p.open(*e)
	return nil
}

func (p *position[S, U]) open(e entry) {
	p.step++
	p.next, p.arrived, p.writes, p.unedited = e.Next, e.Joins, nil, nil
}

// updates lists what e commits, in the reducer's order.
func (p *position[S, U]) updates(e entry) (all []entry) {
	if e.Op == opStep {
		all = slices.Clone(p.writes)
	}
	if e.Update != nil {
		all = append(all, e)
	}
	slices.SortFunc(all, func(a, b entry) int {
		return cmp.Or(min(a.Item, 1)-min(b.Item, 1), strings.Compare(a.Node, b.Node), a.Item-b.Item)
	})
	return all
}

func (p *position[S, U]) absorb(entries []entry) error {
	p.encoded = nil
	return p.fold(&p.state, entries)
}

// fold reduces updates as they were saved, so a live run and a replay agree.
func (g *Graph[S, U]) fold(s *S, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	updates := make([]U, len(entries))
	for i, e := range entries {
		if err := decodeInto(&updates[i], e.Update); err != nil {
			return err
		}
	}
	if err := g.reduce(s, updates); err != nil {
		return fmt.Errorf("reduce: %w", err)
	}
	return nil
}

// pick asks a node's branches where to go. If the node had siblings, before is
// the state that they all began with.
func (p *position[S, U]) pick(name string, before []byte, updates []entry) (picked []string, err error) {
	for _, b := range p.branches {
		if b.from != name {
			continue
		}
		s := p.state
		if before != nil {
			if s, err = decode[S](before); err != nil {
				return nil, err
			}
			own := slices.DeleteFunc(slices.Clone(updates), func(e entry) bool { return e.Node != name })
			if err := p.fold(&s, own); err != nil {
				return nil, err
			}
		}
		for _, to := range b.pick(s) {
			if to != End && !slices.Contains(b.targets, to) {
				return nil, fmt.Errorf("the branch from %q chose %q, which is not among its targets", name, to)
			}
			picked = append(picked, to)
		}
	}
	return picked, nil
}

// follow adds to e what a node's plain edges and joins lead to.
func (w *wiring[S]) follow(name string, e *entry) {
	for _, edge := range w.plain {
		if edge.From == name {
			e.Next = append(e.Next, edge.To)
		}
	}
	for _, j := range w.joins {
		if !slices.Contains(j.from, name) {
			continue
		}
		key := strings.Join(j.from, "/") + "/" + j.to
		put(&e.Joins, key, sortedSet(append([]string{name}, e.Joins[key]...)))
		if len(e.Joins[key]) == len(j.from) {
			delete(e.Joins, key)
			e.Next = append(e.Next, j.to)
		}
	}
}

// A job is a task of the open step that has yet to finish.
type job struct {
	node  string
	item  int
	input []byte
}

func (p *position[S, U]) pending() (jobs []job, _ error) {
	for _, name := range p.next {
		inputs, first, err := p.inputs(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for i, input := range inputs {
			if !slices.ContainsFunc(p.writes, func(e entry) bool { return e.Node == name && e.Item == first+i }) {
				jobs = append(jobs, job{name, first + i, input})
			}
		}
	}
	return jobs, nil
}

// inputs lists what each of a node's tasks is given, and the first one's item number.
func (p *position[S, U]) inputs(name string) (inputs [][]byte, first int, err error) {
	n, ok := p.nodes[name]
	if !ok {
		return nil, 0, errNodeGone
	}
	if n.items == nil {
		state, err := p.snapshot()
		return [][]byte{state}, 0, err
	}
	s := p.state
	if p.unedited != nil {
		if s, err = decode[S](p.unedited); err != nil {
			return nil, 0, err
		}
	}
	inputs, err = n.items(s)
	return inputs, 1, err
}

func (p *position[S, U]) snapshot() (_ []byte, err error) {
	if p.encoded == nil {
		p.encoded, err = encode(&p.state)
	}
	return p.encoded, err
}

func (p *position[S, U]) checkpoint(j *journal) (c Checkpoint[S], err error) {
	c.Seq, c.Pauses = j.status()
	c.Next = slices.Clone(p.next)
	for _, w := range p.writes {
		if w.Item == 0 {
			c.Next = without(c.Next, w.Node)
		}
	}
	state, err := p.snapshot()
	if err != nil {
		return c, err
	}
	c.State, err = decode[S](state)
	return c, err
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == name })
}
