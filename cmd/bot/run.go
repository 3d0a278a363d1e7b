package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard"
)

func (c *cli) run() *cobra.Command {
	return &cobra.Command{Use: "run", Short: "Answer on each configured platform until SIGINT or SIGTERM", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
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
