package notice

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/message/catalog"
)

//go:embed languages/*.toml
var files embed.FS

// embedded is opened when the first notice is needed.
var embedded = sync.OnceValue(func() catalogue { return must(open(files)) })

// must is for the language files, which are part of the program, and which a test loads.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A catalogue lists the languages. English is the first.
type catalogue []*tongue

// A tongue is one language. Its texts are read when the first is needed.
type tongue struct {
	tag language.Tag
	head
	texts func() *texts
}

// texts are the entries of one language.
type texts struct {
	messages *catalog.Builder
	has      map[ID]bool
	causes   map[string]string
}

// open reads the head of each language's file.
func open(fsys fs.FS) (c catalogue, err error) {
	names, err := fs.Glob(fsys, "languages/*.toml")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		base := strings.TrimSuffix(path.Base(name), ".toml")
		t := &tongue{}
		if t.tag, err = language.Parse(base); err != nil {
			return nil, fmt.Errorf("name of %s: %w", name, err)
		}
		if err := decode(fsys, name, &t.head); err != nil {
			return nil, err
		}
		t.texts = sync.OnceValue(func() *texts { return must(readTexts(fsys, t.tag)) })
		if t.tag == language.English {
			c = slices.Insert(c, 0, t)
		} else {
			c = append(c, t)
		}
	}
	return c, nil
}

func decode(fsys fs.FS, name string, into any) error {
	data, err := fs.ReadFile(fsys, name)
	if err == nil {
		err = toml.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("notices in %s: %w", name, err)
	}
	return nil
}

// readEntries returns what a language's file holds beside its head.
func readEntries(fsys fs.FS, tag language.Tag) (map[ID]any, error) {
	var sections map[string]map[string]any
	if err := decode(fsys, "languages/"+tag.String()+".toml", &sections); err != nil {
		return nil, err
	}
	delete(sections, headSection)
	entries := map[ID]any{}
	for section, keys := range sections {
		for key, entry := range keys {
			entries[ID(section+"."+key)] = entry
		}
	}
	return entries, nil
}

func readTexts(fsys fs.FS, tag language.Tag) (*texts, error) {
	entries, err := readEntries(fsys, tag)
	if err != nil {
		return nil, err
	}
	t := &texts{messages: catalog.NewBuilder(), has: map[ID]bool{}, causes: map[string]string{}}
	for id, entry := range entries {
		if clause, ok := strings.CutPrefix(string(id), causesSection+"."); ok {
			t.causes[clause] = fmt.Sprint(entry)
			continue
		}
		if err := t.messages.Set(tag, string(id), compile(entry)); err != nil {
			return nil, fmt.Errorf("notice %s in %s: %w", id, tag, err)
		}
		t.has[id] = true
	}
	return t, nil
}

// compile turns a file's entry, which is a text or a table of plural forms, into a message.
func compile(entry any) catalog.Message {
	forms, ok := entry.(map[string]any)
	if !ok {
		return catalog.String(fmt.Sprint(entry))
	}
	var cases []any
	for _, form := range []string{"zero", "one", "two", "few", "many", "other"} {
		if text, ok := forms[form]; ok {
			cases = append(cases, form, text)
		}
	}
	counted, _ := forms["count"].(int64)
	return plural.Selectf(max(int(counted), 1), "%d", cases...)
}

// find returns the language of a tag or of its nearest parent, so that pt-BR falls back on pt, or else English.
func (c catalogue) find(tag language.Tag) *tongue {
	for ; !tag.IsRoot(); tag = tag.Parent() {
		if i := slices.IndexFunc(c, func(t *tongue) bool { return t.tag == tag }); i >= 0 {
			return c[i]
		}
	}
	return c[0]
}

func (c catalogue) render(tag language.Tag, id ID, args ...any) string {
	t := c.find(tag)
	for t != c[0] && !t.texts().has[id] {
		t = c.find(t.tag.Parent())
	}
	adapted := make([]any, len(args))
	for i, arg := range args {
		adapted[i] = c.forPrinter(t, arg)
	}
	if last := len(args) - 1; last >= 0 && endsInCause(id) {
		adapted[last] = t.texts().cause(fmt.Sprint(args[last]))
	}
	return message.NewPrinter(t.tag, message.Catalog(t.texts().messages)).Sprintf(string(id), adapted...)
}
