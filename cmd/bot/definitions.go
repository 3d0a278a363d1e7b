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
		RunE: func(*cobra.Command, []string) error {
			return wrongCall{errors.New("want `bot definitions draft` or `bot definitions export`")}
		}}
	cmd.AddCommand(&cobra.Command{Use: "draft [DATABASE]", Short: "Print a first definitions file", Args: cobra.MaximumNArgs(1),
		RunE: c.configured(draftDefinitions)})
	cmd.AddCommand(&cobra.Command{Use: "export [DATABASE]", Short: "Print the definitions that were learned in the chat",
		Args: cobra.MaximumNArgs(1), RunE: c.withApp(exportDefinitions)})
	return cmd
}

// draftDefinitions loads no definitions: a draft comes from the database alone, and their file may be yet to be written.
func draftDefinitions(s session, args []string) error {
	for i := range s.cfg.Databases {
		s.cfg.Databases[i].Definitions, s.cfg.Databases[i].DBT = "", ""
	}
	return s.withApp(printDraft, args)
}

func printDraft(s session, a *app.App, args []string) error {
	i, err := chosenDatabase(a, args)
	if err != nil {
		return err
	}
	text, err := draft.Write(s.ctx, a.Databases[i])
	fmt.Print(text)
	return err
}

func exportDefinitions(s session, a *app.App, args []string) error {
	i, err := chosenDatabase(a, args)
	if err != nil {
		return err
	}
	store, err := s.open()
	if err != nil {
		return err
	}
	defer store.Close()
	text, misfits, err := a.LearnedDefinitions(s.ctx, store, i)
	if len(misfits) > 0 {
		s.log.Warn("some learned definitions no longer fit the definitions file, and are left out", "definitions", misfits)
	}
	if text != "" {
		fmt.Print("# Put these in the definitions file, each in place of any entry with its name.\n\n", text)
	} else if err == nil {
		s.log.Info("nothing has been learned that the definitions file lacks")
	}
	return err
}

// chosenDatabase returns the index of the one that args name, or of the only one.
func chosenDatabase(a *app.App, args []string) (int, error) {
	var names []string
	for i, db := range a.Databases {
		if len(args) == 0 && len(a.Databases) == 1 || len(args) == 1 && args[0] == db.Name() {
			return i, nil
		}
		names = append(names, db.Name())
	}
	if names == nil {
		return 0, wrongCall{errors.New("there is no database: add a [[databases]] section")}
	}
	return 0, wrongCall{fmt.Errorf("name one of the databases: %s", strings.Join(names, ", "))}
}
