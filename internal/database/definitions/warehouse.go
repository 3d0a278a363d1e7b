package definitions

import "slices"

// Needs names the tables that the metrics may read, which a large catalog has to load first.
func (s *Set) Needs() (tables []string) {
	if s == nil {
		return nil
	}
	add := func(name string) {
		if name != "" && !slices.Contains(tables, name) {
			tables = append(tables, name)
		}
	}
	for _, m := range s.Metrics {
		add(m.Table)
	}
	for i := 0; i < len(tables); i++ {
		for _, j := range s.Joins {
			if BareName(j.From) == BareName(tables[i]) {
				add(j.To)
			}
		}
	}
	return tables
}
