package database_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/switchboard/switchboard/internal/database"
	"github.com/switchboard/switchboard/internal/text/sandbox"
)

func TestUploadedSheet(t *testing.T) {
	t.Parallel()
	upload := func(data string) *database.DB {
		db, err := database.FromSheet(t.Context(), database.Config{Hide: []string{"sales.margin"}}, "sales.csv", sandbox.Bytes([]byte(data)))
		must(t, err)
		t.Cleanup(func() { must(t, db.Close()) })
		return db
	}
	db := upload("item,price,margin\ntea,0.10,1\ncake,0.20,2\n")
	other := upload("item,price,margin\nsoup,5.50,1\n")

	wantRows(t, db, "SELECT sum(price) FROM sales", "[[0.3]]")
	wantRows(t, other, "SELECT * FROM sales", `[["soup",5.5]]`)
	wantError(t, db, "WITH a AS (SELECT 1) DELETE FROM sales", "")
	wantRows(t, db, "SELECT count(*) FROM sales", "[[2]]")
	wantText(t, schemaOf(t, db).Describe(), "CREATE TABLE sales", "'tea'")
	wantText(t, db.Report().String(), "2 rows")
	if _, err := database.FromSheet(t.Context(), database.Config{}, "empty.csv", sandbox.Bytes(nil)); err == nil {
		t.Error("an empty file was accepted")
	}
}

func TestConfiguredSheetIsReloaded(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "stock.tsv")
	db := open(t, database.Config{URL: path})
	if err := db.Check(t.Context()); !errors.Is(err, database.ErrUnavailable) {
		t.Errorf("without a file: error = %v, want ErrUnavailable", err)
	}
	must(t, os.WriteFile(path, []byte("item\tunits\ntea\t3\n"), 0o600))
	wantRows(t, db, "SELECT sum(units) FROM stock", "[[3]]")

	must(t, os.WriteFile(path, nil, 0o600))
	wantError(t, db, "SELECT sum(units) FROM stock", "unavailable")

	must(t, os.WriteFile(path, []byte("item\tboxes\ntea\t3\ncake\t4\n"), 0o600))
	wantRows(t, db, "SELECT sum(boxes) FROM stock", "[[7]]")
	wantText(t, schemaOf(t, db).Describe(), "boxes INTEGER")
	if files, err := os.ReadDir(filepath.Dir(path)); err != nil || len(files) != 1 {
		t.Errorf("the folder holds %v, %v", files, err)
	}
}
