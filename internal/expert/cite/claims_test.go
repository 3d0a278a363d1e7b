package cite_test

import (
	"fmt"
	"testing"

	"github.com/switchboard/switchboard/internal/expert/cite"
)

func TestClaims(t *testing.T) {
	for text, want := range map[string]string{
		"It is 2.5 days [2][1]. Ask first. [3] Fine.": "It is 2.5 days.[1 2] Ask first.[3] Fine.[] ",
		"- a [1]\n- b\n\n`x[2]. y`":                   "- a[1] - b[] `x[2]. y`[] ",
		"十日です。[1]次は。":                                 "十日です。[1] 次は。[] ",
	} {
		got := ""
		for _, c := range cite.Claims(text) {
			got += fmt.Sprint(c.Text, c.Sources, " ")
		}
		if got != want {
			t.Errorf("claims of %q = %q, want %q", text, got, want)
		}
	}
}

func FuzzClaims(f *testing.F) {
	f.Add("One [1]. Two.[2] `three. [3]`\n\n四。")
	f.Fuzz(func(t *testing.T, text string) {
		whole := ""
		for _, c := range cite.Claims(text) {
			whole += text[c.Start:c.End]
		}
		if whole != text {
			t.Errorf("the claims add up to %q", whole)
		}
	})
}
