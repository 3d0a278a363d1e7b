package main

import (
	"bufio"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestInitTakesAPathAsItIsTypedOrDragged(t *testing.T) {
	if filepath.Separator == '\\' {
		t.Skip("a backslash escapes nothing here")
	}
	for _, typed := range []string{`/a/team docs (old)`, `'/a/team docs (old)' `, `/a/team\ docs\ \(old\) `} {
		w := &interview{answers: bufio.NewScanner(strings.NewReader("\n" + typed + "\nnone\n")), keys: map[string]string{}}
		if w.sources(); !strings.Contains(w.toml(), strconv.Quote("/a/team docs (old)")) {
			t.Errorf("%s is written as:\n%s", typed, w.toml())
		}
	}
}
