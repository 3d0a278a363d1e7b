package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/switchboard/switchboard/internal/text/textfile"
	"github.com/switchboard/switchboard/internal/text/tomlfile"
)

// DefaultFile is read when no other is named.
const DefaultFile = "config.toml"

// The model that is used unless the config or the environment names another.
const (
	DefaultServer = "https://api.openai.com/v1"
	DefaultModel  = "gpt-5.4-mini"
)

// Load reads and checks the file at path. With no path it reads DefaultFile or,
// if there is none, the environment alone.
func Load(path string) (*Config, error) {
	c, file := Default(), cmp.Or(path, DefaultFile)
	text, err := textfile.Read(file)
	switch {
	case path == "" && errors.Is(err, fs.ErrNotExist):
		file, err = "environment", nil
		c.platformsFromEnvironment()
	case err != nil:
		return nil, fmt.Errorf("read the config: %w", err)
	default:
		err = decode(text, c)
		if err == nil {
			err = c.expand()
		}
	}
	if err == nil {
		err = c.inherit()
	}
	if err == nil {
		c.file = file
		c.locate(filepath.Dir(file))
		err = c.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

func decode(text string, c *Config) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			all = append(all, fmt.Errorf("line %d: unknown key %s; config.example.toml lists the keys", line, strings.Join(e.Key(), ".")))
		}
		return errors.Join(all...)
	}
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		n, line, fix := tomlfile.Explain(text, wrong, "config.example.toml")
		if key, _, ok := strings.Cut(line, "="); ok { // the value may be secret
			fix = strings.TrimSpace(key) + ": " + fix
		}
		return fmt.Errorf("line %d: %s", n, fix)
	}
	return err
}

var variable = regexp.MustCompile(`\$?\$\{(\w+)\}`)

// expand reads the environment into the config. What a platform lacks is held
// back for [Config.NeedPlatforms], since most commands use no platform.
func (c *Config) expand() (err error) {
	for field, section := range reflect.ValueOf(c).Elem().Fields() {
		if !field.IsExported() {
			continue
		}
		unset := expand(section, field.Tag.Get("toml"))
		switch field.Type {
		case reflect.TypeFor[*Slack](), reflect.TypeFor[*Discord]():
			c.unconnectable = errors.Join(c.unconnectable, unset)
		default:
			err = errors.Join(err, unset)
		}
	}
	return err
}

// expand replaces ${NAME} in every string under v. $${NAME} stands for itself.
func expand(v reflect.Value, key string) (err error) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(variable.ReplaceAllStringFunc(v.String(), func(ref string) string {
			if strings.HasPrefix(ref, "$$") {
				return ref[1:]
			}
			value, set := os.LookupEnv(ref[2 : len(ref)-1])
			if !set {
				err = fmt.Errorf("%s: the environment variable %s is not set", key, ref[2:len(ref)-1])
			}
			return strings.TrimSpace(value)
		}))
	case reflect.Pointer:
		err = expand(v.Elem(), key)
	case reflect.Slice:
		for i := range v.Len() {
			err = errors.Join(err, expand(v.Index(i), fmt.Sprintf("%s[%d]", key, i)))
		}
	case reflect.Map:
		for _, k := range v.MapKeys() {
			value := reflect.New(v.Type().Elem()).Elem()
			value.Set(v.MapIndex(k))
			err = errors.Join(err, expand(value, key+"."+k.String()))
			v.SetMapIndex(k, value)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			err = errors.Join(err, expand(value, strings.Trim(key+"."+field.Tag.Get("toml"), ".")))
		}
	}
	return err
}

func (c *Config) platformsFromEnvironment() {
	if bot, app := os.Getenv("SLACK_BOT_TOKEN"), os.Getenv("SLACK_APP_TOKEN"); bot+app != "" {
		c.Slack = &Slack{BotToken: bot, AppToken: app}
	}
	if token := os.Getenv("DISCORD_TOKEN"); token != "" {
		c.Discord = &Discord{Token: token}
	}
}

// inherit fills in servers. A key or header is only ever inherited together with
// its address, so it cannot reach a server that it was not meant for.
func (c *Config) inherit() error {
	env := Model{BaseURL: cmp.Or(os.Getenv("OPENAI_BASE_URL"), DefaultServer), APIKey: os.Getenv("OPENAI_API_KEY")}
	window := strings.TrimSpace(os.Getenv("OPENAI_CONTEXT_TOKENS"))
	if window != "" && cmp.Or(c.Model.BaseURL, env.BaseURL) == env.BaseURL {
		tokens, err := strconv.Atoi(window)
		if err != nil || tokens <= 0 {
			return errors.New("OPENAI_CONTEXT_TOKENS: want the size of the model's window, such as 32768")
		}
		env.ContextTokens = tokens
	}
	c.Model.Name = cmp.Or(c.Model.Name, os.Getenv("OPENAI_MODEL"), DefaultModel)
	c.Model.inherit(env)
	for i := range c.Models {
		c.Models[i].inherit(c.Model)
	}
	c.Transcription.inherit(c.Model)
	if e := c.Embeddings; e != nil && e.BaseURL == "" {
		e.BaseURL, e.APIKey = c.Model.BaseURL, cmp.Or(e.APIKey, c.Model.APIKey)
		if e.Headers == nil {
			e.Headers = c.Model.Headers
		}
	}
	return nil
}

func (m *Model) inherit(from Model) {
	if m.BaseURL == "" {
		m.BaseURL, m.APIKey = from.BaseURL, cmp.Or(m.APIKey, from.APIKey)
		if m.Headers == nil {
			m.Headers = from.Headers
		}
	}
	m.ContextTokens = cmp.Or(m.ContextTokens, from.ContextTokens, 128000)
	m.Timeout = cmp.Or(m.Timeout, from.Timeout)
	for i := range m.Fallbacks {
		m.Fallbacks[i].inherit(*m)
	}
}

// locate makes paths relative to the config file's folder.
func (c *Config) locate(dir string) {
	paths := []*string{&c.Bot.Prompts, &c.Bot.Font, &c.Memory.URL, &c.Memory.Index}
	for i := range c.Databases {
		paths = append(paths, &c.Databases[i].URL, &c.Databases[i].Definitions, &c.Databases[i].DBT)
		if c.Databases[i].Credentials != "default" {
			paths = append(paths, &c.Databases[i].Credentials)
		}
	}
	for i := range c.Documents {
		paths = append(paths, &c.Documents[i].Path)
	}
	for i := range c.Experts {
		paths = append(paths, &c.Experts[i].OutputSchema, &c.Experts[i].OutputTemplate)
	}
	for i := range c.MCPServers {
		c.MCPServers[i].Dir = dir
	}
	for _, p := range paths {
		if *p != "" && !strings.Contains(*p, "://") && !filepath.IsAbs(*p) {
			*p = filepath.Join(dir, *p)
		}
	}
}

// NeedPlatforms reports the variables that must be set before the platforms can connect.
func (c *Config) NeedPlatforms() error { return c.unconnectable }

// NeedModel reports a config with which no model could answer.
func (c *Config) NeedModel() error {
	if c.Model.BaseURL == DefaultServer && c.Model.APIKey == "" {
		return errors.New("model.api_key: set OPENAI_API_KEY, or point model.base_url at a local server; `bot init` writes a config")
	}
	return nil
}
