package notice

import (
	"testing"
	"testing/fstest"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

func detected(c catalogue, text string) string {
	if tag, ok := c.detect(text); ok {
		return tag.String()
	}
	return ""
}

func TestDetect(t *testing.T) {
	for _, tc := range [][2]string{
		{"How many orders came last week?", "en"},
		{"top customers revenue", "en"},
		{"Show orders for 김민준 이서연 박지훈", "en"},
		{"How do you say \"안녕하세요 반갑습니다 잘 지내요\" politely?", "en"},
		{"Translate to English: 오늘 날씨가 정말 좋네요 산책 갈까요", "en"},
		{"지난주 주문은 몇 건이야?", "ko"},
		{norm.NFD.String("주문 보여줘"), "ko"},
		{"sql: 매출", "ko"},
		{"orders 테이블 row count", "ko"},
		{"top 10 customers by revenue 보여줘", "ko"},
		{"번역해 줘: It was the best of times, it was the worst of times", "ko"},
		{"ERROR: could not connect to the server at this time\n이거 왜 이래?", "ko"},
		{"```\nSELECT a FROM t WHERE a IS NOT NULL AND b IN (1)\n``` 느림", "ko"},
		{"ok", ""}, {"2025", ""}, {"why?", ""}, {"North shop", ""}, {"", ""}, {"https://example.com/what/is/this", ""},
		{"先週の注文は何件ですか", ""},
	} {
		if got := detected(embedded(), tc[0]); got != tc[1] {
			t.Errorf("Detect(%q) = %q, want %q", tc[0], got, tc[1])
		}
	}
}

func TestUnalias(t *testing.T) {
	for text, want := range map[string]string{
		"도움말": "help", " /초기화! ": "reset", "중지해 줘": "stop", "요약 오늘 압축": "summarize day dense", "예약 취소 12": "unschedule 12",
		"피드백 오늘 기본 요금이 틀려요": "feedback 오늘 기본 요금이 틀려요", "내 정보": "whoami", "결과 r3": "results r3",
		"모델 기본": "model default", "Summarise a.\nb": "summarize a.\nb", "예약해 줘": "예약해 줘", "help": "help",
	} {
		if got, _, _ := Unalias(text); got != want {
			t.Errorf("Unalias(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAFurtherLanguageIsOneFileAndIsReadOnlyWhenUsed(t *testing.T) {
	c := must(open(fstest.MapFS{
		"languages/en.toml": {Data: []byte("[language]\nwords = ['how', 'many']\n[a]\nhi = 'Hello'")},
		"languages/de.toml": {Data: []byte("[language]\nwords = ['wie', 'viele']\ncommands.help = ['hilfe']\n[a]\nhi = 'Hallo'")},
		"languages/fr.toml": {Data: []byte("stray = 'reading the texts would fail'\n[a]\nhi = 'Salut'")},
	}))
	command, tag, _ := c.unalias("Hilfe")
	if got := detected(c, "Wie viele Bestellungen?"); got != "de" || command != "help" || tag != language.German {
		t.Errorf("detected %q, and the alias is %q in %v", got, command, tag)
	}
	if de, en := c.render(language.Make("de-AT"), "a.hi"), c.render(language.Japanese, "a.hi"); de != "Hallo" || en != "Hello" {
		t.Errorf("texts = %q and %q", de, en)
	}
}

func FuzzRecognise(f *testing.F) {
	f.Add("요약 오늘: `a` \"b\"？\n> c")
	f.Fuzz(func(t *testing.T, text string) {
		if tag, ok := Detect(text); !ok && tag != language.English {
			t.Errorf("undecided, but %v", tag)
		}
		if plain, _, ok := Unalias(text); !ok && plain != text {
			t.Errorf("%q became %q", text, plain)
		}
	})
}
