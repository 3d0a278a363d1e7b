package e2e_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/switchboard/switchboard"

// floors lists the module's packages from the ground up, as patterns of their
// paths. A package may import those on its own floor and below.
var floors = []struct{ name, packages string }{
	{"the ground", `internal/text/.*|internal/panics`},
	{"the contracts and engines", `graph|model|memory|adapters|internal/chat`},
	{"under the experts", `agents|internal/(expert|database|documents|web)(/.*)?`},
	{"the experts and the platforms", `agents/.*|adapters/.*`},
	{"the router", `router`},
	{"above the router", `internal/bot/.*`},
	{"the front door", ``},
	{"outside", `internal/(eval|testserver)(/.*)?|cmd/.*|examples/.*|bench/.*|e2e`},
}

// strangers gives, for some packages, those on their floor or below that they must not know either.
var strangers = map[string]string{
	`model`:                `graph|memory|adapters`,
	`memory`:               `model|adapters|internal/.*`,
	`adapters/.*`:          `model|graph|memory|agents.*|adapters/.*|internal/(expert|database|documents|web).*`,
	`agents`:               `adapters|memory|internal/(database|documents|web).*`,
	`agents/.*`:            `adapters.*|memory|agents/.*`,
	`router`:               `adapters.*|memory|agents/.*|internal/(database|documents|web).*`,
	`internal/bot/present`: `adapters/.*|agents/.*|memory|router`,
	`cmd/bot`:              `internal/testserver.*`,

	`internal/(expert|database|documents|web).*`:                    `adapters|memory`,
	`internal/bot/(dispatch|handler|question|pause|command|record)`: `adapters/.*|agents/.*|internal/(database|documents|web).*`,
}

func matches(pattern, path string) bool {
	return regexp.MustCompile(`^(` + pattern + `)$`).MatchString(path)
}

func floorOf(path string) int {
	return slices.IndexFunc(floors, func(f struct{ name, packages string }) bool { return matches(f.packages, path) })
}

// dependencies returns what each package depends on, directly or not: the
// module's packages by their paths within it, and whether any other module's.
func dependencies(t *testing.T) (own map[string][]string, foreign map[string]bool) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	within := func(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, module), "/") }
	own, foreign = map[string][]string{}, map[string]bool{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := within(paths[0])
		own[pkg] = nil
		for _, path := range paths[1:] {
			host, _, _ := strings.Cut(path, "/")
			if strings.HasPrefix(path, module) {
				own[pkg] = append(own[pkg], within(path))
			} else if strings.Contains(host, ".") {
				foreign[pkg] = true
			}
		}
	}
	return own, foreign
}

// The import rules of docs/architecture.md.
func TestEachPackageKnowsOnlyWhatItMay(t *testing.T) {
	own, foreign := dependencies(t)
	floor := map[string]int{}
	for pkg := range own {
		floor[pkg] = floorOf(pkg)
		if floor[pkg] < 0 {
			t.Fatalf("%s is on no floor", pkg)
		}
	}
	for pkg, deps := range own {
		for _, dep := range deps {
			if floor[dep] > floor[pkg] {
				t.Errorf("%q (%s) depends on %q (%s)", pkg, floors[floor[pkg]].name, dep, floors[floor[dep]].name)
			}
		}
	}
	for packages, unknown := range strangers {
		checked := 0
		for pkg, deps := range own {
			if !matches(packages, pkg) {
				continue
			}
			checked++
			for _, dep := range deps {
				if matches(unknown, dep) {
					t.Errorf("%s depends on %s", pkg, dep)
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", packages)
		}
	}
	for _, pkg := range []string{"graph", "adapters"} {
		if len(own[pkg]) > 0 || foreign[pkg] {
			t.Errorf("%s depends on more than the standard library", pkg)
		}
	}
}
