package eval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func readText(t *testing.T, text string) (*Suite, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "set.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestALineInAnotherEncodingIsRefused(t *testing.T) {
	_, err := readText(t, "\ufeff"+`{"question":"q","route":"sql"}`+"\n{\"question\":\"\xb8\xc5\xc3\xe2\",\"route\":\"sql\"}")
	if err == nil || !strings.Contains(err.Error(), "line 2: this line is not UTF-8") {
		t.Errorf("error = %v", err)
	}
}

func TestDecomposedLabelsAreReadAsComposed(t *testing.T) {
	s, err := readText(t, norm.NFD.String(`{"question":"식대는?","document":"a.md","answer":"월 10만\u200b 원"}`))
	if err != nil || !s.lines[0].answerIsIn("식대는 월 10만 원입니다.") {
		t.Errorf("the answer is not found: %+v, %v", s, err)
	}
	s, err = readText(t, norm.NFD.String(`{"question":"취소는?","database":"a","gold_sql":"SELECT '취소'"}`))
	if err != nil || s.lines[0].Turns[0] != (turn{Question: "취소는?", Gold: "SELECT '취소'"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}
