package learned

import (
	"testing"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/database/metrics"
	"github.com/switchboard/switchboard/internal/testserver/bikeshare"
)

func TestCodeDraftsOnlyWhatPlainlyExcludes(t *testing.T) {
	db, schema, _ := bikeshare.Open(t, bikeshare.Create(t, "sqlite"))
	more, err := definitions.Parse("more.toml", `dimensions.bike.sql = "rides.bike"`)
	if err != nil {
		t.Fatal(err)
	}
	set := bikeshare.Definitions(t)
	set.Dimensions = more.Dimensions
	s := &subject{Database: Database{DB: db}}
	if s.catalog, err = metrics.New(db, schema, set); err != nil {
		t.Fatal(err)
	}
	for want, statements := range map[string][]string{
		"takings": {
			"Takings exclude billings", "Takings do not include billings", "Takings should never count cargo", "Exclude cargo from takings",
			"운임 수입은 청구액을 제외해야 해", "운임 수입은 청구액을 포함하지 않아", "운임 수입에 청구액은 넣지 마",
			"운임 수입은 청구액을 포함 안 해", "운임 수입은 청구액을 뺀 금액을 말해",
		},
		"": {
			"Takings do not exclude billings", "Takings should not exclude cargo", "Takings don’t exclude billings",
			"Takings no longer exclude billings", "Takings exclude no billings", "Takings exclude all but cargo",
			"Billings should not be deducted from takings",
			"운임 수입은 청구액을 제외하지 않아", "운임 수입에서 청구액은 빼지 말아 줘", "운임 수입에서 청구액은 빼지마",
			"운임 수입은 청구액을 제외안해", "운임 수입은 청구액을 안 빼", "운임 수입은 청구액을 포함하지",
		},
	} {
		for _, statement := range statements {
			if c, _ := s.exclusion(t.Context(), statement); c.Name != want {
				t.Errorf("%q is drafted as %+v, want a change to %q", statement, c, want)
			}
		}
	}
}
