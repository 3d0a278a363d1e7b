package command

import (
	"context"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// Translations is [Describe] in each language but English, by its tag.
func Translations(ctx context.Context) map[string][]adapters.Command {
	all := map[string][]adapters.Command{}
	for _, tag := range notice.Languages()[1:] {
		all[tag.String()] = Describe(notice.WithLanguage(ctx, tag))
	}
	return all
}
