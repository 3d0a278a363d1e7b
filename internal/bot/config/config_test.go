package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/switchboard/switchboard/internal/bot/config"
)

func load(t testing.TB, dir, text string) (*config.Config, error) {
	path := filepath.Join(dir, "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path)
}

func read(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// keys lists the TOML keys of a struct, at any depth.
func keys(t reflect.Type, found map[string]bool) map[string]bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || found[t.String()] {
		return found
	}
	found[t.String()] = true
	for field := range t.Fields() {
		if key := field.Tag.Get("toml"); key != "" && key != "-" {
			found[key] = false
		}
		keys(field.Type, found)
	}
	return found
}

// Each file in testdata uses the keys that a release added. They are never changed.
func TestReleasedConfigsLoadAndEveryKeyIsExplained(t *testing.T) {
	t.Setenv("SECRET", "s3cret")
	files, _ := filepath.Glob("testdata/*.toml")
	released := ""
	for _, file := range files {
		released += read(t, file)
		c, err := config.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		if c.Model.Fallbacks[0].APIKey != "s3cret" || c.Databases[0].URL != "testdata/shop.csv" || c.Memory.Retention.Duration != 90*24*time.Hour {
			t.Errorf("%s was read as %+v", file, c)
		}
	}
	example := read(t, "../../../config.example.toml")
	for key, isType := range keys(reflect.TypeFor[config.Config](), map[string]bool{}) {
		used := regexp.MustCompile(`\b` + key + `( =|\])`)
		if !isType && (!used.MatchString(example) || !used.MatchString(released)) {
			t.Errorf("the key %s is missing from config.example.toml or from testdata", key)
		}
	}
}

func TestTheExampleLoadsWithEveryLineInUse(t *testing.T) {
	example := read(t, "../../../config.example.toml")
	for _, name := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(example, -1) {
		t.Setenv(name[1], "x")
	}
	for _, text := range []string{example, regexp.MustCompile(`(?m)^# (\[|\w+ =)`).ReplaceAllString(example, "$1")} {
		if _, err := load(t, t.TempDir(), text); err != nil {
			t.Error(err)
		}
	}
}

func TestWindowsEditorsChangeNothing(t *testing.T) {
	const text = "[bot]\ninstructions = '''\n존댓말을\n쓰세요 $${HOME}'''\n"
	dir := t.TempDir()
	want, err := load(t, dir, text)
	if err != nil || want.Bot.Instructions != "존댓말을\n쓰세요 ${HOME}" {
		t.Fatalf("%+v, %v", want, err)
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, saved := range []string{crlf, "\uFEFF" + crlf, utf16} {
		if got, err := load(t, dir, saved); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", saved, got, err)
		}
	}
}

var mistakes = map[string]string{
	"[slack]\n\nbot_tokn = 'xoxb-s3cret'":                             "line 3: unknown key slack.bot_tokn",
	"[model]\napi_key = “s3cret”":                                     "line 2: api_key: use straight quotes",
	"[model]\napi_key =\u00a0's3cret'":                                "line 2: api_key: this line has a no-break space",
	"[model]\napi_key = s3cret":                                       "line 2: api_key",
	"[model]\ntimeout = 60":                                           "duration",
	"[model]\ncontext_tokens = '4096'":                                "context_tokens: want a whole number",
	"[model]\napi_key = '${NO_SUCH_VARIABLE}'":                        "model.api_key: the environment variable NO_SUCH_VARIABLE is not set",
	"[memory]\nurl = \"C:\\Users\\bot.db\"":                           "Windows path",
	"[memory]\nurl = 'mysql://u:s3cret@h/db'":                         "memory.url",
	"[access]\nadmins = [1234]":                                       "admins: want",
	"[bot]\ntone = 'f\xf6rmlich'":                                     "save the file as UTF-8",
	"[model.headers]\n팀 = 's3cret'":                                   "line 2: 팀: put a name or a text in quotes",
	"[[model]]":                                                       "line 1: want single brackets",
	"[router]\nmodel = 'small'":                                       `router.model: add a [[models]] section with name = "small"`,
	"[[databases]]\nname = 'a'\nurl = 'a'\n[[databases]]\nname = 'a'": "databases[1].name",
	"[[channels]]\nid = 'C1'\nreviewers = ['U1']":                     "review_channel",
	"[[mcp_servers]]\nname = 'a'\nurl = 'u'\ntools = ['x']":           "mcp_servers[0].approvers",
}

func TestAMistakeNamesItsKeyAndNoSecret(t *testing.T) {
	for text, want := range mistakes {
		if _, err := load(t, t.TempDir(), text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
}

func TestAKeyStaysWithItsServer(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "s3cret")
	c, err := load(t, t.TempDir(), "[[model.fallbacks]]\nbase_url = 'http://other'\nname = 'b'\n[[models]]\nname = 'c'")
	if err != nil || c.Model.APIKey != "s3cret" || c.Models[0].APIKey != "s3cret" || c.Model.Fallbacks[0].APIKey != "" {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestTheEnvironmentIsEnough(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, value := range map[string]string{"OPENAI_API_KEY": "k", "OPENAI_MODEL": "m", "DISCORD_TOKEN": "d", "SLACK_BOT_TOKEN": "", "SLACK_APP_TOKEN": ""} {
		t.Setenv(name, value)
	}
	if c, err := config.Load(""); err != nil || c.Model.Name != "m" || c.Discord.Token != "d" || c.Slack != nil || c.NeedModel() != nil {
		t.Errorf("%+v, %v", c, err)
	}
}

func FuzzLoad(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := load(t, dir, text); (c == nil) == (err == nil) {
			t.Errorf("config %v with error %v", c, err)
		}
	})
}
