package notice

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"golang.org/x/text/language"
)

// declared returns the name of each ID constant, by its value.
func declared(t *testing.T) map[ID]string {
	t.Helper()
	sources, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	constant := regexp.MustCompile(`(?m)^(?:\t|const )(\w+) +ID += "(.*?)"`)
	names := map[ID]string{}
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range constant.FindAllStringSubmatch(string(text), -1) {
			if other, taken := names[ID(m[2])]; taken {
				t.Errorf("%s and %s are both %q", other, m[1], m[2])
			}
			names[ID(m[2])] = m[1]
		}
	}
	return names
}

func TestEveryIDHasATextAndEveryTextAnID(t *testing.T) {
	names := declared(t)
	for id, name := range names {
		if !embedded().has[language.English][id] {
			t.Errorf("%s: en.toml has no text for %q", name, id)
		}
	}
	for tag, ids := range embedded().has {
		for id := range ids {
			if names[id] == "" {
				t.Errorf("%s.toml: no constant is %q", tag, id)
			}
		}
	}
}

func TestRendering(t *testing.T) {
	c, err := load(fstest.MapFS{
		"languages/en.toml": {Data: []byte(`[a]
			failed = "Question %d failed"
			rows = { one = "%d row", other = "%d rows" }
			left = { count = 2, one = "%[1]s lost a row", other = "%s lost %d rows" }`)},
		"languages/ru.toml": {Data: []byte(`[a]
			rows = { one = "%d строка", few = "%d строки", other = "%d строк" }`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		language string
		id       ID
		args     []any
		want     string
	}{
		{"en", "a.failed", []any{int64(12345)}, "Question 12345 failed"},
		{"en", "a.rows", []any{1}, "1 row"},
		{"en", "a.rows", []any{0}, "0 rows"},
		{"en", "a.rows", []any{Grouped(1)}, "1 row"},
		{"en", "a.rows", []any{Grouped(1816)}, "1,816 rows"},
		{"en", "a.left", []any{"100%d", 1}, "100%d lost a row"},
		{"en", "a.left", []any{"shop", 2}, "shop lost 2 rows"},
		{"ru", "a.rows", []any{21}, "21 строка"},
		{"ru-RU", "a.rows", []any{3}, "3 строки"},
		{"ru", "a.left", []any{"shop", 21}, "shop lost 21 rows"},
		{"ko", "a.rows", []any{1}, "1 row"},
	} {
		if got := c.render(language.MustParse(tc.language), tc.id, tc.args); got != tc.want {
			t.Errorf("%s in %s with %v = %q, want %q", tc.id, tc.language, tc.args, got, tc.want)
		}
	}
}

func TestTheContextCarriesTheLanguage(t *testing.T) {
	ctx := WithLanguage(t.Context(), language.Korean)
	if LanguageOf(ctx) != language.Korean || LanguageOf(t.Context()) != language.English {
		t.Errorf("languages = %v and %v, want ko and en", LanguageOf(ctx), LanguageOf(t.Context()))
	}
}
