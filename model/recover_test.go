package model

import (
	"strings"
	"testing"
)

// However a reply is cut into chunks, what the gate lets through is the start of its text.
func FuzzRecoverCalls(f *testing.F) {
	f.Add("See.\n{\"name\": \"look\", \"arguments\": {}} `x` <function=look><parameter=a>1</parameter>", 3)
	f.Add("```json\n[{\"tool\": \"look\", \"args\": \"{}\"}]``` [TOOL_CALLS]look{", 1)
	f.Fuzz(func(t *testing.T, reply string, size int) {
		shown := ""
		gate := &callGate{out: &output{yield: func(c Chunk, _ error) bool { shown += c.Text; return true }}}
		for rest := reply; rest != ""; {
			n := min(len(rest), 1+size&7)
			gate.write(rest[:n])
			rest = rest[n:]
		}
		text, _ := recoverCalls(reply, Request{Tools: []Tool{{Name: "look"}}})
		if !strings.HasPrefix(strings.TrimSpace(text), strings.TrimSpace(shown)) {
			t.Errorf("shown %q, but the text is %q", shown, text)
		}
	})
}
