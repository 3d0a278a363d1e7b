package e2e_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/agents"
	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const handbookSection = "[[documents]]\nname = 'handbook'\npath = 'handbook'\nurl = 'https://wiki.example.com/hr/'"

func searching(query, answer string) plot {
	return plot{route: "search", calls: []model.ToolCall{call("search_documents", "query", query)}, text: answer}
}

// gradesInWord is a DOCX with one table, long enough to be split.
func (w *world) gradesInWord() string {
	row := func(a, b string) string {
		const cell = "<w:tc><w:p><w:r><w:t>%s</w:t></w:r></w:p></w:tc>"
		return fmt.Sprintf("<w:tr>"+cell+cell+"</w:tr>", a, b)
	}
	rows := row("Grade", "Allowance")
	for i := range 300 {
		rows += row(fmt.Sprint("G", i), fmt.Sprint(5000+i))
	}
	var file strings.Builder
	archive := zip.NewWriter(&file)
	part, err := archive.Create("word/document.xml")
	w.must(err)
	_, err = io.WriteString(part, `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:tbl>`+
		rows+`</w:tbl></w:body></w:document>`)
	w.must(err)
	w.must(archive.Close())
	return file.String()
}

func TestACitationLinksAndQuotes(t *testing.T) {
	onBoth(t, func(w *world) {
		w.write("handbook/sick leave.md", "# Leave\n## Sick days\nTell your manager. A note from <!channel> @everyone is due after 3 days.")
		w.configure(handbookSection)
		w.on("notes", searching("sick note", "a note is due after 3 days [1]. It costs 45 euros [1]."))
		w.ok("index")
		w.start()
		room := w.Channel()
		w.ask(room, "notes")
		w.sees(room, "https://wiki.example.com/hr/sick%20leave.md#sick-days", "Leave › Sick days", "is due after 3 days.”", "(?)")
		w.lacks("the reply", w.sees(room, "Sick days").Text, "Tell your manager", "3(?)")
		w.lacks("the model's prompts", w.sent("notes"), "wiki.example.com")
	})
}

func TestARowOfALongTableIsQuotedWithItsHeader(t *testing.T) {
	w := atTerminal(t)
	w.write("handbook/pay.docx", w.gradesInWord())
	w.write("handbook/rooms.csv", "Room,Seats\nHeron,12\nOsprey,40\n")
	w.configure(handbookSection)
	w.on("pay", searching("G250", "G250 gets 5250 [1]."))
	w.on("rooms", searching("Osprey", "Osprey has 40 seats [1]."))
	for word, want := range map[string]agents.Source{
		"pay":   {URL: "https://wiki.example.com/hr/pay.docx", Quote: "Grade: G250; Allowance: 5250"},
		"rooms": {URL: "https://wiki.example.com/hr/rooms.csv", Quote: "Room: Osprey; Seats: 40"},
	} {
		var got agents.Evidence
		w.must(json.Unmarshal([]byte(w.ok("ask", "--json", "Tell me about "+word)), &got))
		if len(got.Sources) != 1 || got.Sources[0].URL != want.URL || got.Sources[0].Quote != want.Quote || got.Warnings != nil {
			t.Errorf("%s: %+v", word, got)
		}
	}
}

func TestDocumentsChangeUnderARunningBot(t *testing.T) {
	w, _ := onSlack(t)
	w.write("handbook/leave.md", "Leave is twenty days.")
	w.write("handbook/old.md", "Leave needs a stamp.")
	w.configure(handbookSection)
	w.on("leave", searching("leave", "see [1]."))
	w.start()
	logged := func(counts string) {
		w.until("the index has "+counts, func() bool { return strings.Contains(w.bot.Log(), counts) })
	}
	logged("added=2")
	w.write("handbook/leave.md", "Leave is thirty days.")
	logged("changed=1")
	w.must(os.Remove(filepath.Join(w.dir, "handbook/old.md")))
	logged("removed=1")
	w.write("handbook/new.txt", "Leave may be sold.")
	logged("added=1")
	w.ask(w.Channel(), "leave")
	w.contains("what the model read", w.sent("leave"), "thirty days", "may be sold")
	w.lacks("what the model read", w.sent("leave"), "twenty", "stamp")
}

func TestIndexAndDoctorNameWhatIsUnread(t *testing.T) {
	w := atTerminal(t)
	w.write("good.md", "Fine.")
	w.write("broken.docx", "PK\x03\x04 cut short")
	w.write("film.mov", "\x00")
	w.write("pay.csv", "name,salary\nAda,7777\n")
	w.configure("[[documents]]\nname = 'all'\npath = '.'\n[[databases]]\nname = 'pay'\nurl = 'pay.csv'\nhide = ['pay.salary']")
	out, errs, code := w.cli("", "doctor")
	if w.contains("doctor", out+errs, "FAIL  documents all", "1 of 2 files cannot be read", "broken.docx", "film.mov"); code == 0 {
		t.Error("doctor passed")
	}
	w.contains("index", w.ok("index"), "Could not read all: broken.docx", "film.mov", "config.toml", "pay.csv",
		"1 added", "1 could not be read")
	w.on("secrets", searching("api_key salary Ada", ""))
	w.lacks("the answer", w.ok("ask", "Tell me about secrets"), modelKey, "7777")
}

func TestEvalScoresEachStageAndTheExpert(t *testing.T) {
	w := atTerminal(t)
	reranker := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var in struct{ Documents []string }
		_ = json.NewDecoder(r.Body).Decode(&in)
		var results []map[string]any
		for i, text := range in.Documents {
			results = append(results, map[string]any{"index": i, "relevance_score": 0.01 + 0.9*float64(strings.Count(text, "25"))})
		}
		testserver.WriteJSON(out, http.StatusOK, map[string]any{"results": results})
	}))
	defer reranker.Close()
	w.configure("[reranker]\nbase_url = %q\nname = 'r'", reranker.URL)
	w.write("annual.md", "Ask first. Your leave is 25 days in a year.")
	w.write("leave.md", "# Leave\nLeave, leave, leave.")
	w.write("set.jsonl", `{"question": "Tell me about leave", "document": "annual.md", "answer": "25 days"}
		{"question": "휴가는 며칠인가요?", "document": "annual.md", "answer": "25 days"}`)
	w.on("leave", searching("leave", "leave is 25 days [1]."))
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		return modelsim.Response{Text: `{"question": "How much leave?", "keywords": "days"}`}, strings.Contains(string(r.Schema), "keywords")
	})
	first := w.evaluate(2, 0, "--reword", "set.jsonl").First
	w.scored("reranked", first["reranked"], 2, 1)
	w.scored("reworded", first["reworded"], 2, 2)
	w.scored("quoted", w.evaluate(2, 1, "--expert", "set.jsonl").Answers["quotes the right sentence"], 2, 1)
	checks, _, _ := w.cli("", "doctor")
	w.contains("doctor", checks, "ok    reranker r")
	reranker.Close()
	w.evalFails(1, "reranker.base_url", "set.jsonl")
}
