package app

import (
	"log/slog"
	"os"

	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/bot/trace"
)

// Logger returns a logger whose lines carry the number of their question. It
// writes to own or, if that is nil, to standard error as cfg says.
func Logger(cfg config.Log, own *slog.Logger) *slog.Logger {
	if own != nil {
		return slog.New(trace.Handler{Handler: own.Handler()})
	}
	var level slog.Level
	_ = level.UnmarshalText([]byte(cfg.Level)) // the config has been checked
	options := &slog.HandlerOptions{Level: level}
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, options)
	if cfg.Format == "json" {
		handler = slog.NewJSONHandler(os.Stderr, options)
	}
	return slog.New(trace.Handler{Handler: handler})
}
