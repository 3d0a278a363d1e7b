package notice

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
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

// embedded is built when the first notice is needed.
var embedded = sync.OnceValue(func() *catalogue {
	c, err := load(files)
	if err != nil {
		panic(err) // the files are part of the program, and a test loads them
	}
	return c
})

// A catalogue holds the entries of every language.
type catalogue struct {
	messages *catalog.Builder
	has      map[language.Tag]map[ID]bool
}

func load(fsys fs.FS) (*catalogue, error) {
	names, err := fs.Glob(fsys, "languages/*.toml")
	if err != nil {
		return nil, err
	}
	c := &catalogue{messages: catalog.NewBuilder(), has: map[language.Tag]map[ID]bool{}}
	for _, name := range names {
		if err := c.addFile(fsys, name); err != nil {
			return nil, fmt.Errorf("notices in %s: %w", name, err)
		}
	}
	return c, nil
}

func (c *catalogue) addFile(fsys fs.FS, name string) error {
	tag, err := language.Parse(strings.Split(path.Base(name), ".")[0])
	if err != nil {
		return err
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return err
	}
	var sections map[string]map[string]any
	if err := toml.Unmarshal(data, &sections); err != nil {
		return err
	}
	if c.has[tag] == nil {
		c.has[tag] = map[ID]bool{}
	}
	for section, entries := range sections {
		for key, entry := range entries {
			id := section + "." + key
			if err := c.messages.Set(tag, id, compile(entry)); err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			c.has[tag][ID(id)] = true
		}
	}
	return nil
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

func (c *catalogue) render(tag language.Tag, id ID, args []any) string {
	for !c.has[tag][id] && !tag.IsRoot() {
		tag = tag.Parent() // pt-BR falls back on pt
	}
	if tag.IsRoot() {
		tag = language.English
	}
	adapted := make([]any, len(args))
	for i, arg := range args {
		adapted[i] = forPrinter(arg)
	}
	return message.NewPrinter(tag, message.Catalog(c.messages)).Sprintf(string(id), adapted...)
}
