package database_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
)

func TestHideTakesNamesAsTheFileWritesThem(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "Staff List.csv")
	must(t, os.WriteFile(path, []byte("name,\"Pay\n(EUR)\",bonus,bonus\nAda,7,8,9\n"), 0o600))
	for _, hide := range [][]string{
		{"Staff List.Pay\n(EUR)", "Staff List.bonus"},
		{"staff_list.pay (eur)", "staff_list.bonus"},
	} {
		db := open(t, database.Config{URL: path, Hide: hide})
		wantRows(t, db, "SELECT * FROM staff_list", `[["Ada"]]`)
		wantError(t, db, "SELECT bonus_2 FROM staff_list", "")
	}
}
