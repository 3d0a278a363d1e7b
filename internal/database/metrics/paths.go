package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/database/definitions"
)

var errTwoWays = errors.New("the definitions must choose, with a join or with via")

// join adds the joins that lead from the part's table to another, through each of via in turn.
func (p *part) join(table string, via []string) {
	has := func(table string) int {
		return slices.IndexFunc(p.joins, func(j definitions.Join) bool { return j.To == table })
	}
	if table == p.home {
		return
	}
	from := p.home
	// Stops before the part's own table are behind it.
	for _, stop := range append(slices.Clone(via[slices.Index(via, p.home)+1:]), table) {
		if stop != table && p.reach(stop)[table] == nil {
			continue
		}
		path, err := p.path(from, stop)
		if err != nil {
			p.fail(err)
			return
		}
		for _, j := range path {
			switch i := has(j.To); {
			case j.To == p.home, i >= 0 && p.joins[i].From != j.From:
				p.fail(fmt.Errorf("it would need %s in two roles at once", j.To))
			case i < 0:
				p.joins = append(p.joins, j)
			}
		}
		from = stop
	}
}

// steps lists the joins from a table that repeat none of its rows.
func (c *Catalog) steps(from string) (steps []definitions.Join) {
	for _, j := range c.Joins {
		switch {
		case j.From == j.To, c.Table(j.From).Instead != "", c.Table(j.To).Instead != "":
		case j.From == from:
			steps = append(steps, j)
		case j.To == from && slices.Equal(j.FromColumns, []string{c.Table(j.From).Key}): // one to one
			back := definitions.Join{From: j.To, To: j.From, FromColumns: j.ToColumns, ToColumns: j.FromColumns}
			if !slices.ContainsFunc(c.Joins, func(o definitions.Join) bool { return o.From == back.From && o.To == back.To }) {
				steps = append(steps, back)
			}
		}
	}
	return steps
}

// paths returns, for each table that from leads to, up to two of the shortest ways there.
func (c *Catalog) paths(from string) map[string][][]definitions.Join {
	found := map[string][][]definitions.Join{from: {nil}}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		for _, step := range c.steps(queue[0]) {
			if found[step.To] == nil {
				queue = append(queue, step.To)
			}
			for _, way := range found[step.From] {
				known := found[step.To]
				if len(known) == 0 || len(known) == 1 && len(known[0]) == len(way)+1 {
					found[step.To] = append(known, append(slices.Clone(way), step))
				}
			}
		}
	}
	return found
}

func (c *Catalog) path(from, to string) ([]definitions.Join, error) {
	switch ways := c.reach(from)[to]; len(ways) {
	case 1:
		return ways[0], nil
	case 2:
		return nil, fmt.Errorf("%s leads to %s in two ways, by %s and by %s; %w", from, to, route(ways[0]), route(ways[1]),
			errTwoWays)
	}
	for _, t := range c.Tables {
		if reach := c.reach(t.Name); reach[from] != nil && reach[to] != nil {
			return nil, fmt.Errorf("one row of %s can go with several of %s, so that would count rows twice", from, to)
		}
	}
	return nil, fmt.Errorf("no join leads from %s to %s", from, to)
}

// reach is paths, remembered.
func (c *Catalog) reach(from string) map[string][][]definitions.Join {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ways[from] == nil {
		c.ways[from] = c.paths(from)
	}
	return c.ways[from]
}

func route(way []definitions.Join) string {
	var steps []string
	for _, j := range way {
		steps = append(steps, j.From+"."+strings.Join(j.FromColumns, "+"))
	}
	return strings.Join(steps, ", ")
}
