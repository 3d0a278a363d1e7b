// Package cluster groups texts by subject, with k-means from a fixed seed: the
// same input always gives the same groups.
package cluster

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/switchboard/switchboard/internal/text/terms"
	"github.com/switchboard/switchboard/model"
)

const (
	termDimensions = 1024
	maxRounds      = 20
)

// A Group is some of the input, by index.
type Group struct {
	// Members are in ascending order, and never empty.
	Members []int
	// Representative is the member nearest to the group's centre.
	Representative int
}

// Texts puts each text in one of at most k groups, which come in the order of
// their first members. It compares embeddings, or words if embedder is nil.
func Texts(ctx context.Context, embedder *model.Embedder, texts []string, k int) ([]Group, error) {
	if embedder == nil {
		return Vectors(termVectors(texts), k), nil
	}
	vectors, err := embedder.Documents(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	return Vectors(vectors, k), nil
}

// Vectors is [Texts] for vectors of one length, compared by their angles. It
// gives fewer than k groups only if fewer than k vectors differ.
func Vectors(vectors [][]float32, k int) []Group {
	if len(vectors) == 0 {
		return nil
	}
	points := make([][]float32, len(vectors))
	for i, v := range vectors {
		points[i] = normalize(slices.Clone(v))
	}
	centres := seed(points, k)
	var groups [][]int
	for range maxRounds {
		next := assign(points, centres)
		if slices.EqualFunc(next, groups, slices.Equal) || groups != nil && len(next) < len(groups) {
			break
		}
		groups, centres = next, nil
		for _, members := range groups {
			centres = append(centres, centre(points, members))
		}
	}
	result := make([]Group, len(groups))
	for g, members := range groups {
		nearest := argmax(len(members), func(i int) float32 { return dot(points[members[i]], centres[g]) })
		result[g] = Group{members, members[nearest]}
	}
	slices.SortFunc(result, func(a, b Group) int { return a.Members[0] - b.Members[0] })
	return result
}

// seed is greedy k-means++: of a few points drawn for being far from the
// centres so far, the one that brings the rest closest is the next centre.
func seed(points [][]float32, k int) [][]float32 {
	const draws, same = 3, 1e-5
	random := rand.New(rand.NewPCG(1, 1))
	gaps := slices.Repeat([]float64{2}, len(points))
	total := 2 * float64(len(points))
	var centres [][]float32
	for len(centres) < max(k, 1) && total > 0 {
		from, fromTotal := gaps, total
		total = math.Inf(1)
		var best []float32
		for range draws {
			drawn := draw(from, random.Float64()*fromTotal)
			next, sum := make([]float64, len(points)), 0.0
			for i, p := range points {
				if gap := min(from[i], 1-float64(dot(p, points[drawn]))); gap > same && i != drawn {
					next[i], sum = gap, sum+gap
				}
			}
			if sum < total {
				best, gaps, total = points[drawn], next, sum
			}
		}
		centres = append(centres, best)
	}
	return centres
}

// draw finds the index at which the running sum of weights passes at.
func draw(weights []float64, at float64) int {
	for i, w := range weights {
		if at -= w; at < 0 {
			return i
		}
	}
	return len(weights) - 1
}

// assign lists the points nearest to each centre that has any.
func assign(points, centres [][]float32) [][]int {
	groups := make([][]int, len(centres))
	for i, p := range points {
		g := argmax(len(centres), func(c int) float32 { return dot(p, centres[c]) })
		groups[g] = append(groups[g], i)
	}
	return slices.DeleteFunc(groups, func(members []int) bool { return len(members) == 0 })
}

func centre(points [][]float32, members []int) []float32 {
	sum := make([]float32, len(points[0]))
	for _, m := range members {
		for d, x := range points[m] {
			sum[d] += x
		}
	}
	return normalize(sum)
}

func argmax(n int, value func(int) float32) int {
	best, top := 0, value(0)
	for i := 1; i < n; i++ {
		if v := value(i); v > top {
			best, top = i, v
		}
	}
	return best
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func normalize(v []float32) []float32 {
	if length := float32(math.Sqrt(float64(dot(v, v)))); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
	return v
}

// termVectors hashes each text's terms, weighted by TF-IDF, into a vector.
func termVectors(texts []string) [][]float32 {
	var analyzer terms.Analyzer
	sorted := make([][]string, len(texts))
	spread := map[string]int{}
	for i, text := range texts {
		sorted[i] = slices.DeleteFunc(analyzer.Terms(text), terms.Filler)
		slices.Sort(sorted[i])
		for _, term := range slices.Compact(slices.Clone(sorted[i])) {
			spread[term]++
		}
	}
	vectors := make([][]float32, len(texts))
	for i, list := range sorted {
		vectors[i] = make([]float32, termDimensions)
		for len(list) > 0 {
			term, count := list[0], 1
			for count < len(list) && list[count] == term {
				count++
			}
			list = list[count:]
			weight := (1 + math.Log(float64(count))) * math.Log(1+float64(len(texts))/float64(spread[term]))
			if spread[term] == 1 {
				weight /= 4 // it likens its text to no other
			}
			hash := crc32.ChecksumIEEE([]byte(term))
			if hash>>31 == 1 {
				weight = -weight // so that collisions cancel out
			}
			vectors[i][hash%termDimensions] += float32(weight)
		}
	}
	return vectors
}
