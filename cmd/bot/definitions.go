package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/app"
	"github.com/switchboard/switchboard/internal/database/definitions/draft"
)

func (c *cli) definitions() *cobra.Command {
	cmd := &cobra.Command{Use: "definitions", Short: "Work with a database's definitions file", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return wrongCall{errors.New("want `bot definitions draft`")} }}
	cmd.AddCommand(&cobra.Command{Use: "draft [DATABASE]", Short: "Print a first definitions file", Args: cobra.MaximumNArgs(1),
		RunE: c.withApp(draftDefinitions)})
	return cmd
}

func draftDefinitions(s session, a *app.App, args []string) error {
	var names []string
	for _, db := range a.Databases {
		if len(args) == 0 && len(a.Databases) == 1 || len(args) == 1 && args[0] == db.Name() {
			text, err := draft.Write(s.ctx, db)
			fmt.Print(text)
			return err
		}
		names = append(names, db.Name())
	}
	if names == nil {
		return wrongCall{errors.New("there is no database: add a [[databases]] section")}
	}
	return wrongCall{fmt.Errorf("name one of the databases: %s", strings.Join(names, ", "))}
}
