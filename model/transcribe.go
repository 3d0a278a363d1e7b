package model

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sashabaranov/go-openai"
)

// TranscriberConfig says which speech-to-text model to call.
type TranscriberConfig struct {
	// BaseURL is what comes before /audio/transcriptions. Empty means OpenAI.
	BaseURL string
	APIKey  string
	// Headers are as in [Config].
	Headers map[string]string
	// Name is the server's name for the model. Empty means whisper-1.
	Name string
	// Language is an ISO 639-1 code such as "ko". Empty leaves it to the model.
	Language string
	// Timeout bounds one request. Zero means three minutes.
	Timeout time.Duration
}

// A Transcriber turns speech into text. It retries as a [Client] does, and is safe for concurrent use.
type Transcriber struct {
	server   *server
	language string
}

// NewTranscriber returns a transcriber, without calling the server.
func NewTranscriber(cfg TranscriberConfig) *Transcriber {
	base := Config{BaseURL: cfg.BaseURL, APIKey: cfg.APIKey, Headers: cfg.Headers,
		Name: cmp.Or(cfg.Name, openai.Whisper1), Timeout: cmp.Or(cfg.Timeout, 3*time.Minute)}
	return &Transcriber{newServer(base.withDefaults(), "transcription."), cfg.Language}
}

// Name is the model's name.
func (t *Transcriber) Name() string { return t.server.Name }

// Text returns what is said in a recording, whose format the server takes from the end of its name.
func (t *Transcriber) Text(ctx context.Context, name string, recording []byte) (text string, err error) {
	if err := t.server.validate(); err != nil {
		return "", fmt.Errorf("transcription.%w", err)
	}
	f := t.server.retry(ctx, true, func() *fault {
		x := t.server.begin(ctx)
		defer x.end()
		resp, err := x.api().CreateTranscription(x.ctx, openai.AudioRequest{Model: x.Name, Language: t.language,
			FilePath: name, Reader: bytes.NewReader(recording), Format: openai.AudioResponseFormatJSON})
		if err != nil {
			return x.failure(err)
		}
		text = resp.Text
		return nil
	})
	if f != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("transcribe: %w", f))
	}
	return text, nil
}
