package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard"
)

func (c *cli) run() *cobra.Command {
	return &cobra.Command{Use: "run", Short: "Answer on each configured platform until SIGINT or SIGTERM; SIGHUP reloads the config",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if os.Getenv("GOGC") == "" {
				paceCollector(time.Time{})
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			hangUps := catchHangUps()
			bot, err := switchboard.New(switchboard.Config{File: c.path})
			if err != nil {
				return wrongCall{err}
			}
			slog.SetDefault(bot.Logger())
			go reloadAt(ctx, hangUps, bot)
			return bot.Run(ctx)
		}}
}
