package graph

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// An Edge is an arrow of a drawing. A subgraph's nodes are named by their
// path, such as "sql/tools", and it has a Start and an End of its own.
type Edge struct {
	From, To    string
	Conditional bool
}

// Edges lists the graph's edges, and then those of its subgraphs.
func (g *Graph[S, U]) Edges() []Edge {
	edges := slices.Clone(g.edges)
	for _, name := range slices.Sorted(maps.Keys(g.nodes)) {
		if child := g.nodes[name].child; child != nil {
			for _, e := range child.Edges() {
				edges = append(edges, Edge{name + "/" + e.From, name + "/" + e.To, e.Conditional})
			}
		}
	}
	return edges
}

// level returns the edges directly inside a node, or "." for the top graph, and their nodes in order.
func level(edges []Edge, inside string) (own []Edge, nodes []string) {
	for _, e := range edges {
		if path.Dir(e.From) == inside {
			own = append(own, e)
			if !slices.Contains(nodes, e.From) {
				nodes = append(nodes, e.From)
			}
		}
	}
	for _, e := range own {
		if !slices.Contains(nodes, e.To) {
			nodes = append(nodes, e.To)
		}
	}
	if i := slices.Index(nodes, path.Join(inside, Start)); i > 0 {
		nodes = slices.Insert(slices.Delete(nodes, i, i+1), 0, path.Join(inside, Start))
	}
	return own, nodes
}

func label(node string) string { return strings.Trim(path.Base(node), "_") }

// Mermaid draws edges as a Mermaid flowchart. Conditional edges are dotted.
func Mermaid(edges []Edge) string {
	var b strings.Builder
	ids := map[string]string{}
	var draw func(inside, indent string)
	draw = func(inside, indent string) {
		own, nodes := level(edges, inside)
		for _, node := range nodes {
			ids[node] = fmt.Sprint("n", len(ids))
			text := strings.ReplaceAll(label(node), `"`, "#quot;")
			if nested, _ := level(edges, node); len(nested) > 0 {
				fmt.Fprintf(&b, "%ssubgraph %s [\"%s\"]\n", indent, ids[node], text)
				draw(node, indent+"  ")
				fmt.Fprintf(&b, "%send\n", indent)
			} else {
				fmt.Fprintf(&b, "%s%s(\"%s\")\n", indent, ids[node], text)
			}
		}
		for _, e := range own {
			fmt.Fprintf(&b, "%s%s %s %s\n", indent, ids[e.From], map[bool]string{false: "-->", true: "-.->"}[e.Conditional], ids[e.To])
		}
	}
	b.WriteString("flowchart TD\n")
	draw(".", "  ")
	return b.String()
}

// ASCII draws edges as text: a line for each node, with each subgraph in a box
// under its node. Conditional edges are dotted.
func ASCII(edges []Edge) string { return strings.Join(asciiLines(edges, "."), "\n") + "\n" }

func asciiLines(edges []Edge, inside string) (lines []string) {
	own, nodes := level(edges, inside)
	for _, node := range nodes {
		targets := map[bool][]string{}
		for _, e := range own {
			if e.From == node {
				targets[e.Conditional] = append(targets[e.Conditional], label(e.To))
			}
		}
		if len(targets[false]) > 0 {
			lines = append(lines, label(node)+" --> "+strings.Join(targets[false], " & "))
		}
		if len(targets[true]) > 0 {
			lines = append(lines, label(node)+" ..> "+strings.Join(targets[true], " | "))
		}
		nested, width := asciiLines(edges, node), 0
		if len(nested) == 0 {
			continue
		}
		for _, line := range nested {
			width = max(width, len([]rune(line)))
		}
		border := "  +" + strings.Repeat("-", width+2) + "+"
		lines = append(lines, border)
		for _, line := range nested {
			lines = append(lines, fmt.Sprintf("  | %-*s |", width, line))
		}
		lines = append(lines, border)
	}
	return lines
}
