package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/switchboard/switchboard/internal/bot/config"
)

// rules asks when the day begins, who is in charge, and how much may be spent.
func (w *interview) rules() {
	w.section("[bot]")
	w.set("time_zone", w.askUntil("Time zone for dates, schedules and budgets", localZone(), checkZone))
	w.line("follow_threads = true # answer the asker's follow-ups in a thread without a mention")
	if w.has("[discord]") {
		fmt.Println("On Discord, following a thread and reading other people's messages need the Message Content Intent.")
		w.section("[discord]")
		w.line("message_content = %t", w.yes("Have you switched it on, on the Bot page of the developer portal?"))
	}
	public := w.yes("Is the server public, so that strangers can talk to the bot?")
	w.admins()
	if public {
		w.guard()
	}
	w.budgets(public)
}

// localZone returns the name of this machine's zone, which the time package does not tell.
func localZone() string {
	link, _ := os.Readlink("/etc/localtime") // empty on failure
	_, linked, _ := strings.Cut(link, "zoneinfo/")
	if zone := cmp.Or(os.Getenv("TZ"), linked); checkZone(zone) == nil {
		return strings.Replace(zone, "Etc/UTC", "UTC", 1)
	}
	return "UTC"
}

func checkZone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return errors.New("give a name such as Asia/Seoul, America/New_York or UTC")
	}
	return nil
}

func (w *interview) admins() {
	split := func(answer string) []string {
		return strings.FieldsFunc(answer, func(r rune) bool { return strings.ContainsRune(`, "'`, r) })
	}
	fmt.Println("An admin can stop anyone's question and has every right. The bot tells you your id if you write `whoami` to it.")
	ids := split(w.askUntil("The admins' user ids (Enter for none yet)", "", func(answer string) error {
		if (&config.Config{Access: config.Access{Admins: split(answer)}}).CheckIDs(false) != nil {
			return errors.New("give ids such as U012AB3CD or 80351110224678912, not names")
		}
		return nil
	}))
	for i, id := range ids {
		ids[i] = strconv.Quote(id)
	}
	w.section("[access]")
	w.line("admins = [%s]", strings.Join(ids, ", "))
}

// guard sets what docs/public-server.md advises.
func (w *interview) guard() {
	w.section("[access]")
	w.line("direct_messages = false # moderators cannot see them")
	for _, right := range []string{"model", "reset", "schedules"} {
		w.section("[access." + right + "] # only the admins, and those listed here")
		w.line("users = []\nroles = []")
	}
	w.section("[limits]")
	w.line("questions_per_user_per_minute = 5\nquestion_characters = 4000\nrefusal_window = \"10m\"")
	fmt.Println("Direct messages are off, and only admins may change the model, reset or schedule.")
	if w.has("[[databases]]") || w.has("[[documents]]") {
		fmt.Println("Every member can read all of your data through the bot, unless you give each source `channels` or `users`.")
	}
}

func (w *interview) budgets(public bool) {
	fmt.Println("Budgets are in tokens a day, and 0 means no limit. A question takes some thousands.")
	w.section("[limits]")
	for _, budget := range []struct{ key, question, ifPublic string }{
		{"tokens_per_user_per_day", "Budget for each person", "100000"},
		{"tokens_per_day", "Budget for everyone together", "2000000"},
	} {
		suggestion := "0"
		if public {
			suggestion = budget.ifPublic
		}
		w.line("%s = %d", budget.key, w.askNumber(budget.question, suggestion, 0))
	}
	interval, each := "5m", 10
	if public {
		interval, each = "1h", 3
	}
	w.line("schedule_interval = %q\nschedules_per_user = %d", interval, each)
}
