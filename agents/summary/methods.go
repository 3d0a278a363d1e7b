package summary

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/graph"
	"github.com/switchboard/switchboard/internal/expert/cluster"
	"github.com/switchboard/switchboard/internal/text/notice"
)

const (
	single    = "single"
	mapReduce = "map-reduce"
	clustered = "cluster"

	densityRounds = 3
	mostClusters  = 24
	// mostSteps is never reached: each round of reduce at least halves the parts.
	mostSteps = 64
)

// A method is the nodes that bring the parts down to what one call can take.
// The nodes write and densify follow them.
type method struct {
	name  string
	nodes []string
}

var methods = []method{
	{single, nil},
	{mapReduce, []string{"map", "reduce"}},
	{"refine", []string{"refine"}},
	{"map-refine", []string{"map", "refine"}},
	{clustered, []string{"cluster", "map", "reduce"}},
}

func methodNames() (names []string) {
	for _, m := range methods {
		names = append(names, m.name)
	}
	return names
}

// work is the state of a method.
type work struct {
	Parts   []string
	Summary string
	Size    int
	// Rounds is how many rounds of densifying are left.
	Rounds int
	Notes  []string
}

// A change is saved with the run, so later releases must be able to read it.
type change struct {
	// The Parts of one step's changes together replace those of the work.
	Parts   []string `json:"parts,omitempty"`
	Summary string   `json:"summary,omitempty"`
	Size    int      `json:"size,omitempty"`
	// Rounds is added to that of the work.
	Rounds int      `json:"rounds,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

func apply(w *work, changes []change) error {
	var parts []string
	for _, c := range changes {
		parts = append(parts, c.Parts...)
		w.Summary, w.Size, w.Rounds = c.Summary, max(w.Size, c.Size), w.Rounds+c.Rounds
		w.Notes = append(w.Notes, c.Notes...)
	}
	if parts != nil {
		w.Parts = parts
	}
	return nil
}

func (p *plan) start() change {
	c := change{Parts: p.Parts, Size: p.Size}
	if p.Dense {
		c.Rounds = densityRounds
	}
	return c
}

func (m method) compile() (*graph.Graph[work, change], error) {
	b := graph.New(apply)
	nodes := slices.Concat([]string{graph.Start}, m.nodes, []string{"write"})
	for i, node := range nodes[:len(nodes)-1] {
		next := nodes[i+1]
		switch node {
		case "cluster":
			b.Node(node, represent)
		case "map":
			graph.FanOut(b, node, func(w work) []piece { return pieces(w.Parts, false) }, condense)
		case "reduce":
			graph.FanOut(b, node, func(w work) []piece { return pieces(pack(w.Parts, w.Size), true) }, condense)
		case "refine":
			chain, err := newChain()
			if err != nil {
				return nil, err
			}
			b.Node(node, refine(chain, i > 1))
			b.Contains(node, chain)
		}
		if node == "reduce" || next == "reduce" {
			b.Branch(node, reduceOrWrite, "reduce", "write")
		} else {
			b.Edge(node, next)
		}
	}
	b.Node("write", write)
	b.Node("densify", densify)
	b.Branch("write", densifyOrEnd, "densify", graph.End)
	b.Branch("densify", densifyOrEnd, "densify", graph.End)
	return b.Compile(graph.Config{MaxSteps: mostSteps})
}

func reduceOrWrite(w work) []string {
	if len(pack(w.Parts, w.Size)) > 1 {
		return []string{"reduce"}
	}
	return []string{"write"}
}

func densifyOrEnd(w work) []string {
	if w.Rounds > 0 {
		return []string{"densify"}
	}
	return []string{graph.End}
}

// A piece is one task of map or reduce.
type piece struct {
	Text  string
	N, Of int
	Merge bool
}

func pieces(texts []string, merge bool) (list []piece) {
	for i, text := range texts {
		list = append(list, piece{text, i + 1, len(texts), merge})
	}
	return list
}

// condense takes notes on one piece.
func condense(ctx context.Context, p piece) (change, error) {
	j := jobOf(ctx)
	select {
	case j.slots <- struct{}{}:
		defer func() { <-j.slots }()
	case <-ctx.Done():
		return change{}, ctx.Err()
	}
	if p.Merge {
		agents.Status(ctx, "%s", notice.CombiningNotes.Text(ctx))
	} else {
		agents.Status(ctx, "%s", notice.ReadingPart.Text(ctx, j.begun.Add(1), p.Of))
	}
	notes, remarks, err := j.ask(ctx, task{Text: p.Text, Part: p.N, Parts: p.Of})
	return change{Parts: []string{notes}, Notes: remarks}, err
}

// represent keeps one typical passage of each subject, in the text's order.
func represent(ctx context.Context, w work) (c change, err error) {
	agents.Status(ctx, "%s", notice.GroupingPassages.Text(ctx, len(w.Parts)))
	k := min(int(2*math.Sqrt(float64(len(w.Parts)))), mostClusters)
	embedder := jobOf(ctx).embedder
	groups, err := cluster.Texts(ctx, embedder, w.Parts, k)
	if err != nil && embedder != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "clustering by words, as the embedding model failed", "error", err)
		groups, err = cluster.Texts(ctx, nil, w.Parts, k)
	}
	slices.SortFunc(groups, func(a, b cluster.Group) int { return a.Representative - b.Representative })
	for _, g := range groups {
		c.Parts = append(c.Parts, w.Parts[g.Representative])
	}
	if len(groups) < len(w.Parts) {
		c.Notes = []string{notice.PartsSampled.Text(ctx, len(groups), len(w.Parts))}
	}
	return c, err
}

// A link is the state of the refine chain. The parts travel in the context,
// since a state that held them would be copied once for each of them.
type link struct {
	Done    int      `json:"done,omitempty"`
	Of      int      `json:"of"`
	Notes   string   `json:"notes,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

type partsKey struct{}

func newChain() (*graph.Graph[link, link], error) {
	b := graph.New(func(l *link, updates []link) error {
		*l = updates[0]
		return nil
	})
	b.Node("next", func(ctx context.Context, l link) (link, error) {
		agents.Status(ctx, "%s", notice.RefiningPart.Text(ctx, l.Done+1, l.Of))
		part := ctx.Value(partsKey{}).([]string)[l.Done]
		notes, remarks, err := jobOf(ctx).ask(ctx, task{Text: part, Draft: l.Notes, Part: l.Done + 1, Parts: l.Of})
		remarks = append(remarks, l.Remarks...)
		slices.Sort(remarks)
		return link{l.Done + 1, l.Of, notes, slices.Compact(remarks)}, err
	})
	b.Edge(graph.Start, "next")
	b.Branch("next", func(l link) []string {
		if l.Done < l.Of {
			return []string{"next"}
		}
		return []string{graph.End}
	}, "next", graph.End)
	return b.Compile(graph.Config{MaxSteps: math.MaxInt32})
}

// refine carries one set of notes through the parts, in order. Parts that are
// themselves notes are short, so it takes several at a time.
func refine(chain *graph.Graph[link, link], mapped bool) graph.Node[work, change] {
	return func(ctx context.Context, w work) (change, error) {
		if mapped {
			w.Parts = pack(w.Parts, min(w.Size, partTokens))
		}
		last, err := graph.Call(context.WithValue(ctx, partsKey{}, w.Parts), "chain", chain, link{Of: len(w.Parts)})
		return change{Parts: []string{last.Notes}, Notes: last.Remarks}, err
	}
}

func write(ctx context.Context, w work) (change, error) {
	agents.Status(ctx, "%s", notice.WritingSummary.Text(ctx))
	summary, remarks, err := jobOf(ctx).ask(ctx, task{Text: strings.Join(w.Parts, between), Final: true, shown: w.Rounds == 0})
	return change{Summary: summary, Notes: remarks}, err
}

// densify is one round of chain of density: more of the facts, at the same length.
func densify(ctx context.Context, w work) (change, error) {
	agents.Status(ctx, "%s", notice.MakingDenser.Text(ctx, densityRounds-w.Rounds+1, densityRounds))
	summary, remarks, err := jobOf(ctx).ask(ctx, task{Text: strings.Join(w.Parts, between),
		Draft: w.Summary, Final: true, shown: w.Rounds == 1})
	return change{Summary: summary, Rounds: -1, Notes: remarks}, err
}
