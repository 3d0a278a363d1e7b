package app

import (
	"fmt"

	"github.com/switchboard/switchboard/internal/database/definitions"
)

func (a *App) loadDefinitions() (err error) {
	a.definitions = make([]*definitions.Set, len(a.Config.Databases))
	for i, d := range a.Config.Databases {
		if d.Definitions == "" {
			continue
		}
		a.definitions[i], err = definitions.Load(d.Definitions)
		if err != nil {
			return fmt.Errorf("databases[%d].definitions: %w", i, err)
		}
	}
	return nil
}
