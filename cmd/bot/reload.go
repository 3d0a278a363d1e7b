package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/switchboard/switchboard"
)

// catchHangUps is called before the config is read, so that an early SIGHUP neither ends the process nor is lost.
func catchHangUps() <-chan os.Signal {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	return hangUps
}

// reloadAt reloads the config at each signal, until ctx ends.
func reloadAt(ctx context.Context, signals <-chan os.Signal, bot *switchboard.Bot) {
	log := bot.Logger()
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		switch restart, err := bot.Reload(); {
		case err != nil:
			log.Error("the config was not reloaded, and the old one stays in force", "error", err)
		case len(restart) > 0:
			log.Warn("the config is reloaded, but some keys need a restart", "keys", strings.Join(restart, ", "))
		default:
			log.Info("the config is reloaded")
		}
	}
}
