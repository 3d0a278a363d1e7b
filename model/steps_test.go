package model_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

var lookTool = model.Tool{Name: "look", Description: "Looks.", Parameters: json.RawMessage(
	`{"type":"object","properties":{"word":{"type":"string"},"n":{"type":"integer"}},"required":["word"]}`)}

func withTool(choice, question string) model.Request {
	return model.Request{Tools: []model.Tool{lookTool}, ToolChoice: choice, Messages: []model.Message{{Role: model.User, Text: question}}}
}

// inPieces serves text cut at random places.
func inPieces(dice *rand.Rand, text string) canned {
	var events []string
	for runes := []rune(text); len(runes) > 0; {
		n := 1 + dice.IntN(min(len(runes), 7))
		events, runes = append(events, content(string(runes[:n]))), runes[n:]
	}
	return sse(append(events, finish("stop"))...)
}

// watch returns the reply, and all the text that was ever shown.
func watch(t testing.TB, m model.Model, req model.Request) (reply model.Reply, shown string) {
	t.Helper()
	for chunk, err := range m.Stream(t.Context(), req) {
		if err != nil {
			t.Fatal(err)
		}
		shown += chunk.Text
		if chunk.Reply != nil {
			reply = *chunk.Reply
		}
	}
	return reply, shown
}

func TestACallWrittenAsTextIsRecoveredAndNeverShown(t *testing.T) {
	t.Parallel()
	const call = `{"name": "look", "arguments": {"word": "a"}}`
	dice := rand.New(rand.NewPCG(1, 2))
	for text, want := range map[string]int{
		call:                          1,
		call + "\nIt is Paris.":       1,
		call + "\n" + call:            2,
		"[" + call + "," + call + "]": 2,
		"```json\n" + call + "\n```":  1,
		"Let me see.\n" + call:        1,
		"Let me see. <tool_call>\n" + call + "\n</tool_call>\n<tool_call>" + call + "</tool_call> Paris":                     2,
		`<|python_tag|>{"name": "look", "parameters": {"word": "a"}}`:                                                        1,
		`{"function": {"name": "look", "arguments": "{\"word\": \"a\"}"}}`:                                                   1,
		`[TOOL_CALLS]look[ARGS]{"word": "a"}`:                                                                                1,
		`[TOOL_CALLS] [` + call + `]`:                                                                                        1,
		`<function=look>{"word": "a"}</function>`:                                                                            1,
		"<tool_call>\n<function=look>\n<parameter=word>\na\n</parameter>\n<parameter=n>2</parameter></function></tool_call>": 1,
		"<tool_call>look\n<arg_key>word</arg_key>\n<arg_value>a</arg_value>\n</tool_call>":                                   1,
		`<function_calls><invoke name="look"><parameter name="word">a</parameter></invoke></function_calls>`:                 1,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>look<｜tool▁sep｜>{\"word\": \"a\"}<｜tool▁call▁end｜>":                          1,
	} {
		reply, shown := watch(t, connect(t, model.Config{BaseURL: serve(t, inPieces(dice, text)).URL}), withTool("", "Where?"))
		if len(reply.Calls) != want || strings.TrimSpace(strings.TrimPrefix(shown, "Let me see.")) != "" {
			t.Errorf("%s: calls %+v, shown %q", text, reply.Calls, shown)
		}
		for _, got := range reply.Calls {
			var args struct{ Word string }
			if json.Unmarshal([]byte(got.Arguments), &args) != nil || args.Word != "a" || got.Name != "look" || got.ID == "" {
				t.Errorf("%s: call %+v", text, got)
			}
		}
	}
}

func TestTextThatOnlyLooksLikeACallIsLeftAlone(t *testing.T) {
	t.Parallel()
	const call = `{"name": "look", "arguments": {"word": "a"}}`
	dice := rand.New(rand.NewPCG(3, 4))
	for _, text := range []string{
		"```json\n" + call + "\n```",
		"Like this:\n```xml\n<tool_call>" + call + "</tool_call>\n```\nDone.",
		"Qwen writes `<tool_call>` first.",
		`{"name": "Ada", "arguments": {"for": 2}}`,
		"{\"id\": 1}\nand a [link](x) < 3 `",
	} {
		reply, shown := watch(t, connect(t, model.Config{BaseURL: serve(t, inPieces(dice, text)).URL}), withTool("", "Show me a call of look."))
		if reply.Text != text || shown != text || len(reply.Calls) > 0 {
			t.Errorf("%q became %+v, shown as %q", text, reply, shown)
		}
	}
}

func TestAHeldAnswerStreamsAsItsText(t *testing.T) {
	t.Parallel()
	dice := rand.New(rand.NewPCG(5, 6))
	parts := map[string]string{"a b": "a b", `\n`: "\n", `\"`: `"`, `\\`: `\`, `\ud55c`: "한", `\ud83d\ude00`: "😀", "글": "글", "{": "{"}
	written := []string{"a b", `\n`, `\"`, `\\`, `\ud55c`, `\ud83d\ude00`, "글", "{"}
	for range 30 {
		step, want := `{ "answer" : "x`, "x"
		for range dice.IntN(20) {
			part := written[dice.IntN(len(written))]
			step, want = step+part, want+parts[part]
		}
		step, want = step+`y"}`, want+"y"
		reply, shown := watch(t, connect(t, model.Config{BaseURL: serve(t, inPieces(dice, step)).URL, Tools: "schema"}), withTool("", "Hi"))
		if reply.Text != want || shown != want {
			t.Fatalf("%s: reply %q, shown %q", step, reply.Text, shown)
		}
	}
}

// allows validates a step against the schema that a request held it to.
func allows(t *testing.T, req modelsim.Request, step string) bool {
	t.Helper()
	var schema jsonschema.Schema
	var value any
	if err := json.Unmarshal(req.Schema, &schema); err != nil || json.Unmarshal([]byte(step), &value) != nil {
		t.Fatalf("schema %s, step %s: %v", req.Schema, step, err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(value) == nil
}

func TestAHeldStepAllowsOnlyWhatTheRequestDoes(t *testing.T) {
	t.Parallel()
	const call, answer = `{"name": "look", "arguments": {"word": "a"}}`, `{"answer": "Paris"}`
	for choice, want := range map[string][2]bool{"": {true, true}, "required": {true, false}, "none": {false, true}} {
		sim := simulate(t, modelsim.Response{Text: call})
		reply, shown := watch(t, connect(t, model.Config{BaseURL: sim.URL, Tools: "schema"}), withTool(choice, "Where?"))
		sent := sim.Requests()[0]
		if got := [2]bool{allows(t, sent, call), allows(t, sent, answer)}; got != want || allows(t, sent, `{"name": "look", "arguments": {}}`) {
			t.Errorf("choice %q: %s allows %v, want %v", choice, sent.Schema, got, want)
		}
		if len(reply.Calls) != 1 || shown != "" || len(sent.Tools) > 0 || !strings.Contains(sent.System, "look(word, n?): Looks.") {
			t.Errorf("choice %q: reply %+v, shown %q, request %s", choice, reply, shown, sent.Body)
		}
	}
}

func TestAHeldAnswerKeepsItsOwnSchema(t *testing.T) {
	t.Parallel()
	sim := simulate(t, modelsim.Response{Text: `{"answer": {"n": 2}}`})
	req := withTool("", "How many?")
	req.Schema = json.RawMessage(`{"type":"object","properties":{"n":{"$ref":"#/$defs/count"}},"$defs":{"count":{"type":"integer"}}}`)
	reply, _ := watch(t, connect(t, model.Config{BaseURL: sim.URL, Tools: "schema"}), req)
	if sent := sim.Requests()[0]; reply.Text != `{"n": 2}` || !allows(t, sent, `{"answer": {"n": 2}}`) || allows(t, sent, `{"answer": {"n": "2"}}`) {
		t.Errorf("reply %q under %s", reply.Text, sent.Schema)
	}
}

func TestHeldStepsNeedNothingOfTheChatTemplate(t *testing.T) {
	t.Parallel()
	sim := simulate(t, modelsim.Response{Text: "Plain text, from a server that enforces nothing."})
	req := withTool("", "Where?")
	req.Messages = append(req.Messages,
		model.Message{Role: model.Assistant, Calls: []model.ToolCall{{ID: "1", Name: "look", Arguments: `{"word":"a"}`}}},
		model.Message{Role: model.ToolResult, CallID: "1", Text: "Paris"}, model.Message{Role: model.User, Text: "Answer now."})
	reply, shown := watch(t, connect(t, model.Config{BaseURL: sim.URL, Tools: "schema"}), req)
	var got []string
	for _, m := range sim.Requests()[0].Messages {
		got = append(got, string(m.Role)+": "+m.Text)
	}
	want := []string{"user: Where?", `assistant: {"name": "look", "arguments": {"word":"a"}}`, "user: Result: Paris\n\nAnswer now."}
	if !slices.Equal(got, want) || shown != reply.Text || !strings.HasPrefix(shown, "Plain text") {
		t.Errorf("sent %q, shown %q", got, shown)
	}
}

func TestAHeldStepThatIsCutOff(t *testing.T) {
	t.Parallel()
	m := connect(t, model.Config{Tools: "schema", BaseURL: simulate(t,
		modelsim.Response{Text: `{"answer": "It is Par`, CutOff: true},
		modelsim.Response{Text: `{"name": "look", "arguments": {"word": "aaa`, CutOff: true}).URL})
	if reply, shown := watch(t, m, withTool("", "Where?")); reply.Text != "It is Par" || shown != reply.Text || !reply.CutOff {
		t.Errorf("reply %+v, shown %q", reply, shown)
	}
	if reply, shown := watch(t, m, withTool("", "Where?")); len(reply.Calls) != 1 || json.Valid([]byte(reply.Calls[0].Arguments)) || shown != "" {
		t.Errorf("reply %+v, shown %q; want a call that no tool accepts", reply, shown)
	}
}

func TestAutoChangesOverOnlyWhenTheModelShowsThatItMust(t *testing.T) {
	t.Parallel()
	written := modelsim.Response{Text: `{"name": "look", "arguments": {"word": "a"}}`}
	native, guess := modelsim.Response{Calls: []model.ToolCall{modelsim.Call("look", `{"word":"a"}`)}}, modelsim.Response{Text: "Paris."}
	for name, c := range map[string]struct {
		tools   string
		replies []modelsim.Response
		steps   int
		held    bool
	}{
		"good calls":                     {"", []modelsim.Response{native}, 3, false},
		"one written call":               {"", []modelsim.Response{written, native}, 3, false},
		"written calls among good ones":  {"", []modelsim.Response{native, native, written, written}, 4, false},
		"only written calls":             {"", []modelsim.Response{written}, 2, true},
		"calls only when held":           {"", []modelsim.Response{guess, written}, 1, true},
		"no better when held":            {"", []modelsim.Response{guess}, 3, false},
		"a server that refuses tools":    {"", []modelsim.Response{{Status: 400, Text: "m does not support tools"}, written}, 1, true},
		"a server that cannot be forced": {"", []modelsim.Response{{Status: 400, Text: "tool_choice required is not supported"}, guess, written}, 1, false},
		"told to stay native":            {"native", []modelsim.Response{guess, written}, 4, false},
	} {
		m := connect(t, model.Config{BaseURL: simulate(t, c.replies...).URL, Tools: c.tools})
		for range c.steps {
			watch(t, m, withTool("required", "Where?"))
		}
		if m.Info().Held != c.held {
			t.Errorf("%s: held = %t", name, !c.held)
		}
	}
}

func TestCheckRunsAWholeRound(t *testing.T) {
	t.Parallel()
	ok, call := modelsim.Response{Text: `{"ok":true}`}, modelsim.Response{Text: `{"name": "get_gate", "arguments": {"city": "Seoul"}}`}
	check := func(last modelsim.Response) error {
		return connect(t, model.Config{BaseURL: simulate(t, ok, call, last).URL, Tools: "schema"}).Check(t.Context())
	}
	if err := check(modelsim.Response{Text: `{"answer": "Gate Z47."}`}); err != nil {
		t.Error(err)
	}
	wantError(t, check(modelsim.Response{Text: `{"answer": "Gate 1."}`}), "did not answer from the tool's result")
}
