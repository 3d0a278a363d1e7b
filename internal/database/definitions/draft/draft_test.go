package draft_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/definitions/draft"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func TestDraftRunsAsItIs(t *testing.T) {
	cfg := bikeshare.Create(t, "sqlite")
	cfg.Hide = []string{"riders.kind"}
	db, schema, _ := bikeshare.Open(t, cfg)
	text, err := draft.Write(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	set, err := definitions.Parse("draft.toml", text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	catalog, misfits := metrics.New(db, schema, set)
	if err := errors.Join(misfits, catalog.Check(t.Context())); err != nil {
		t.Errorf("%v in:\n%s", err, text)
	}
	for part, wanted := range map[string]bool{
		`time = "began_ms"`: true, `# always = "NOT voided"`: true, `# instead = "rides"`: true, `to = "riders.rider_id"`: true,
		`"SUM(rides.fare)"`: true, `"lower(trim(rides.bike))"`: true, "kind": false, "contact": false,
	} {
		if strings.Contains(text, part) != wanted {
			t.Errorf("has %s is not %v in:\n%s", part, wanted, text)
		}
	}
}
