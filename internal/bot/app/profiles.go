package app

import (
	"path/filepath"

	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/database/profile"
	"github.com/switchboard/switchboard/memory"
)

// profileFile is where a database's profile is kept: beside the memory, or beside the index if that is on a server.
func (a *App) profileFile(d config.Database) string {
	beside := a.Config.Memory.URL
	if memory.IsPostgres(beside) {
		beside = a.Config.Memory.Index
	}
	return filepath.Join(filepath.Dir(beside), "switchboard-profiles", profile.FileName(d.Name, d.URL))
}
