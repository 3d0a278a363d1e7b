package notice

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode"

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

var verb = regexp.MustCompile(`%[-+# 0-9.]*(?:\[(\d+)\])?([a-zA-Z%])`)

// arguments returns the verb of each argument that an entry uses in any of its forms, by its number.
func arguments(entry any) map[int]string {
	forms, plural := entry.(map[string]any)
	if !plural {
		forms = map[string]any{"other": entry}
	}
	verbs := map[int]string{}
	for _, form := range forms {
		text, _ := form.(string)
		n := 0
		for _, m := range verb.FindAllStringSubmatch(text, -1) {
			if m[2] == "%" {
				continue
			}
			if n++; m[1] != "" {
				n, _ = strconv.Atoi(m[1])
			}
			verbs[n] = m[2]
		}
	}
	return verbs
}

// faults compares a language's entries with the English ones.
func faults(english, other map[ID]any) (found []string) {
	for id, entry := range english {
		if other[id] == nil {
			found = append(found, fmt.Sprintf("%s is not translated", id))
		} else if got, want := arguments(other[id]), arguments(entry); !maps.Equal(got, want) {
			found = append(found, fmt.Sprintf("%s takes the arguments %v, but %v in English", id, got, want))
		}
	}
	slices.Sort(found)
	return found
}

func TestEveryLanguageHasEveryEntry(t *testing.T) {
	names, english := declared(t), must(readEntries(files, language.English))
	for id, name := range names {
		if english[id] == nil {
			t.Errorf("%s: English has no text for %q", name, id)
		}
	}
	for _, l := range embedded() {
		entries := must(readEntries(files, l.tag))
		for _, fault := range faults(english, entries) {
			t.Errorf("%s: %s", l.tag, fault)
		}
		for id, entry := range entries {
			if strings.HasPrefix(string(id), causesSection+".") {
				continue
			}
			if names[id] == "" {
				t.Errorf("%s: no constant is %q", l.tag, id)
			}
			verbs := arguments(entry)
			args := make([]any, slices.Max(append(slices.Collect(maps.Keys(verbs)), 0)))
			for n, verb := range verbs {
				args[n-1] = cmp.Or(map[string]any{"d": 2, "f": 1.5, "g": 1.5}[verb], any("x"))
			}
			if text := embedded().render(l.tag, id, args...); strings.Contains(text, "%!") {
				t.Errorf("%s: %s comes out as %q", l.tag, id, text)
			}
		}
		for _, script := range l.Language.Scripts {
			if unicode.Scripts[script] == nil {
				t.Errorf("%s: Unicode has no script %q", l.tag, script)
			}
		}
	}
}

func TestAFaultyTranslationIsFound(t *testing.T) {
	english := map[ID]any{"a.fine": "%s has %d%%", "a.missing": "Hi", "a.short": "%s in %s", "a.swapped": "%s has %d"}
	other := map[ID]any{"a.fine": "%[2]d%% %[1]s", "a.short": "%s", "a.swapped": "%d %s"}
	var ids []string
	for _, fault := range faults(english, other) {
		ids = append(ids, strings.Fields(fault)[0])
	}
	if want := []string{"a.missing", "a.short", "a.swapped"}; !slices.Equal(ids, want) {
		t.Errorf("faults in %q, want %q", ids, want)
	}
}

func TestTimesAreWrittenAsTheLanguageDoes(t *testing.T) {
	at := time.Date(2026, 3, 2, 9, 5, 0, 0, time.UTC)
	for _, tc := range []struct {
		arg    any
		en, ko string
	}{
		{at, "Mon 2 Mar 2026 09:05", "2026년 3월 2일(월) 09:05"},
		{Day(at), "2 Mar 2026", "2026년 3월 2일"},
		{25*time.Hour + 2*time.Minute, "1 day 1 hour 2 minutes", "1일 1시간 2분"},
		{90 * time.Second, "1 minute 30 seconds", "1분 30초"},
		{time.Duration(0), "0 seconds", "0초"},
		{50 * time.Millisecond, "50ms", "50ms"},
		{Span("2026-03-01 to 2026-03-09"), "2026-03-01 to 2026-03-09", "2026-03-01~2026-03-09"},
		{Span("from 2026-03-01; state = ready to go"), "from 2026-03-01; state = ready to go", "2026-03-01부터; state = ready to go"},
	} {
		c := embedded()
		if en, ko := c.forPrinter(c[0], tc.arg), c.forPrinter(c.find(language.Korean), tc.arg); en != tc.en || ko != tc.ko {
			t.Errorf("%v is %q and %q, want %q and %q", tc.arg, en, ko, tc.en, tc.ko)
		}
	}
}

func TestRendering(t *testing.T) {
	c, err := open(fstest.MapFS{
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
		if got := c.render(language.MustParse(tc.language), tc.id, tc.args...); got != tc.want {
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
