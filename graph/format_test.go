package graph_test

import (
	"strings"
	"testing"

	"github.com/switchboard/switchboard/graph"
)

// pausedThread is a thread in the stored format, which every release must be able to resume.
const pausedThread = `{"op":"input","update":{"log":["in"]},"next":["a"]}
{"op":"step","node":"a","update":{"log":["a"]},"next":["b"]}
{"op":"step","node":"b","update":{"log":["b"]},"next":["sub","z"]}
{"op":"write","node":"z","update":{"log":["z"]}}
{"op":"step","in":"3.sub//","node":"s","update":{"log":["s"]},"next":["q"]}
{"op":"pause","pauses":[{"id":"737c31a640e78497","node":"sub/q","question":"q?"}]}`

func stored(t *testing.T, thread string) *rig {
	child := build(t, "S>s s>q", nodes{"q": asks("q"), "s": returns(logs("s again"))}).ready()
	r := build(t, "S>a a>b b>sub b>z", nodes{"sub": nil}).nest(child).ready()
	for i, line := range strings.Split(thread, "\n") {
		if err := r.store.Append(t.Context(), "t", graph.Record{Seq: i + 1, Data: []byte(line)}); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestStoredFormat(t *testing.T) {
	r := stored(t, pausedThread)
	c := r.want("[in a b] next[sub] ?sub/q")(r.current())
	r.want("[in a b s q:y z]")(r.answer(c.Pauses[0], "y"))
	r.runs("z", 0)

	_, err := stored(t, pausedThread+"\n"+`{"op":"teleport"}`).resume(nil)
	mentions(t, err, "teleport", "later release")
}

func FuzzResume(f *testing.F) {
	f.Add(pausedThread)
	f.Add(`{"op":"input","next":["gone"]}` + "\n" + `{"op":"edit","update":{"x":1}}`)
	f.Fuzz(func(t *testing.T, thread string) {
		r := stored(t, thread)
		if _, err := r.resume(nil); err != nil && strings.Contains(err.Error(), "runtime/debug.Stack") {
			t.Fatal(err)
		}
		_, _ = r.current() // any error will do, but not a panic
	})
}
