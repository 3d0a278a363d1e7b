package custom

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func FuzzRender(f *testing.F) {
	for _, answer := range []string{"", "{}", ` { "a" : [ [ ], { }, null, 1e3 ] , "" : { "b" : "\n# c" } } x`, `{"a":`} {
		f.Add(answer)
	}
	schema, err := (&jsonschema.Schema{Type: "object"}).Resolve(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		text, err := (&output{schema: schema}).render(answer)
		var object map[string]any
		if json.Unmarshal([]byte(answer), &object) == nil && object != nil && err != nil {
			t.Errorf("a sound object was refused: %v", err)
		}
		if err == nil && (text == "" || strings.Contains(text, "\n#")) {
			t.Errorf("text = %q", text)
		}
	})
}
