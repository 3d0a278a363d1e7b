package graph

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// An Edge is a way from one node to another, for drawing.
type Edge struct {
	From, To string
	// Conditional reports that a branch decides whether it is taken.
	Conditional bool
}

// Edges lists the graph's edges as they were added, then those of each
// subgraph, whose names carry their path: "sql/__start__", "sql/tools".
func (g *Graph[S, U]) Edges() []Edge {
	edges := slices.Clone(g.edges)
	for _, c := range g.children {
		for _, e := range c.graph.Edges() {
			edges = append(edges, Edge{c.node + "/" + e.From, c.node + "/" + e.To, e.Conditional})
		}
	}
	return edges
}

// A level is one graph of a drawing, without the paths in its names.
type level struct {
	nodes  []string // nearest to Start first, End last
	edges  []Edge
	nested map[string][]Edge
}

func levelOf(edges []Edge) (l level) {
	for _, e := range edges {
		if parent, from, ok := strings.Cut(e.From, "/"); ok {
			put(&l.nested, parent, append(l.nested[parent], Edge{from, strings.TrimPrefix(e.To, parent+"/"), e.Conditional}))
		} else if !slices.Contains(l.edges, e) {
			l.edges = append(l.edges, e)
		}
	}
	l.nodes = reachable(l.edges)
	for _, e := range l.edges {
		for _, name := range []string{e.From, e.To} {
			if !slices.Contains(l.nodes, name) {
				l.nodes = append(l.nodes, name)
			}
		}
	}
	if slices.Contains(l.nodes, End) {
		l.nodes = append(without(l.nodes, End), End)
	}
	return l
}

func label(name string) string {
	if name == Start || name == End {
		return strings.ToUpper(strings.Trim(name, "_"))
	}
	return name
}

// Mermaid draws edges as a Mermaid flowchart, with conditional edges dotted
// and each subgraph in a box.
func Mermaid(edges []Edge) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	mermaid(&b, levelOf(edges), "n", "  ")
	return b.String()
}

// mermaid numbers the nodes, because a name may be one of Mermaid's keywords.
func mermaid(b *strings.Builder, l level, prefix, indent string) {
	id := func(name string) string { return fmt.Sprint(prefix, slices.Index(l.nodes, name)) }
	for _, name := range l.nodes {
		text := strings.NewReplacer(`"`, "#quot;", "<", "#lt;", "`", "#96;").Replace(label(name))
		switch {
		case l.nested[name] != nil:
			fmt.Fprintf(b, "%ssubgraph %s [\"%s\"]\n%[1]s  direction TB\n", indent, id(name), text)
			mermaid(b, levelOf(l.nested[name]), id(name)+"_", indent+"  ")
			fmt.Fprintf(b, "%send\n", indent)
		case name == Start || name == End:
			fmt.Fprintf(b, "%s%s([\"%s\"])\n", indent, id(name), text)
		default:
			fmt.Fprintf(b, "%s%s[\"%s\"]\n", indent, id(name), text)
		}
	}
	for _, e := range l.edges {
		arrow := "-->"
		if e.Conditional {
			arrow = "-.->"
		}
		fmt.Fprintf(b, "%s%s %s %s\n", indent, id(e.From), arrow, id(e.To))
	}
}

// ASCII draws edges as text: a line for the ways out of each node, where "-->"
// is always taken and "-?>" is a choice, and each subgraph in a box.
func ASCII(edges []Edge) string {
	return strings.Join(ascii(levelOf(edges)), "\n") + "\n"
}

func ascii(l level) (lines []string) {
	width := 0
	for _, name := range l.nodes {
		width = max(width, utf8.RuneCountInString(label(name)))
	}
	for _, name := range l.nodes {
		var always, choices []string
		for _, e := range l.edges {
			if e.From == name && e.Conditional {
				choices = append(choices, label(e.To))
			} else if e.From == name {
				always = append(always, label(e.To))
			}
		}
		if always != nil {
			lines = append(lines, fmt.Sprintf("%-*s --> %s", width, label(name), strings.Join(always, ", ")))
		}
		if choices != nil {
			lines = append(lines, fmt.Sprintf("%-*s -?> %s", width, label(name), strings.Join(choices, " | ")))
		}
	}
	for _, name := range l.nodes {
		if l.nested[name] != nil {
			lines = slices.Concat(lines, []string{""}, box(name, ascii(levelOf(l.nested[name]))))
		}
	}
	return lines
}

func box(title string, content []string) []string {
	width := utf8.RuneCountInString(title) + 2
	for _, line := range content {
		width = max(width, utf8.RuneCountInString(line))
	}
	lines := []string{"+- " + title + " " + strings.Repeat("-", width-utf8.RuneCountInString(title)-1) + "+"}
	for _, line := range content {
		lines = append(lines, fmt.Sprintf("| %-*s |", width, line))
	}
	return append(lines, "+"+strings.Repeat("-", width+2)+"+")
}
