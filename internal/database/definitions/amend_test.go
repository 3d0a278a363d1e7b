package definitions_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/database/definitions"
	"github.com/switchboard/switchboard/internal/expert/lessons"
)

const (
	taughtRevenue = "[metrics.revenue]\nsynonyms = ['매출']\ntable = 'orders'\nsql = 'SUM(total)'\nfilter = 'status = 2 OR status = 3'\n"
	taughtNet     = "[metrics.net]\nformula = 'Revenue - refunded'\n"
	taughtRefunds = "[metrics.refunded]\ntable = 'refunds'\nsql = 'SUM(amount)'\n"
)

func lesson(id string, changes ...lessons.Change) lessons.Lesson {
	return lessons.Lesson{ID: id, Statement: "it's \"so\"\n[tables.x]", Changes: changes}
}

func parsed(t *testing.T, text string) *definitions.Set {
	t.Helper()
	set, err := definitions.Parse("shop.toml", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return set
}

func TestALessonChangesOneMetricOnce(t *testing.T) {
	base := parsed(t, taughtRevenue+taughtNet+taughtRefunds)
	all := []lessons.Lesson{
		lesson("4", lessons.Change{Name: "revenue", Formula: "revenue - refunded"}),
		lesson("9", lessons.Change{Name: "revenue", Filter: "orders.channel <> 'web'"}),
		lesson("11", lessons.Change{Name: "구매자", Table: "orders", SQL: "COUNT(*)"}),
	}
	taught, misfits := base.Taught(all)
	// The export takes the place of the entries that it names, and the lessons are still there.
	again, _ := parsed(t, taughtRefunds+taught.Since(base, nil)).Taught(all)
	for _, set := range []*definitions.Set{taught, again} {
		for name, want := range map[string]string{
			"net":                   "revenue_before_4 - refunded",
			"revenue":               "revenue_before_4_in_9 - refunded_in_9",
			"revenue_before_4":      "status = 2 OR status = 3",
			"revenue_before_4_in_9": "(status = 2 OR status = 3) AND orders.channel <> 'web'",
		} {
			if m := set.Metric(name); m == nil || m.Formula+m.Filter != want {
				t.Errorf("%s = %+v, want %s", name, m, want)
			}
		}
		if m := set.Metric("revenue"); m.Helper || !slices.Equal(m.Synonyms, []string{"매출"}) || len(set.Tables) > 0 {
			t.Errorf("revenue = %+v, and the tables %v", m, set.Tables)
		}
	}
	if misfits != nil || base.Metric("net").Formula != "Revenue - refunded" || len(base.Metrics) != 3 {
		t.Errorf("misfits %q, and the file's own metrics are now %+v", misfits, base.Metrics)
	}
}

func TestALessonThatDoesNotFitIsLeftOut(t *testing.T) {
	base := parsed(t, taughtRevenue)
	for problem, change := range map[string]lessons.Change{
		"there is no metric refunded": {Name: "revenue", Formula: "revenue - refunded"},
		"closes nothing":              {Name: "revenue", Filter: "1) OR (1"},
		"semicolon":                   {Name: "x", Table: "orders", SQL: "SUM(total); SELECT 1"},
		"defined by itself":           {Name: "x", Formula: "x + 1"},
		"want table and sql":          {Name: "x", Filter: "total > 0"},
		"that name is taken":          {Name: "day", Table: "orders", SQL: "COUNT(*)"},
	} {
		if _, err := base.Amend(lesson("1", change)); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("%+v: %v, want %q", change, err, problem)
		}
		if set, misfits := base.Taught([]lessons.Lesson{lesson("1", change)}); set != base || len(misfits) != 1 {
			t.Errorf("%+v was taught: %+v", change, set.Metrics)
		}
	}
}
