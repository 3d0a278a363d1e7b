package zipped

import (
	"encoding/xml"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Node is an XML element or, if it has no name, text. Names are without their
// namespaces, which differ between the editions of a format. A nil Node is an empty one.
type Node struct {
	Name     string
	attrs    []xml.Attr
	children []*Node
	text     string
}

// Children returns the elements and texts in n.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Child follows a path of names, each to the first child so called.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		i := slices.IndexFunc(n.Children(), func(c *Node) bool { return c.Name == name })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// All yields the elements of this name at any depth, but none that is within another.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(name, yield) }
}

func (n *Node) walk(name string, yield func(*Node) bool) bool {
	for _, c := range n.Children() {
		if c.Name == name && !yield(c) || c.Name != name && !c.walk(name, yield) {
			return false
		}
	}
	return true
}

// First returns the first of All, or nil.
func (n *Node) First(name string) *Node {
	for found := range n.All(name) {
		return found
	}
	return nil
}

// Text returns all the text within n.
func (n *Node) Text() string {
	if n != nil && n.Name == "" {
		return n.text
	}
	var text strings.Builder
	for c := range n.All("") {
		text.WriteString(c.text)
	}
	return text.String()
}

// Attr returns the value of an attribute, or "".
func (n *Node) Attr(name string) string { return n.attr(name, false) }

// Ref is Attr for one that names a relationship, which may share its name with another.
func (n *Node) Ref(name string) string { return n.attr(name, true) }

func (n *Node) attr(name string, relationship bool) string {
	if n == nil {
		return ""
	}
	for _, a := range n.attrs {
		if a.Name.Local == name && strings.HasSuffix(a.Name.Space, "/relationships") == relationship {
			return a.Value
		}
	}
	return ""
}

// Int returns an attribute as a number of 32 bits, or 0.
func (n *Node) Int(name string) int {
	value, _ := strconv.ParseInt(n.Attr(name), 10, 32) // out of range, it is the nearest
	return int(value)
}
