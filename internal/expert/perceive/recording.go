package perceive

import (
	"cmp"
	"context"
	"log/slog"
	"path"
	"strings"

	"github.com/switchboard/switchboard/internal/text/notice"
)

// MaxRecordingBytes is what OpenAI's server takes.
const MaxRecordingBytes = 25 << 20

func (r *Reader) recording(ctx context.Context, name string, data []byte) (string, error) {
	if len(data) > MaxRecordingBytes {
		return "", notice.RecordingTooLarge.Err(ctx, MaxRecordingBytes>>20)
	}
	// Servers go by the ending, and know Opus by that of its container. The name itself is not theirs to see.
	ending := strings.Replace(strings.ToLower(path.Ext(name)), ".opus", ".ogg", 1)
	return r.once(ctx, data, func() (string, error) {
		text, err := r.ears.Text(ctx, "recording"+ending, data)
		if err != nil {
			slog.WarnContext(ctx, "a recording could not be transcribed", "error", err)
			return "", cmp.Or(ctx.Err(), notice.NotTranscribed.Err(ctx))
		}
		return text, nil
	})
}
