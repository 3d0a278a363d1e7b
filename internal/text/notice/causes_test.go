package notice

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/language"
)

func TestACauseIsTranslatedClauseByClause(t *testing.T) {
	ctx := WithLanguage(t.Context(), language.Korean)
	for cause, want := range map[string]string{
		"it has a password; save a copy without one":      "암호가 걸려 있습니다; 암호 없이 사본을 저장해 주세요",
		"cannot read 1%d (a).csv: it holds no data":       "1%d (a).csv: 데이터가 없습니다",
		"line 7 has 3 values but line 1 has only 2; oops": "7행에는 값이 3개 있는데 1행에는 2개뿐입니다; oops",
	} {
		if got := FileNotSummarised.Text(ctx, "it holds no text", errors.New(cause)); !strings.Contains(got, want) ||
			!strings.Contains(got, "it holds no text") {
			t.Errorf("%q is told as %q, want %q after the file's own name", cause, got, want)
		}
		if got := SheetUnreadable.Text(t.Context(), cause); !strings.Contains(got, cause) {
			t.Errorf("in English, %q is told as %q", cause, got)
		}
	}
}

// readersErrors returns the clauses of the readers' errors about a file, which they call "it".
func readersErrors(t *testing.T) (clauses []string) {
	literal := regexp.MustCompile(`(?:errors\.New|Errorf)\(["` + "`" + `]((?:its?|the|line|only) [^"` + "`]*)")
	for _, folder := range []string{"../sheet", "../extract"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, m := range literal.FindAllStringSubmatch(string(source), -1) {
				clauses = append(clauses, regexp.MustCompile(`[;:] `).Split(m[1], -1)...)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return clauses
}

func TestEveryLanguageHasEveryCause(t *testing.T) {
	clauses := readersErrors(t)
	if len(clauses) == 0 {
		t.Fatal("the readers have no errors")
	}
	for _, l := range embedded()[1:] {
		causes := l.texts().causes
		for _, clause := range clauses {
			if causes[clause] == "" && !strings.HasPrefix(clause, "%") {
				t.Errorf("%s: [causes] lacks %q", l.tag, clause)
			}
		}
		for clause, translation := range causes {
			if len(arguments(clause)) != len(arguments(translation)) || strings.Contains(translation, "%d") {
				t.Errorf("%s: %q must have a %%s for each blank of %q", l.tag, translation, clause)
			}
		}
	}
}
