package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/agents/sql"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const storeScript = `
	CREATE TABLE products (id INTEGER PRIMARY KEY, title TEXT);
	CREATE TABLE sales (id INTEGER PRIMARY KEY, product_id INTEGER REFERENCES products (id), sold_on DATE, amount INTEGER);
	INSERT INTO products VALUES (1, 'Matcha'), (2, 'Earl *Grey*');
	INSERT INTO sales VALUES (1, 1, '2026-02-03', 30), (2, 2, '2026-02-28', 12), (3, 1, '2026-03-01', 5);`

func store(t *testing.T) sql.Config {
	return sql.Config{Databases: []sql.Database{open(t, "store", storeScript)}}
}

func step(query string) modelsim.Response {
	return say(fmt.Sprintf(`{"name": "run_sql", "arguments": {"query": %q}}`, query))
}

// askHeld asks in March 2026, of a model whose steps are held to a schema.
func (r rig) askHeld(t *testing.T, text string, history ...agents.Turn) agents.Answer {
	t.Helper()
	m, err := model.New(model.Config{BaseURL: r.URL, Name: modelsim.Name, ContextTokens: 4096, Tools: "schema"})
	must(t, err)
	ctx := agents.WithScope(t.Context(), agents.Scope{Model: m, History: history})
	a, err := r.Ask(ctx, agents.Question{Text: text, Time: time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)})
	must(t, err)
	return a
}

func TestRowsThatAreTheAnswerTakeOneCall(t *testing.T) {
	for statement, want := range map[string]string{
		"SELECT sum(amount) FROM sales":                                              "**47**",
		"```sql\nSELECT min(amount) AS low, 30 - min(amount) AS gap FROM sales\n```": "low: **5** · gap: **25**",
		"SELECT title, id FROM products":                                             `**Matcha** (1), **Earl \*Grey\*** (2)`,
		"SELECT SUM(id) FROM products WHERE id > 2":                                  "There is no value: nothing matched, or what matched has none.",
		"SELECT title FROM products WHERE id > 2":                                    "Nothing matched.",
		// Each row is led by all its names, and followed by its figures.
		"SELECT 'May' AS month, title, id * 5 AS sold FROM products": `**May · Matcha** (5), **May · Earl \*Grey\*** (10)`,
		"SELECT title, id AS a, id * 7 AS b FROM products":           `**Matcha** (a: 1 · b: 7), **Earl \*Grey\*** (a: 2 · b: 14)`,
		"SELECT id, title, title AS a, title AS b FROM products":     "Here are 2 rows of id, title, a, b.",
		// Code adds the join that the keys call for.
		"SELECT title FROM sales WHERE amount = 5": "**Matcha**",
	} {
		r := start(t, store(t), step(statement))
		if a := r.askHeld(t, "What did we sell?"); a.Text != want || len(a.Queries) != 1 || len(r.Requests()) != 1 {
			t.Errorf("%s: %q after %d calls, want %q", statement, a.Text, len(r.Requests()), want)
		}
		lacks(t, r.last(), "ask_user", "calculate", "draw_chart", "(It is")
	}
}

func TestAQuestionThatWantsMoreGetsAnotherStep(t *testing.T) {
	r := start(t, store(t), step("SELECT sum(amount) FROM sales"), say(`{"answer": "They came to 47."}`))
	if a := r.askHeld(t, "매출이 왜 이런지 설명해 줘"); a.Text != "They came to 47." {
		t.Errorf("answer = %q", a.Text)
	}
	has(t, r.last(), "draw_chart")
}

func TestAHeldModelIsKeptAtItsQueryAndThenCodeGivesUp(t *testing.T) {
	r := start(t, store(t), step("SELECT a FROM sales"), step("SELECT b FROM sales"), step("SELECT c FROM sales"), say(`{"answer": "Matcha."}`))
	a := r.askHeld(t, "What sold best?")
	has(t, a.Text+fmt.Sprint(a.Notes), "I will not guess", "No query ran")
	if asked := r.Requests(); len(asked) != 3 || strings.Contains(string(asked[2].Schema), `"answer"`) {
		t.Errorf("%d calls, the last held to %s", len(asked), asked[len(asked)-1].Schema)
	}
}

func TestAHeldModelsLastTryStartsAfresh(t *testing.T) {
	for _, second := range []string{"SELECT oops, 1 FROM sales", "SELECT oops FROM sales"} {
		r := start(t, store(t), step("SELECT oops FROM sales"), step(second), step("SELECT max(amount) FROM sales"))
		if a := r.askHeld(t, "What was the largest sale?"); a.Text != "**30**" {
			t.Fatalf("after %s, the answer = %q", second, a.Text)
		}
		has(t, fmt.Sprint(r.Requests()[1].Messages), "oops")
		lacks(t, fmt.Sprint(r.Requests()[2].Messages), "oops")
	}
}

func TestANativeModelIsToldHowToReachAColumn(t *testing.T) {
	r := start(t, store(t), query("SELECT title FROM sales"), query("SELECT 1 FROM sales"), say("Done."))
	r.ask(t, agents.Scope{}, "What sold?")
	has(t, r.Requests()[1].ToolResults()[0], "title is in products", "JOIN products ON sales.product_id = products.id")
	if slices.Contains(r.Requests()[1].Tools, "draw_chart") || !slices.Contains(r.Requests()[2].Tools, "draw_chart") {
		t.Error("draw_chart must be offered once there are rows, and no sooner")
	}
}

func TestAPeriodIsResolvedAndNotDroppedInSilence(t *testing.T) {
	const all, february = "SELECT sum(amount) FROM sales", "SELECT sum(amount) FROM sales WHERE sold_on >= '2026-02-01' AND sold_on < '2026-03-01'"
	r := start(t, store(t), step(all), step(february))
	if a := r.askHeld(t, "What did we sell last month?"); a.Text != "**42**" || len(a.Warnings) > 0 {
		t.Errorf("answer = %+v", a)
	}
	has(t, r.Requests()[0].LastUser(), `"last month" means dates >= '2026-02-01' and < '2026-03-01'`)

	for _, question := range []string{"지난달 매출은 얼마야?", "What did we sell in 2025?"} {
		a := start(t, store(t), step(all)).askHeld(t, question)
		if len(a.Warnings) != 1 || a.Warnings[0].Kind != "period" {
			t.Errorf("%s: warnings = %+v", question, a.Warnings)
		}
	}
}

func TestAQueryThatLosesOneEndOfThePeriodIsSentBackAndThenWarnedOf(t *testing.T) {
	const open = "SELECT sum(amount) FROM sales WHERE sold_on < '2026-03-01'"
	r := start(t, store(t), step(open), step(open+" AND sold_on >= '2026-02-01'"))
	if a := r.askHeld(t, "What did we sell last month?"); a.Text != "**42**" || len(a.Warnings) > 0 {
		t.Errorf("answer = %+v", a)
	}
	a := start(t, store(t), step(open)).askHeld(t, "What did we sell last month?")
	if len(a.Warnings) != 1 {
		t.Fatalf("warnings = %+v", a.Warnings)
	}
	has(t, a.Warnings[0].Text, "last month", "2026-02-01")
}

func TestEachOfTwoPeriodsMayHaveItsOwnQuery(t *testing.T) {
	const sum = "SELECT sum(amount) FROM sales WHERE "
	r := start(t, store(t),
		query(sum+"sold_on >= '2026-02-01' AND sold_on < '2026-03-01'"),
		query(sum+"sold_on >= '2026-03-01' AND sold_on < '2026-04-01'"),
		say("Here are both."))
	a := r.ask(t, agents.Scope{}, "How did sales in February 2026 compare with those in March 2026?")
	if len(a.Queries) != 2 || a.Queries[0].Doubts.Raised || a.Queries[1].Doubts.Raised || len(a.Warnings) > 0 {
		t.Errorf("answer = %+v", a)
	}
}

func TestAQuestionWithNoTimeIsAskedNow(t *testing.T) {
	r := start(t, store(t), say("Which sales?"), say("Which sales?"))
	r.ask(t, agents.Scope{}, "What did we sell last year?")
	has(t, r.last(), time.Now().UTC().AddDate(-1, 0, 0).Format("2006")+"-01-01")
}

func TestAFollowUpIsGivenTheQueryToChange(t *testing.T) {
	r := start(t, store(t), query("SELECT 1 FROM sales"), say("Done."))
	r.ask(t, agents.Scope{History: []agents.Turn{{Question: "Sales?", Note: "SQL on store: SELECT sum(amount) FROM sales"}}}, "Only Matcha.")
	has(t, r.Requests()[0].LastUser(), "SELECT sum(amount) FROM sales", "change that query")
}

func TestAHeldModelSeesTheLastQueryAsItsOwnStep(t *testing.T) {
	earlier := agents.Turn{Question: "What did we take?", Answer: "4711", Note: "SQL on store: SELECT sum(amount) FROM sales"}
	for text, followsOn := range map[string]bool{
		"Only Matcha.":                           true,
		"Split that.":                            true,
		"그중 가장 큰 것은?":                            true,
		"Is there a product that nobody bought?": false,
	} {
		r := start(t, store(t), step("SELECT 1 FROM sales"))
		r.askHeld(t, text, earlier)
		asked := r.Requests()[0]
		has(t, asked.Messages[len(asked.Messages)-2].Text, `{"name": "run_sql", "arguments": {"query": "SELECT sum(amount) FROM sales"}}`)
		has(t, asked.Messages[1].Text, "FROM products") // a worked example
		lacks(t, asked.Body, "4711")
		if strings.Contains(asked.LastUser(), earlier.Question) != followsOn {
			t.Errorf("%s was put as %q", text, asked.LastUser())
		}
	}
}

func TestOneTableIsSaidToBeEnoughOnlyIfNoValueLeadsElsewhere(t *testing.T) {
	cfg := store(t)
	cfg.Databases[0].Profile = profile.Keep(cfg.Databases[0].DB, "")
	t.Cleanup(cfg.Databases[0].Profile.Close)
	for text, enough := range map[string]bool{"What is the total amount?": true, "What is the total amount for Matcha?": false} {
		r := start(t, cfg, step("SELECT 1 FROM sales"))
		r.askHeld(t, text)
		if asked := r.Requests()[0].LastUser(); strings.Contains(asked, "Only the table sales") != enough {
			t.Errorf("%s was put as %q", text, asked)
		}
	}
}

func TestWithNoQueryAGuessIsNeverTheAnswer(t *testing.T) {
	for _, c := range []struct {
		question, reply, verdict string
		stands                   bool
	}{
		{"What sold best?", "Matcha sold best.", `{"claims_data": false}`, false},
		{"What sold best?", "It was probably Darjeeling.", `{"claims_data": false}`, false},
		{"How much did we sell?", "About 900.", `{"claims_data": false}`, false},
		{"Were any refunded?", "No, none were.", `{"claims_data": true}`, false},
		{"Were any refunded?", "No, none were.", "no verdict", false},
		{"Show the products table.", "It holds Matcha.", `{"claims_data": false}`, false},
		{"Were any refunded?", "The data does not record refunds.", `{"claims_data": false}`, true},
		{"Which tables are there?", "There are products and sales.", "no verdict", true},
		{"어떤 테이블이 있어?", "products와 sales가 있습니다.", "no verdict", true},
		{"Great, thanks!", "You are welcome.", "no verdict", true},
		{"고마워요", "천만에요.", "no verdict", true},
	} {
		r := start(t, store(t))
		r.SetScript(func(req modelsim.Request) modelsim.Response {
			if strings.Contains(string(req.Schema), "claims_data") {
				return say(c.verdict)
			}
			return say(c.reply)
		})
		if a := r.ask(t, agents.Scope{}, c.question); (a.Text == c.reply) != c.stands || !c.stands && !strings.Contains(a.Text, "no query ran") {
			t.Errorf("%q, answered %q, became %q", c.question, c.reply, a.Text)
		}
	}
}

func TestASmallSchemaIsShownWholeInASmallWindow(t *testing.T) {
	script := ""
	for i := range 18 {
		script += fmt.Sprintf(`CREATE TABLE Thing%d (ThingId INTEGER PRIMARY KEY, FirstName NVARCHAR(40), LastName NVARCHAR(20),
			BillingCity NVARCHAR(40), UnitPrice NUMERIC(10,2), ParentId INTEGER REFERENCES Thing0 (ThingId));`, i)
	}
	r := start(t, sql.Config{Databases: []sql.Database{open(t, "things", script)}}, query("SELECT 1 FROM Thing0"), say("Done."))
	r.ask(t, agents.Scope{}, "Prices?")
	has(t, r.Requests()[0].System, "Thing11(ThingId, FirstName", "ParentId references Thing0.ThingId")
	lacks(t, r.Requests()[0].Body, "list_tables")
}

func TestAReplyThatQuotesTheErrorStands(t *testing.T) {
	const reply = "That failed: no such table: wages. Perhaps ask Finance."
	r := start(t, shop(t), query("SELECT * FROM wages"), say(reply))
	if a := r.ask(t, agents.Scope{}, "Wages?"); a.Text != reply {
		t.Errorf("answer = %q", a.Text)
	}
}
