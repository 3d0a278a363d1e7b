package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/internal/text/lazy"
)

const semanticFile = "semantic_manifest.json"

// semanticManifest is what matters here of dbt's semantic_manifest.json.
type semanticManifest struct {
	Models  []*semanticModel `json:"semantic_models"`
	Metrics []*dbtMetric     `json:"metrics"`
}

type semanticModel struct {
	Name          string `json:"name"`
	Description   string `json:"description"`
	PrimaryEntity string `json:"primary_entity"`
	Relation      struct {
		Alias  string `json:"alias"`
		Schema string `json:"schema_name"`
	} `json:"node_relation"`
	Defaults struct {
		Time string `json:"agg_time_dimension"`
	} `json:"defaults"`
	Entities   []element `json:"entities"`
	Dimensions []element `json:"dimensions"`
	Measures   []measure `json:"measures"`
}

// An element is an entity or a dimension.
type element struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Label       string `json:"label"`
	Type        string `json:"type"`
	Expr        string `json:"expr"`
	Partition   bool   `json:"is_partition"`
	Params      struct {
		Validity any `json:"validity_params"`
	} `json:"type_params"`
}

func (e element) sql() string  { return cmp.Or(e.Expr, e.Name) }
func (e element) isKey() bool  { return e.Type == "primary" || e.Type == "unique" }
func (e element) isTime() bool { return e.Type == "time" }

// column returns the column that an element is, or "" if it is computed. Cutting a time down to its day changes nothing here.
func (e element) column() string {
	sql := strings.TrimSpace(e.sql())
	if m := dayOf().FindStringSubmatch(sql); m != nil && e.isTime() {
		sql = strings.Join(m[1:], "")
	}
	if tokens, _ := Scan(sql); len(tokens) == 1 && tokens[0].Kind == Name {
		return tokens[0].Column
	}
	return ""
}

var dayOf = lazy.Regexp(`(?i)^(?:date_trunc\(\s*'day',\s*(\S+?)\s*\)|cast\(\s*(\S+) as date\s*\)|date\(\s*(\S+?)\s*\)|(\S+)::date)$`)

func find(elements []element, name string) (element, bool) {
	i := slices.IndexFunc(elements, func(e element) bool { return e.Name == name })
	if i < 0 {
		return element{}, false
	}
	return elements[i], true
}

func (m *semanticModel) table() string {
	return strings.TrimPrefix(m.Relation.Schema+"."+m.Relation.Alias, ".")
}

func (m *semanticModel) primary() string {
	if i := slices.IndexFunc(m.Entities, func(e element) bool { return e.Type == "primary" }); i >= 0 {
		return m.Entities[i].Name
	}
	return cmp.Or(m.PrimaryEntity, m.Name)
}

// qualify puts the model's table before each column of an expression.
func (m *semanticModel) qualify(sql string) (string, error) {
	tokens, err := Scan(sql)
	for i, t := range tokens {
		if t.Kind == Name && t.Subquery == 0 {
			tokens[i].Raw = Quote(m.table()) + "." + Quote(t.Column)
		}
	}
	return Write(tokens), err
}

// value returns the SQL of an element. As in dbt, a computed one is NULL where a join found no row of the model.
func (m *semanticModel) value(e element) (string, error) {
	key := slices.IndexFunc(m.Entities, func(e element) bool { return e.isKey() && e.column() != "" })
	if e.column() != "" || key < 0 {
		return m.qualify(cmp.Or(Quote(e.column()), e.sql()))
	}
	return m.qualify("CASE WHEN " + Quote(m.Entities[key].column()) + " IS NOT NULL THEN " + e.sql() + "\nEND")
}

// Quote writes the name of a table or a column for a definition's SQL.
func Quote(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if part != "" && !plain(part) {
			parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ".")
}

// join returns the join from m to another model by an entity, if there is one that repeats no rows.
func (m *semanticModel) join(entity string, to *semanticModel) (Join, bool) {
	own, has := find(m.Entities, entity)
	key, _ := find(to.Entities, entity)
	versioned := slices.ContainsFunc(to.Dimensions, func(d element) bool { return d.Params.Validity != nil })
	j := Join{From: m.table(), To: to.table(), FromColumns: []string{own.column()}, ToColumns: []string{key.column()},
		Origin: semanticFile}
	for _, d := range m.Dimensions {
		if other, shared := find(to.Dimensions, d.Name); shared && d.Partition && other.Partition {
			j.FromColumns, j.ToColumns = append(j.FromColumns, d.column()), append(j.ToColumns, other.column())
		}
	}
	return j, has && key.isKey() && !versioned && j.From != j.To &&
		!slices.Contains(slices.Concat(j.FromColumns, j.ToColumns), "")
}

func (sm semanticManifest) addTo(s *Set) {
	s.Unsupported = map[string]string{}
	for _, m := range sm.Models {
		t := s.entry(m.table())
		t.Description = cmp.Or(t.Description, m.Description)
		if d, ok := find(m.Dimensions, m.Defaults.Time); ok {
			t.Time = cmp.Or(t.Time, d.column())
		}
		for _, entity := range m.Entities {
			if entity.Type == "primary" {
				t.Key = entity.column()
			}
			for _, to := range sm.Models {
				if j, ok := m.join(entity.Name, to); ok {
					s.addJoin(j)
				}
			}
		}
	}
	for _, m := range sm.Metrics {
		mark := len(s.Metrics)
		out, err := sm.convert(s, m, m.Name, nil, 0)
		if err != nil {
			s.Metrics, s.Unsupported[m.Name] = s.Metrics[:mark], err.Error()
			continue
		}
		out.Description, out.Synonyms, out.Helper = m.Description, synonyms(m.Name, m.Label), m.Params.Private
	}
	sm.addDimensions(s)
}

func synonyms(name, label string) []string {
	if label == "" || strings.EqualFold(strings.ReplaceAll(label, " ", "_"), name) {
		return nil
	}
	return []string{label}
}

// addDimensions names each as dbt does, "entity__name", only where the name alone is taken.
func (sm semanticManifest) addDimensions(s *Set) {
	uses := map[string]int{}
	for _, m := range sm.Models {
		for _, d := range m.Dimensions {
			uses[d.Name]++
		}
	}
	for _, m := range sm.Models {
		for _, d := range m.Dimensions {
			sql, err := m.value(d)
			out := &Dimension{Name: d.Name, Description: d.Description, SQL: sql, Synonyms: synonyms(d.Name, d.Label),
				Origin: semanticFile}
			if uses[d.Name] > 1 || checkName(d.Name) != nil || s.Metric(d.Name) != nil {
				out.Name = m.primary() + "__" + d.Name
			}
			if err == nil && !d.isTime() && out.Home() != "" && s.Dimension(out.Name) == nil {
				s.Dimensions = append(s.Dimensions, out)
			}
		}
	}
}

var (
	template = lazy.Regexp(`(?s)\{\{\s*(\w*)(.*?)\}\}`)
	argument = lazy.Regexp(`entity_path|['"]\w+['"]`)
)

// condition turns a filter's template into SQL, and returns the tables that it passes through.
func (sm semanticManifest) condition(home *semanticModel, time, text string) (sql string, via []string, err error) {
	sql = template().ReplaceAllStringFunc(text, func(call string) string {
		parts := template().FindStringSubmatch(call)
		var arguments, prefix []string
		into := &arguments
		for _, arg := range argument().FindAllString(parts[2], -1) {
			if arg == "entity_path" {
				into = &prefix
			} else {
				*into = append(*into, strings.Trim(arg, `'"`))
			}
		}
		if !slices.Contains([]string{"Dimension", "TimeDimension", "Entity"}, parts[1]) || len(arguments) == 0 {
			err = fmt.Errorf("its filter uses %s", strings.Trim(call, "{} "))
			return ""
		}
		path := slices.Concat(prefix, strings.Split(arguments[0], "__"))
		if path[len(path)-1] == "day" {
			path = path[:len(path)-1]
		}
		if slices.Equal(path, []string{"metric_time"}) {
			path = []string{time}
		}
		if len(arguments) > 1 && arguments[1] != "day" {
			err = fmt.Errorf("its filter cuts a time to the %s", arguments[1])
		}
		column, stops, problem := sm.resolve(home, path)
		via, err = append(via, stops...), cmp.Or(err, problem)
		return column
	})
	if strings.Contains(sql, "{%") {
		err = errors.New("its filter has Jinja statements")
	}
	return sql, via, err
}

// resolve follows a path of entities from a model to a dimension or an entity, and returns its SQL.
func (sm semanticManifest) resolve(m *semanticModel, path []string) (sql string, via []string, err error) {
	unknown := fmt.Errorf("its filter uses %s, which no supported join leads to", strings.Join(path, "__"))
	if len(path) == 0 {
		return "", nil, unknown
	}
	entity, _ := find(m.Entities, path[0])
	e, local := find(slices.Concat(m.Dimensions, m.Entities), path[len(path)-1])
	if local && (len(path) == 1 || len(path) == 2 && (entity.isKey() || path[0] == m.primary())) {
		sql, err = m.value(e)
		switch {
		case e.isTime():
			sql = "DATE(" + sql + ")"
		case e.column() == "":
			sql = "(" + sql + ")"
		}
		return sql, nil, err
	}
	for _, to := range sm.Models {
		if _, ok := m.join(path[0], to); !ok {
			continue
		}
		if sql, via, err = sm.resolve(to, path[1:]); err == nil {
			if len(path) > 2 {
				via = append([]string{to.table()}, via...)
			}
			return sql, via, nil
		}
	}
	return "", nil, unknown
}
