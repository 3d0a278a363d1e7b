package main

import (
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard"
)

// gcPercent is below Go's 100 because the collector also leaves room in
// proportion to the stacks, which are most of what waiting questions hold.
const gcPercent = 60

func (c *cli) run() *cobra.Command {
	return &cobra.Command{Use: "run", Short: "Answer on each configured platform until SIGINT or SIGTERM", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			bot, err := switchboard.New(switchboard.Config{File: c.path})
			if err != nil {
				return wrongCall{err}
			}
			slog.SetDefault(bot.Logger())
			return bot.Run(ctx)
		}}
}
