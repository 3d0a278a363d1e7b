package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sashabaranov/go-openai"
)

// embedBatch is the most texts that every common server takes in one request.
const embedBatch = 32

// EmbedderConfig says which embedding model to call.
type EmbedderConfig struct {
	// BaseURL ends in the API's version, such as /v1. Empty means OpenAI.
	BaseURL string
	APIKey  string
	// Headers are as in [Config]. The pointer, which may be nil, keeps this struct comparable.
	Headers *map[string]string
	// Name is the server's name for the model. Empty means text-embedding-3-small.
	Name string
	// QueryPrefix and DocumentPrefix go before each text, for models that were
	// trained with them, such as "query: " and "passage: ".
	QueryPrefix, DocumentPrefix string
	// Timeout bounds one request. Zero means one minute.
	Timeout time.Duration
}

// An Embedder turns texts into vectors of unit length, so that a dot product is
// their cosine. It retries as a [Client] does, and is safe for concurrent use.
type Embedder struct {
	server                      *server
	queryPrefix, documentPrefix string
}

// NewEmbedder returns an embedder, without calling the server.
func NewEmbedder(cfg EmbedderConfig) *Embedder {
	if cfg.Name == "" {
		cfg.Name = string(openai.SmallEmbedding3)
	}
	base := Config{BaseURL: cfg.BaseURL, APIKey: cfg.APIKey, Name: cfg.Name, Timeout: cfg.Timeout}
	if cfg.Headers != nil {
		base.Headers = *cfg.Headers
	}
	return &Embedder{newServer(base.withDefaults(), ""), cfg.QueryPrefix, cfg.DocumentPrefix}
}

// Name is the model's name. Vectors of different models cannot be compared.
func (e *Embedder) Name() string { return e.server.Name }

// Query embeds a question.
func (e *Embedder) Query(ctx context.Context, text string) ([]float32, error) {
	vectors, err := e.embed(ctx, e.queryPrefix, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Documents embeds any number of passages, and returns their vectors in order.
func (e *Embedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	return e.embed(ctx, e.documentPrefix, texts)
}

func (e *Embedder) embed(ctx context.Context, prefix string, texts []string) ([][]float32, error) {
	if err := e.server.validate(); err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	all := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, embedBatch) {
		input := make([]string, len(batch))
		for i, text := range batch {
			if input[i] = prefix + text; input[i] == "" {
				input[i] = " " // an empty text would fail the whole batch
			}
		}
		f := e.server.retry(ctx, true, func() *fault {
			vectors, f := e.request(ctx, input)
			all = append(all, vectors...)
			return f
		})
		switch {
		case f == nil:
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case f.kind == overflow:
			return nil, fmt.Errorf("embed: %w: raise the server's input limit, or choose a model with a longer one", ErrContextOverflow)
		default:
			return nil, fmt.Errorf("embed: %w", f)
		}
	}
	return all, nil
}

func (e *Embedder) request(ctx context.Context, input []string) ([][]float32, *fault) {
	x := e.server.begin(ctx)
	defer x.end()
	resp, err := x.api().CreateEmbeddings(x.ctx, openai.EmbeddingRequestStrings{Input: input, Model: openai.EmbeddingModel(x.Name)})
	if err != nil {
		return nil, x.failure(err)
	}
	if len(resp.Data) != len(input) {
		return nil, x.fail(blank, "name", "%s gave %d vectors for %d texts; name an embedding model", x.Name, len(resp.Data), len(input))
	}
	slices.SortStableFunc(resp.Data, func(a, b openai.Embedding) int { return a.Index - b.Index })
	vectors := make([][]float32, len(input))
	for i, item := range resp.Data {
		if len(item.Embedding) == 0 || len(item.Embedding) != len(resp.Data[0].Embedding) {
			return nil, x.fail(blank, "name", "%s gave empty or uneven vectors; name an embedding model", x.Name)
		}
		vectors[i] = normalize(item.Embedding)
	}
	return vectors, nil
}

func normalize(vector []float32) []float32 {
	var sum float64
	for _, v := range vector {
		sum += float64(v) * float64(v)
	}
	if length := math.Sqrt(sum); length > 0 {
		for i, v := range vector {
			vector[i] = float32(float64(v) / length)
		}
	}
	return vector
}
