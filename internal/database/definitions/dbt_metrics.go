package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type dbtMetric struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Label       string  `json:"label"`
	Type        string  `json:"type"`
	Filter      filters `json:"filter"`
	Params      struct {
		// A simple metric has a Measure or, in newer projects, an Aggregation.
		Measure     *input   `json:"measure"`
		Aggregation *measure `json:"metric_aggregation_params"`
		Fill        *float64 `json:"fill_nulls_with"`
		Private     bool     `json:"is_private"`

		Expr        string  `json:"expr"`
		Numerator   input   `json:"numerator"`
		Denominator input   `json:"denominator"`
		Metrics     []input `json:"metrics"`
	} `json:"type_params"`
}

type measure struct {
	Name        string `json:"name"`
	Model       string `json:"semantic_model"`
	Agg         string `json:"agg"`
	Expr        string `json:"expr"`
	Time        string `json:"agg_time_dimension"`
	NonAdditive any    `json:"non_additive_dimension"`
}

// An input is a use of a measure or of another metric.
type input struct {
	Name   string   `json:"name"`
	Alias  string   `json:"alias"`
	Filter filters  `json:"filter"`
	Fill   *float64 `json:"fill_nulls_with"`
	Window any      `json:"offset_window"`
	Grain  any      `json:"offset_to_grain"`
}

type filters struct {
	Where []struct {
		Template string `json:"where_sql_template"`
	} `json:"where_filters"`
}

func (f filters) templates() (list []string) {
	for _, where := range f.Where {
		list = append(list, where.Template)
	}
	return list
}

// convert adds one of dbt's metrics to s as a helper with the given name and with further filters.
func (sm semanticManifest) convert(s *Set, m *dbtMetric, name string, where []string, depth int) (*Metric, error) {
	const deepest = 12
	out := &Metric{Name: name, Helper: true, Origin: semanticFile}
	where = slices.Concat(where, m.Filter.templates())
	var err error
	switch {
	case depth > deepest:
		err = errors.New("it is defined by itself")
	case m.Type == "simple":
		err = sm.simple(out, m, where)
	case m.Type == "ratio":
		top, bottom := m.Params.Numerator, m.Params.Denominator
		top.Alias, bottom.Alias = "numerator", "denominator"
		out.Formula, err = sm.formula(s, "numerator / denominator", []input{top, bottom}, name, where, depth)
	case m.Type == "derived":
		out.Formula, err = sm.formula(s, m.Params.Expr, m.Params.Metrics, name, where, depth)
	default:
		err = fmt.Errorf("it is a %s metric", m.Type)
	}
	s.Metrics = append(s.Metrics, out)
	return out, cmp.Or(err, checkName(name))
}

// formula rewrites an expression of inputs as one of metrics. An input with filters becomes a helper.
func (sm semanticManifest) formula(s *Set, expr string, inputs []input, owner string, where []string, depth int) (string, error) {
	names := map[string]string{}
	for _, in := range inputs {
		alias, m := cmp.Or(in.Alias, in.Name), first(sm.Metrics, func(m *dbtMetric) bool { return m.Name == in.Name })
		switch {
		case m == nil:
			return "", fmt.Errorf("there is no metric %s", in.Name)
		case in.Window != nil || in.Grain != nil:
			return "", errors.New("it shifts a metric in time")
		}
		own, into, name := slices.Concat(where, in.Filter.templates()), s, owner+"__"+alias
		if len(own) == 0 {
			into, name = &Set{}, in.Name // it is added in its own turn, and only tried here
		}
		if _, err := sm.convert(into, m, name, own, depth+1); err != nil {
			return "", fmt.Errorf("it needs %s: %w", in.Name, err)
		}
		names[strings.ToLower(alias)] = name
	}
	tokens, err := Scan(expr)
	for i, t := range tokens {
		if t.Kind != Name {
			continue
		}
		tokens[i].Raw = names[strings.ToLower(t.Column)]
		if tokens[i].Raw == "" {
			return "", fmt.Errorf("its expr has %s, which is none of its metrics", t.Raw)
		}
	}
	if len(Names(expr)) == 0 {
		err = cmp.Or(err, errors.New("its expr has no metric"))
	}
	return Write(tokens), err
}

var aggregates = map[string]string{
	"sum": "SUM(%s)", "min": "MIN(%s)", "max": "MAX(%s)", "average": "AVG(%s)", "count": "COUNT(%s)",
	"count_distinct": "COUNT(DISTINCT %s)", "sum_boolean": "SUM(CASE WHEN %s THEN 1 ELSE 0 END)",
}

// measureOf finds what a simple metric aggregates, and in which model.
func (sm semanticManifest) measureOf(m *dbtMetric) (measure, *semanticModel) {
	for _, model := range sm.Models {
		if own := m.Params.Aggregation; own != nil && m.Params.Measure == nil && own.Model == model.Name {
			found := *own
			found.Expr = cmp.Or(m.Params.Expr, own.Expr, m.Name)
			return found, model
		}
		for _, found := range model.Measures {
			if m.Params.Measure != nil && found.Name == m.Params.Measure.Name {
				return found, model
			}
		}
	}
	return measure{}, nil
}

func (sm semanticManifest) simple(out *Metric, m *dbtMetric, where []string) error {
	measure, model := sm.measureOf(m)
	switch {
	case model == nil:
		return errors.New("its measure is in no semantic model")
	case measure.NonAdditive != nil:
		return errors.New("it has a non-additive dimension")
	case aggregates[measure.Agg] == "":
		return fmt.Errorf("its aggregation is %s", measure.Agg)
	}
	time, _ := find(model.Dimensions, cmp.Or(measure.Time, model.Defaults.Time))
	if time.Name != "" && time.column() == "" {
		return fmt.Errorf("its time dimension %s is computed", time.Name)
	}
	value, err := model.qualify(cmp.Or(measure.Expr, measure.Name))
	if err != nil {
		return err
	}
	out.Table, out.Time, out.SQL = model.table(), time.column(), fmt.Sprintf(aggregates[measure.Agg], value)

	use := cmp.Or(m.Params.Measure, &input{})
	fill := cmp.Or(use.Fill, m.Params.Fill)
	switch {
	case fill == nil:
		out.KeepsNull = true
	case *fill == 0:
		out.SQL = "COALESCE(" + out.SQL + ", 0)"
	default:
		return fmt.Errorf("it fills NULLs with %v", *fill)
	}

	var conditions []string
	for _, text := range slices.Concat(use.Filter.templates(), where) {
		sql, via, err := sm.condition(model, time.Name, text)
		if err != nil {
			return err
		}
		tokens, err := Scan(sql)
		if err != nil {
			return fmt.Errorf("its filter: %w", err)
		}
		sql = Write(tokens)
		if slices.ContainsFunc(tokens, func(t Token) bool { return t.Is("or") }) {
			sql = "(" + sql + ")"
		}
		if !slices.Contains(conditions, sql) {
			conditions, out.Via = append(conditions, sql), append(out.Via, via...)
		}
	}
	out.Filter = strings.Join(conditions, " AND ")
	return nil
}
