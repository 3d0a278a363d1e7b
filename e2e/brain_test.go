package e2e_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/switchboard/switchboard/internal/testserver/modelsim"
	"github.com/switchboard/switchboard/model"
)

const modelKey = "sk-e2e-secret"

// A brain scripts the model. Each question is "… about WORD", and unless a plot
// says otherwise it goes to the general expert, which answers "Re WORD …".
type brain struct {
	server *modelsim.Server

	mu    sync.Mutex
	plots map[string]plot
	// other, if set, answers the requests that it recognises.
	other func(modelsim.Request) (modelsim.Response, bool)
}

// A plot is what the model does about one question.
type plot struct {
	route string
	// calls are made one after another, and the answer then quotes the last result.
	calls []model.ToolCall
	text  string
	// hold stalls the answer half-way until it is closed.
	hold chan struct{}
}

func newBrain(t *testing.T) *brain {
	b := &brain{plots: map[string]plot{}}
	b.server = modelsim.New(b.respond, modelsim.Key(modelKey))
	t.Cleanup(func() {
		b.server.Close()
		for _, r := range b.server.Requests() {
			if r.Refused != "" {
				t.Errorf("the model refused a request: %s", r.Refused)
			}
		}
	})
	return b
}

func (b *brain) on(word string, p plot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.plots[word] = p
}

func (b *brain) intercept(fn func(modelsim.Request) (modelsim.Response, bool)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.other = fn
}

var about = regexp.MustCompile(`me about (\w+)`)

// subject is the word of the newest question in a request.
func subject(r modelsim.Request) string {
	for _, m := range slices.Backward(r.Messages) {
		if found := about.FindAllStringSubmatch(m.Text, -1); m.Role == model.User && found != nil {
			return found[len(found)-1][1]
		}
	}
	return ""
}

func (b *brain) respond(r modelsim.Request) modelsim.Response {
	word := subject(r)
	b.mu.Lock()
	p, other := b.plots[word], b.other
	b.mu.Unlock()
	if other != nil {
		if response, ok := other(r); ok {
			return response
		}
	}
	switch {
	case r.Routes != nil:
		return modelsim.Response{Text: fmt.Sprintf(`{"route":%q}`, cmp.Or(p.route, "general"))}
	case strings.Contains(string(r.Schema), "new_question"):
		return modelsim.Response{Text: fmt.Sprintf(`{"new_question":%t}`, len(about.FindAllString(r.LastUser(), -1)) > 1)}
	case strings.Contains(string(r.Schema), "claims_data"):
		return modelsim.Response{Text: `{"claims_data":false}`}
	case strings.Contains(string(r.Schema), `"answer"`) && len(p.calls) == 0: // a held step
		return modelsim.Response{Text: `{"answer": "Re ` + word + `, in a held step."}`}
	case r.Tools == nil:
		return modelsim.Response{Text: "In short, they talked."}
	}
	results := slices.DeleteFunc(slices.Clone(r.Messages), func(m model.Message) bool { return m.Role != model.ToolResult })
	if n := len(results); n < len(p.calls) {
		return modelsim.Response{Calls: p.calls[n : n+1]}
	} else if n > 0 && p.text == "" {
		p.text = results[n-1].Text
	}
	return modelsim.Response{Text: "Re " + word + " here is what I have to say: " + cmp.Or(p.text, "it is a fine thing, all told."), Hold: p.hold}
}

// requests lists the experts' calls about a word.
func (b *brain) requests(word string) []modelsim.Request {
	return slices.DeleteFunc(b.server.Requests(), func(r modelsim.Request) bool { return r.Tools == nil || subject(r) != word })
}

// sent is all that the model was sent about a word, routing included.
func (b *brain) sent(word string) (all string) {
	for _, r := range b.server.Requests() {
		if subject(r) == word {
			all += r.Body
		}
	}
	return all
}

func call(name string, pairs ...any) model.ToolCall {
	args := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return modelsim.Call(name, args)
}

func calling(route string, calls ...model.ToolCall) plot { return plot{route: route, calls: calls} }

const sumQuery = "SELECT sum(total) AS revenue FROM orders"

var sumOrders = call("run_sql", "query", sumQuery)
