package e2e_test

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
)

// busyDay has two people ask five questions: one gets a thumbs down, one a warning, and two find no rows.
func busyDay(t *testing.T) (w *world, sales *place) {
	w, _ = onSlack(t)
	w.modelKeys = "input_price = 2\noutput_price = 10"
	w.shop("")
	w.on("revenue", calling("sql", sumOrders))
	w.on("profit", plot{route: "sql", calls: calling("", sumOrders).calls, text: "it is 98,765."})
	for _, word := range []string{"north", "south"} {
		w.on(word, plot{route: "sql", calls: calling("", call("run_sql", "query", "SELECT id FROM orders WHERE id < 0")).calls, text: "none."})
	}
	w.start()
	sales = w.Channel()
	answer := w.ask(sales, "revenue")
	for i, question := range []string{"Tell me about profit", "Churn, tell me about north", "South churn, show me about south"} {
		w.settle(i + 1)
		w.Say(w.Channel(), w.ada, question)
	}
	w.settle(4)
	w.Say(w.Channel(), w.minjun, "Tell me about cats <script>alert(1)</script>")
	w.settle(5)
	w.Click(answer, w.ada, "👎")
	w.Click(w.sees(sales, "What was wrong?"), w.ada, "Something is missing")
	w.settle(7)
	w.Say(sales, w.ada, "feedback no refunds \x1b[2J<img src=x>")
	w.settle(8)
	w.stop()
	return w, sales
}

func TestTracesAreFilteredAndShowTheAnswer(t *testing.T) {
	w, sales := busyDay(t)
	for flags, want := range map[string]string{
		"--asker " + w.minjun:                                "5",
		"--asker slack/" + w.minjun:                          "5",
		"--asker nobody":                                     "",
		"--channel " + sales.Channel + " --outcome answered": "1",
		"--route sql":                                        "4 3 2 1",
		"--route sql --limit 2":                              "4 3",
		"--outcome command":                                  "8 7 6",
		"--thumbs down":                                      "1",
		"--thumbs up":                                        "",
		"--thumbs none --outcome answered":                   "5 4 3 2",
	} {
		out := w.ok(append([]string{"trace"}, strings.Fields(flags)...)...)
		if got := strings.Join(regexp.MustCompile(`(?m)^\d+`).FindAllString(out, -1), " "); got != want {
			w.Errorf("trace %s lists %q, want %q", flags, got, want)
		}
	}
	w.contains("one trace", w.ok("trace", "1"), "Answer:", "Re revenue", sumQuery, "(incomplete)", "no refunds")
	w.contains("another", w.ok("trace", "2"), "Warning (", "98,765")
	for _, wrong := range []string{"trace --thumbs sideways", "trace --outcome fine", "report --format pdf", "report --days 0",
		"report --days 400", "report --from yesterday", "report --from 2026-03-02 --to 2026-03-01", "forget", "export --user="} {
		if _, said, code := w.cli("", strings.Fields(wrong)...); code != 2 {
			w.Errorf("bot %s: exit code %d, want 2: %s", wrong, code, said)
		}
	}
}

func TestAReportSumsUpAPeriod(t *testing.T) {
	w, _ := busyDay(t)
	var r struct {
		Questions, Answered, People int
		Days                        []struct{ Date string }
		Warnings                    []struct{ Example string }
		Thumbs                      struct{ Complaints []struct{ Why, Words string } }
		Unanswered                  []struct {
			Subject   string
			Questions []struct{ Number int }
		}
		Usage struct {
			Tokens int
			Cost   float64
			Models []struct {
				Input  int `json:"input_tokens"`
				Output int `json:"output_tokens"`
			}
		}
	}
	w.must(json.Unmarshal([]byte(w.ok("report", "--json")), &r))
	if got := fmt.Sprint(r.Questions, r.Answered, r.People, len(r.Days), r.Unanswered); got != "5 5 2 7 [{churn [{4} {3}]}]" {
		w.Errorf("questions, answers, people, days and unanswered subjects = %s", got)
	}
	w.contains("the complaints and warnings", fmt.Sprint(r.Thumbs, r.Warnings), "incomplete no refunds", "unverified")
	m, stored := r.Usage.Models[0], w.count(`SELECT sum(tokens) FROM inbox`)
	if stored == 0 || r.Usage.Tokens != stored || m.Input+m.Output != stored || math.Abs(r.Usage.Cost*1e6-float64(2*m.Input+10*m.Output)) > 1 {
		w.Errorf("usage = %+v, with %d tokens stored", r.Usage, stored)
	}

	text, page := w.ok("report"), w.ok("report", "--format", "html")
	w.contains("the text", text, "Thumbs down", "no refunds", "churn", "Cost")
	w.lacks("the text", text, "\x1b")
	w.contains("the page", page, "no refunds", "&lt;img src=x&gt;", `src="data:image/png;base64,`)
	w.lacks("the page", page, "<script", "<img src=x", `"http`, "<link")
	w.contains("an empty period", w.ok("report", "--to", "2020-01-07", "--format", "html"), "2020-01-01", "kept for 35 days")

	w.modelKeys = ""
	w.writeConfig()
	w.contains("without prices", w.ok("report"), "sim has no input_price")
	w.modelKeys = "input_price = -1"
	w.writeConfig()
	_, said, _ := w.cli("", "report")
	w.contains("with a wrong price", said, "0 or more", "together")
}
