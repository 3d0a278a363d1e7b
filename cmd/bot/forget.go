package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/internal/bot/person"
	"github.com/switchboard/switchboard/internal/bot/record"
	"github.com/switchboard/switchboard/memory"
)

const nameUsage = "also take the turns of this `speaker` that have no user id; may be repeated"

func (c *cli) forget() *cobra.Command {
	var (
		who person.Person
		dry bool
	)
	cmd := &cobra.Command{Use: "forget USER", Short: "Erase one person's data, given their id or platform/id", Args: cobra.ExactArgs(1),
		RunE: c.withStore(func(s session, store *memory.Store, args []string) error {
			if who.User = record.UserID(args[0]); who.User == "" || slices.Contains(who.Names, "") {
				return wrongCall{errors.New("give a user's id, as `bot trace NUMBER` shows it, and no empty name")}
			}
			act, done := person.Forget, "Erased"
			if dry {
				act, done = person.Find, "Would erase"
			}
			data, err := act(s.ctx, store, who)
			if err != nil {
				return err
			}
			counts := data.Counts()
			if len(counts) > 0 {
				fmt.Printf("%s, of %s: %s.\n", done, who.User, listCounts(counts))
			} else {
				fmt.Printf("Nothing is stored under %s. Give an id, not a name: `bot trace NUMBER` shows a question's asker.\n", who.User)
			}
			if counts["definition"]+counts["example"]+counts["schedule"] > 0 {
				fmt.Println("That ends, for everyone, the definitions that they taught, their verified examples, and their schedules and alerts.")
			}
			fmt.Print(doubts(data))
			fmt.Println("Not searched: other people's turns and files, which may quote or name them; posts on the platform; logs; backups.")
			return nil
		})}
	cmd.Flags().StringArrayVar(&who.Names, "name", nil, nameUsage)
	cmd.Flags().BoolVar(&dry, "dry-run", false, "only say what would be erased")
	return cmd
}

func listCounts(counts map[string]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(kind, " ", counts[kind]))
	}
	return strings.Join(parts, ", ")
}

// doubts says, in lines, what could not be attributed to anyone.
func doubts(data *person.Data) (text string) {
	if len(data.Unattributed) > 0 {
		text = fmt.Sprintf("Left out, since an earlier release did not record whose they are: %s.\n", listCounts(data.Unattributed))
	}
	for _, name := range slices.Sorted(maps.Keys(data.Namesakes)) {
		text += fmt.Sprintf("Of those turns, %d are by someone called %q, as this person was. To include them, add --name %[2]q.\n",
			data.Namesakes[name], name)
	}
	return text
}
