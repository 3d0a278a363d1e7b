package cluster_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/switchboard/switchboard/internal/expert/cluster"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

func TestTextsGroupBySubject(t *testing.T) {
	server := modelsim.New(nil)
	defer server.Close()
	texts := []string{
		"bake the bread dough in a hot oven", "연차 휴가 신청 방법", "the server lost its database connection",
		"knead bread dough before the oven", "연차 휴가 신청 기한", "restart the database server connection pool",
	}
	for name, embedder := range map[string]*model.Embedder{"words": nil, "embeddings": model.NewEmbedder(model.EmbedderConfig{BaseURL: server.URL})} {
		groups, err := cluster.Texts(t.Context(), embedder, texts, 3)
		var got [][]int
		for _, g := range groups {
			got = append(got, g.Members)
		}
		if want := [][]int{{0, 3}, {1, 4}, {2, 5}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, want)
		}
	}
}

func TestRepresentativeIsCentral(t *testing.T) {
	if got := cluster.Vectors([][]float32{{1, 0}, {0, 9}, {1, 1}}, 1); len(got) != 1 || got[0].Representative != 2 {
		t.Errorf("got %v", got)
	}
}

func TestGroupsPartitionTheInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		vectors, k := make([][]float32, random.IntN(30)), random.IntN(12)-1
		for i := range vectors { // few values, so that repeats and zero vectors occur
			vectors[i] = []float32{float32(random.IntN(3) - 1), float32(random.IntN(3) - 1), float32(random.IntN(2))}
		}
		groups := cluster.Vectors(vectors, k)
		var all []int
		for _, g := range groups {
			if all = append(all, g.Members...); !slices.Contains(g.Members, g.Representative) {
				t.Fatalf("group %v lacks its representative", g)
			}
		}
		slices.Sort(all)
		if len(all) != len(vectors) || len(slices.Compact(all)) != len(vectors) || len(groups) > max(k, 1) {
			t.Fatalf("%d vectors, k = %d: got %v", len(vectors), k, groups)
		}
		if again := cluster.Vectors(vectors, k); !reflect.DeepEqual(again, groups) {
			t.Fatalf("got %v, then %v", groups, again)
		}
	}
}
