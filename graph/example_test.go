package graph_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/switchboard/switchboard/graph"
)

// A refund is priced item by item, in parallel, and waits for a person if it is large.
func Example() {
	type Refund struct {
		Items  []string
		Total  int
		Status string
	}
	type Change struct {
		Items  []string
		Amount int
		Status string
	}
	b := graph.New(func(r *Refund, changes []Change) error {
		for _, c := range changes {
			r.Items, r.Total, r.Status = append(r.Items, c.Items...), r.Total+c.Amount, c.Status
		}
		return nil
	})
	graph.FanOut(b, "price", func(r Refund) []string { return r.Items }, func(_ context.Context, item string) (Change, error) {
		return Change{Amount: map[string]int{"desk": 240, "lamp": 35}[item]}, nil
	})
	b.Node("approve", func(ctx context.Context, r Refund) (Change, error) {
		name, err := graph.Interrupt[string](ctx, "approver", fmt.Sprintf("Who approves %d?", r.Total))
		return Change{Status: "approved by " + name}, err
	})
	b.Edge(graph.Start, "price")
	b.Branch("price", func(r Refund) []string {
		if r.Total > 100 {
			return []string{"approve"}
		}
		return nil
	}, "approve", graph.End)
	g, err := b.Compile(graph.Config{Store: new(graph.MemoryStore)})
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	paused, err := graph.Wait(g.Run(ctx, "refund-1", Change{Items: []string{"desk", "lamp"}}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(paused.Pauses[0].Question))

	// With a durable store, this could be another process on another day.
	done, err := graph.Wait(g.Resume(ctx, "refund-1", map[string]any{paused.Pauses[0].ID: "Ada"}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(done.State.Items, " and "), done.State.Status)
	// Output:
	// "Who approves 275?"
	// desk and lamp approved by Ada
}

func nestedEdges() []graph.Edge {
	inner, outer := graph.New(reduce), graph.New(reduce)
	inner.Node("model", returns(state{}))
	inner.Node("tools", returns(state{}))
	inner.Edge(graph.Start, "model")
	inner.Branch("model", func(state) []string { return nil }, "tools", graph.End)
	inner.Edge("tools", "model")
	expert, err := inner.Compile(graph.Config{})
	if err != nil {
		log.Fatal(err)
	}
	graph.Subgraph(outer, "sql", expert, func(s state) state { return s }, func(s state) state { return s })
	outer.Edge(graph.Start, "sql")
	outer.Edge("sql", graph.End)
	g, err := outer.Compile(graph.Config{})
	if err != nil {
		log.Fatal(err)
	}
	return g.Edges()
}

func ExampleASCII() {
	fmt.Print(graph.ASCII(nestedEdges()))
	// Output:
	// START --> sql
	// sql   --> END
	//
	// +- sql -----------------+
	// | START --> model       |
	// | model -?> tools | END |
	// | tools --> model       |
	// +-----------------------+
}

func ExampleMermaid() {
	fmt.Print(graph.Mermaid(nestedEdges()))
	// Output:
	// flowchart TD
	//   n0(["START"])
	//   subgraph n1 ["sql"]
	//     direction TB
	//     n1_0(["START"])
	//     n1_1["model"]
	//     n1_2["tools"]
	//     n1_3(["END"])
	//     n1_0 --> n1_1
	//     n1_1 -.-> n1_2
	//     n1_1 -.-> n1_3
	//     n1_2 --> n1_1
	//   end
	//   n2(["END"])
	//   n0 --> n1
	//   n1 --> n2
}
