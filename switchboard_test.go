package switchboard_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard"
	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/model"
)

const (
	shop     = "[[databases]]\nname = 'shop'\nurl = 'shop.csv'\n"
	sumQuery = `{"query": "SELECT sum(total) AS revenue FROM shop"}`
	askBack  = `{"question": "Which shop?", "choices": ["North", "South"]}`
)

func expertCalled(name string) switchboard.Expert {
	return func(m model.Model) (*agents.Expert, error) {
		return agents.New(agents.Config{Profile: agents.Profile{Name: name, Description: "Rhymes."}, Model: m, Instructions: "Rhyme."})
	}
}

func toolCalled(name string) agents.Tool {
	return agents.NewTool(name, "Says who is on call.", func(context.Context, agents.Work, struct{}) (agents.Result, error) {
		return agents.Result{Text: "Olu is on call"}, nil
	})
}

func TestTheConfigCanNameAProgramsExpert(t *testing.T) {
	o := newOffice(t, nil)
	o.start(switchboard.Config{Experts: []switchboard.Expert{expertCalled("poet")}},
		"[router.examples]\npoet = ['A limerick, please']\n[[channels]]\nid = 'verse'\nexperts = ['poet']")
	o.shows(o.say("verse", "Anything"), "Here you are.", "poet expert")
	o.shows(o.say("lobby", "help"), "`poet:` Rhymes.", "`general:`", "`think:` Weighs")
	o.shows(o.say("lobby", "Anything"), "general expert")
	if !strings.Contains(fmt.Sprint(o.model.Requests()), "A limerick, please") {
		t.Error("the router was not given the config's example")
	}
}

func TestAProgramsToolGoesToGeneralAndToWhoeverListsIt(t *testing.T) {
	o := newOffice(t, script{"on call": calls("on_call", "{}")})
	o.start(switchboard.Config{Tools: []agents.Tool{toolCalled("on_call")}},
		"[[experts]]\nname = 'ops'\ndescription = 'Operations.'\ntools = ['on_call']")
	o.shows(o.say("a", "Who is on call?"), "Olu is on call", "general expert")
	o.shows(o.say("b", "ops: Who is on call?"), "Olu is on call", "ops expert")
}

func TestAProgramCanOpenADatabaseForTheSQLExpert(t *testing.T) {
	o := newOffice(t, script{"revenue": calls("run_sql", sumQuery)})
	db, err := sql.Open(sql.OpenConfig{Name: "ledger", URL: filepath.Join(o.dir, "shop.csv")})
	o.must(err)
	defer db.DB.Close()
	own := func(m model.Model) (*agents.Expert, error) {
		return sql.New(sql.Config{Model: m, Databases: []sql.Database{db}})
	}
	o.start(switchboard.Config{Experts: []switchboard.Expert{own}}, "")
	o.shows(o.say("a", "sql: What is the revenue?"), "742", "from ledger", "sql expert")
}

func TestAProgramsPlatformGetsFilesAccessAndLimits(t *testing.T) {
	o := newOffice(t, script{"first rows of costs.csv": calls("run_sql", `{"query": "SELECT * FROM costs"}`)})
	o.start(switchboard.Config{}, "[access]\ndeny_channels = ['closed']\n[limits]\nquestions_per_user_per_minute = 1")
	o.shows(o.say("closed", "Hello"), "not enabled in this channel")
	o.shows(o.say("a", "", adapters.Attachment{Name: "costs.csv", URL: "item,cost\nQuarzlampe,5\n"}), "Quarzlampe", "sql expert")
	o.shows(o.say("a", "Hello"), "limit of 1 question a minute")
}

func TestMemoryAndPausesOutliveTheBot(t *testing.T) {
	o := newOffice(t, script{"sales": calls("ask_user", askBack)})
	o.start(switchboard.Config{}, "")
	o.say("a", "I like quinces")
	prompt := o.say("a", "How are sales?")
	o.stop()

	o.start(switchboard.Config{}, "")
	o.shows(o.click(prompt, "olu", "South"), "Only the person who asked")
	o.shows(o.click(prompt, "ada", "South"), "answered: South", "general expert")
	if !strings.Contains(o.lastRequest().Body, "quinces") {
		t.Error("the earlier turn was forgotten")
	}
	o.shows(o.click(prompt, "ada", "North"), "no longer open")
}

func TestStartUpNamesAnEntryThatIsNoID(t *testing.T) {
	o := newOffice(t, nil)
	o.start(switchboard.Config{}, "[access]\ndeny_users = ['@ada']")
	o.until("the log says so", func() bool { return strings.Contains(o.log.String(), `deny_users: \"@ada\" is not a user id`) })
}

func TestNewNamesThePartAtFault(t *testing.T) {
	o := newOffice(t, nil)
	experts := func(list ...switchboard.Expert) switchboard.Config { return switchboard.Config{Experts: list} }
	broken := func(model.Model) (*agents.Expert, error) { return nil, errors.New("no ink") }
	for _, tc := range []struct {
		cfg            switchboard.Config
		sections, want string
	}{
		{experts(broken), "", "Config.Experts[0]: no ink"},
		{experts(expertCalled("poet"), expertCalled("poet")), "", `Config.Experts[1].name: "poet" is taken`},
		{experts(expertCalled("My Poet")), "", "lower-case"},
		{experts(expertCalled("poet")), "[[channels]]\nid = 'a'\nexperts = ['peot']", `channels[0].experts: "peot"`},
		{switchboard.Config{Tools: []agents.Tool{toolCalled("calculate")}}, "", `another tool is called "calculate"`},
		{switchboard.Config{Adapters: []adapters.Adapter{platform{o}}}, "", `another platform is called "office"`},
		{switchboard.Config{}, "[discord]\ntoken = '${NO_SUCH_VARIABLE}'", "discord.token: the environment variable"},
	} {
		if _, err := o.build(tc.cfg, tc.sections); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("New = %v, want %q", err, tc.want)
		}
	}
}
