package router

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/internal/panics"
	"github.com/switchboard/switchboard/internal/text/clip"
	"github.com/switchboard/switchboard/model"
)

// semantic routes by a question's likeness to each expert's examples and to
// the lines that say what the expert has.
type semantic struct {
	embedder *model.Embedder
	margin   float64
	vectors  *lru.Cache[string, []float32]
}

// semanticWait bounds the delay that a slow embeddings server adds to a question.
const semanticWait = 2 * time.Second

func newSemantic(embedder *model.Embedder, margin float64) *semantic {
	vectors, _ := lru.New[string, []float32](2048) // fails only for a size below 1
	return &semantic{embedder, margin, vectors}
}

// route returns "" unless it is sure in time. A slow search is left to finish,
// since a server such as Ollama abandons loading a model when its caller leaves.
func (s *semantic) route(ctx context.Context, question string, open []candidate) (string, error) {
	var route string
	done := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		done <- panics.Catch(func() (err error) {
			route, err = s.search(ctx, question, open)
			return err
		})
	}()
	select {
	case err := <-done:
		return route, err
	case <-time.After(semanticWait):
		return "", errors.New("the embeddings server is slow")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *semantic) search(ctx context.Context, question string, open []candidate) (string, error) {
	asked, err := s.embedder.Query(ctx, clip.Runes(question, 500))
	if err != nil {
		return "", err
	}
	route, best, second := "", -1.0, -1.0
	for _, c := range open {
		likeness, err := s.nearest(ctx, asked,
			slices.Concat(c.Examples, strings.FieldsFunc(c.Detail, func(r rune) bool { return r == '\n' })))
		if err != nil {
			return "", err
		}
		if likeness > best {
			route, best, likeness = c.Name, likeness, best
		}
		second = max(second, likeness)
	}
	if best-second < s.margin {
		return "", nil
	}
	return route, nil
}

func (s *semantic) nearest(ctx context.Context, asked []float32, examples []string) (best float64, err error) {
	vectors := make([][]float32, len(examples))
	var group errgroup.Group
	group.SetLimit(8)
	for i, example := range examples {
		var known bool
		if vectors[i], known = s.vectors.Get(example); known {
			continue
		}
		group.Go(func() error {
			return panics.Catch(func() (err error) {
				if vectors[i], err = s.embedder.Query(ctx, clip.Runes(example, 500)); err == nil {
					s.vectors.Add(example, vectors[i])
				}
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	for _, vector := range vectors {
		var cosine float32
		for i := range min(len(asked), len(vector)) {
			cosine += asked[i] * vector[i]
		}
		best = max(best, float64(cosine))
	}
	return best, nil
}
