package config

import "cmp"

// Transcription is [transcription].
type Transcription struct {
	BaseURL  string            `toml:"base_url"`
	APIKey   string            `toml:"api_key"`
	Headers  map[string]string `toml:"headers"`
	Name     string            `toml:"name"`
	Language string            `toml:"language"`
	Timeout  Duration          `toml:"timeout"`
}

func (t *Transcription) inherit(from Model) {
	if t == nil || t.BaseURL != "" {
		return
	}
	t.BaseURL, t.APIKey = from.BaseURL, cmp.Or(t.APIKey, from.APIKey)
	if t.Headers == nil {
		t.Headers = from.Headers
	}
}
