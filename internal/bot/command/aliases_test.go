package command

import (
	"testing"

	"golang.org/x/text/language"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

func TestEveryCommandHasAKoreanName(t *testing.T) {
	ctx := notice.WithLanguage(t.Context(), language.Korean)
	for _, c := range Describe(ctx) {
		alias := notice.Alias(ctx, c.Name)
		if call, ok := Parse(nil, adapters.Message{Text: alias}); !ok || call.command.name != c.Name {
			t.Errorf("%s has the alias %q; give it one under [language.commands] in ko.toml", c.Name, alias)
		}
	}
}
