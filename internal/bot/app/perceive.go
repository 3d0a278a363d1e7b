package app

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/model"
)

// folderCallsPerHour bounds what the scans, pictures and recordings in folders of documents may cost.
const folderCallsPerHour = 200

// openFiles gives pictures to the first model that has vision.
func (a *App) openFiles() error {
	var eyes model.Model
	all := slices.Concat([]config.Model{a.Config.Model}, a.Config.Models)
	if i := slices.IndexFunc(all, func(m config.Model) bool { return m.Vision }); i >= 0 {
		eyes = a.Models[all[i].Name]
	}
	a.Files = perceive.New(eyes, a.transcriber())
	return nil
}

func (a *App) transcriber() *model.Transcriber {
	t := a.Config.Transcription
	if t == nil {
		return nil
	}
	return model.NewTranscriber(model.TranscriberConfig{BaseURL: t.BaseURL, APIKey: t.APIKey, Headers: t.Headers, Name: t.Name,
		Language: t.Language, Timeout: t.Timeout.Duration})
}

// silence is a second of it, as WAV with 16,000 samples of 16 bits.
func silence() []byte {
	const header = "RIFF\x24\x7d\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x00\x7d\x00\x00"
	return append([]byte(header), make([]byte, 32_000)...)
}

func (a *App) transcriptionChecks() []Check {
	t := a.transcriber()
	if t == nil {
		return nil
	}
	return []Check{{"transcription " + t.Name(), func(ctx context.Context) error {
		_, err := t.Text(ctx, "silence.wav", silence())
		return err
	}}}
}
