package e2e_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The import rules of docs/architecture.md, over direct and indirect imports.
func TestEachPackageKnowsOnlyWhatItMay(t *testing.T) {
	const module = "github.com/switchboard/switchboard/"
	forbidden := map[string]string{
		`^graph$`:                 `^@|^[^/]+\.`, // the standard library only
		`^adapters$`:              `^@|^[^/]+\.`,
		`^adapters/`:              `^@(model|graph|memory|agents|router|adapters/|internal/bot/dispatch)`,
		`^model$`:                 `^@(adapters|agents|graph|memory|router|internal/(bot|expert|database))`,
		`^memory$`:                `^@(adapters|agents|model|router|internal)`,
		`^agents$`:                `^@(adapters|memory|router|agents/|internal/(database|bot/))`,
		`^agents/`:                `^@(adapters|memory|router|agents/|internal/bot/config)`,
		`^router$`:                `^@(adapters|memory|agents/)`,
		`^internal/bot/dispatch$`: `^@(adapters/|agents/|internal/(database|web|documents))`,
		`^internal/bot/present$`:  `^@(adapters/|agents/|memory|router)`,
		`^cmd/bot$`:               `^@internal/testserver`,
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for packages, imports := range forbidden {
		applies, banned, checked := regexp.MustCompile(packages), regexp.MustCompile(imports), 0
		for line := range strings.Lines(strings.ReplaceAll(string(out), module, "@")) {
			names := strings.Fields(line)
			if !applies.MatchString(names[0][1:]) {
				continue
			}
			checked++
			for _, name := range names[1:] {
				if banned.MatchString(name) {
					t.Errorf("%s depends on %s", names[0][1:], strings.TrimPrefix(name, "@"))
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", packages)
		}
	}
}
