package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/text/encoding/korean"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/internal/testserver/samples"
)

// A format is a file, the row that it holds and where a citation finds that.
type format struct{ name, data, row, place string }

func formats() []format {
	cp949, _ := korean.EUCKR.NewEncoder().String("Oslo 출장 숙박비는 하루에 이십육만 원까지 회사가 부담합니다")
	return []format{
		{"travel.docx", samples.DOCX(samples.Heading("Hotels")+samples.Table("City|Staff|Director", "Oslo||265"), nil), "| Oslo | | 265 |", "Hotels"},
		{"deck.pptx", samples.PPTX(nil, "", samples.Placeholder("body", "Oslo opens in May")), "Oslo opens in May", "slide 2"},
		{"여비.hwp", samples.HWP(1, samples.Record(21, 0, ""), samples.HWPTable("도시|한도", "Oslo|26만원")), "| Oslo | 26만원 |", ""},
		{"rules.hwpx", samples.HWPX("<p><run><t>Oslo 지사는 금요일에 쉰다</t></run></p>", ""), "Oslo 지사는 금요일에 쉰다", ""},
		{"app.log", cp949, "숙박비는 하루에", ""},
	}
}

func upload(name, data string) testserver.File {
	return testserver.File{Name: name, Data: []byte(data)}
}

func quoting(query string) plot {
	return plot{route: "search", text: "it is so [1].", calls: calling("", call("search_documents", "query", query)).calls}
}

func TestUploadsOfEveryFormat(t *testing.T) {
	onBoth(t, func(w *world) {
		w.start()
		for i, f := range formats() {
			word := fmt.Sprint("format", i)
			w.on(word, quoting("Oslo"))
			w.contains("the answer", w.ask(w.Channel(), word, upload(f.name, f.data)).Text, f.name, f.place)
			w.contains("what the model was sent", w.sent(word), f.row)
		}
		// The general expert answers these, and opens no file.
		reply := w.ask(w.Channel(), "these", upload("pay.docx", samples.Compound(samples.Parts{"EncryptedPackage": "x"})),
			upload("notice.hwp", samples.HWP(4, "x", "x")), upload("cut.pptx", "PK\x03\x04"), upload("voice.ogg", "OggS"))
		w.contains("the answer", reply.Text, "pay.docx", "password", "notice.hwp", "distribution copy", "cut.pptx", "damaged",
			"voice.ogg was not read")
	})
}

func TestLinksToEveryFormat(t *testing.T) {
	w, _ := onSlack(t)
	web := w.web()
	w.start()
	room := w.Channel()
	for i, f := range formats() {
		word := fmt.Sprint("format", i)
		link := web.Page("/"+word, "application/octet-stream", f.data)
		w.on(word, plot{route: "search", text: "it is so [1].", calls: calling("", call("read_page", "url", link)).calls})
		w.Say(room, w.ada, "Tell me about "+word+" at "+link)
		w.answer(room, word)
		w.contains("what the model was sent", w.sent(word), f.row)
	}
}

// seeAs has a second model with vision read every picture as text.
func (w *world) seeAs(text string) {
	w.configure("[[models]]\nname = 'eyes'\nvision = true")
	w.intercept(func(r modelsim.Request) (modelsim.Response, bool) {
		return modelsim.Response{Text: text}, strings.Contains(r.Body, "data:image/") && strings.Contains(r.Body, `"model":"eyes"`)
	})
}

func TestScansAndPicturesGoToTheModelThatSees(t *testing.T) {
	w, _ := onDiscord(t)
	w.seeAs("The door code is 4471.")
	web := w.web()
	scan := samples.PDF("", samples.Page{Content: samples.At(20, 300, "Cover")}, samples.Page{Content: samples.Scan})
	link := web.Page("/scan", "application/pdf", scan)
	w.on("scans", quoting("door code"))
	w.on("links", plot{route: "search", text: "it is so [1].", calls: calling("", call("read_page", "url", link)).calls})
	w.start()

	w.contains("the answer", w.ask(w.Channel(), "scans", upload("scan.pdf", scan)).Text, "a model read page 2")
	reply := w.ask(w.Channel(), "shots", upload("shot.png", samples.PNG(2)))
	w.contains("the answer", reply.Text, "A model put shot.png into words")
	w.lacks("the answer", reply.Text, "not read")
	room := w.Channel()
	w.Say(room, w.ada, "Tell me about links at "+link)
	w.contains("the answer", w.answer(room, "links").Text, "a model read page 2")
	for _, word := range []string{"scans", "shots", "links"} {
		w.contains("what the model was sent about "+word, w.sent(word), "4471")
	}
}

// transcribe sets up a server that hears in a recording the text that it holds.
func (w *world) transcribe() {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if err != nil || r.URL.Path != "/v1/audio/transcriptions" || r.FormValue("model") != "ears" || r.Header.Get("Authorization") != "Bearer k" {
			http.Error(out, "bad request", http.StatusBadRequest)
			return
		}
		said, _ := io.ReadAll(file)
		if strings.HasSuffix(header.Filename, ".mp3") {
			http.Error(out, "cannot decode", http.StatusBadRequest)
			return
		}
		testserver.WriteJSON(out, http.StatusOK, map[string]string{"text": string(said)})
	}))
	w.Cleanup(server.Close)
	w.configure("[transcription]\nbase_url = %q\napi_key = 'k'\nname = 'ears'", server.URL+"/v1")
}

func TestVoiceClips(t *testing.T) {
	onBoth(t, func(w *world) {
		w.transcribe()
		w.start()
		room := w.Channel()
		w.Say(room, w.ada, "", upload("clip.ogg", "Tell me about speech"))
		w.contains("the answer", w.answer(room, "speech").Text, "A model heard this in clip.ogg")

		w.on("minutes", quoting("launch"))
		w.contains("the answer", w.ask(room, "minutes", upload("meeting.m4a", "The launch moves to June.")).Text, "meeting.m4a")
		w.contains("what the model was sent", w.sent("minutes"), "The launch moves to June.")
		w.contains("the answer", w.ask(room, "faults", upload("odd.mp3", "x"), upload("quiet.wav", " ")).Text,
			"odd.mp3", "could not transcribe", "quiet.wav", "no speech")
		w.contains("doctor", fmt.Sprint(w.cli("", "doctor")), "transcription ears")
	})
}

func TestAFolderOfEveryFormat(t *testing.T) {
	w, _ := onSlack(t)
	w.seeAs("The Oslo door code is 4471.")
	w.configure("[[documents]]\nname = 'handbook'\npath = 'handbook'")
	all := []format{formats()[0], formats()[2], {name: "door.png", data: samples.PNG(2), row: "4471"},
		{name: "fees.csv", data: "City,Fee\nOslo,12\n", row: "| Oslo | 12 |"}}
	for _, f := range all {
		w.write("handbook/"+f.name, f.data)
	}
	w.on("cities", quoting("Oslo"))
	w.ok("index")
	w.start()
	w.ask(w.Channel(), "cities")
	for _, f := range all {
		w.contains("what the model was sent", w.sent("cities"), f.row)
	}
}
