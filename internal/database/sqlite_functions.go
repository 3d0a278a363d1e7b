package database

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// registerFunctions adds the functions that analysts expect and that the
// driver leaves out unless it is built with tags.
func registerFunctions(conn *sqlite3.SQLiteConn) error {
	var errs []error
	for name, fn := range map[string]any{
		"sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "ln": unary(math.Log),
		"log10": unary(math.Log10), "log2": unary(math.Log2), "log": logarithm,
		"floor": rounding(math.Floor), "ceil": rounding(math.Ceil), "ceiling": rounding(math.Ceil), "trunc": rounding(math.Trunc),
		"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
		"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan), "atan2": binary(math.Atan2),
		"radians": unary(func(x float64) float64 { return x * math.Pi / 180 }),
		"degrees": unary(func(x float64) float64 { return x * 180 / math.Pi }),
		"pow":     binary(math.Pow), "power": binary(math.Pow), "mod": binary(math.Mod),
		"pi":            func() float64 { return math.Pi },
		"regexp":        matcher(),
		"unicode_lower": func(v any) string { return strings.ToLower(asString(v)) },
	} {
		errs = append(errs, conn.RegisterFunc(name, fn, true))
	}
	for name, fn := range map[string]func([]float64) float64{
		"median":   median,
		"variance": variance(1), "var_samp": variance(1), "var_pop": variance(0),
		"stddev": deviation(1), "stddev_samp": deviation(1), "stddev_pop": deviation(0),
	} {
		errs = append(errs, conn.RegisterAggregator(name, func() *statistic { return &statistic{of: fn} }, true))
	}
	return errors.Join(errs...)
}

// asFloat gives NaN for what is not a number, and SQLite stores NaN as NULL.
func asFloat(value any) float64 {
	switch v := value.(type) {
	case int64:
		return float64(v)
	case float64:
		return v
	case string:
		if f, err := strconv.ParseFloat(strings.TrimSpace(v), 64); err == nil {
			return f
		}
	}
	return math.NaN()
}

func asString(value any) string {
	if b, ok := value.([]byte); ok {
		return string(b)
	}
	return fmt.Sprint(value)
}

// isNull knows how the driver passes NULL to a function.
func isNull(value any) bool {
	b, ok := value.([]byte)
	return ok && b == nil
}

func unary(fn func(float64) float64) func(any) float64 {
	return func(x any) float64 { return fn(asFloat(x)) }
}

func binary(fn func(x, y float64) float64) func(x, y any) float64 {
	return func(x, y any) float64 {
		a, b := asFloat(x), asFloat(y)
		if math.IsNaN(a) || math.IsNaN(b) {
			return math.NaN() // math.Pow(NaN, 0) is 1
		}
		return fn(a, b)
	}
}

// rounding keeps an integer as it is: a float would lose its digits past 2^53.
func rounding(fn func(float64) float64) func(any) any {
	return func(x any) any {
		if n, ok := x.(int64); ok {
			return n
		}
		return fn(asFloat(x))
	}
}

// logarithm is log(x), to base 10, or log(base, x).
func logarithm(first any, rest ...any) float64 {
	if len(rest) == 0 {
		return math.Log10(asFloat(first))
	}
	return math.Log(asFloat(rest[0])) / math.Log(asFloat(first))
}

// matcher returns the function behind "text REGEXP pattern" for one connection.
func matcher() func(pattern, text any) (any, error) {
	var last *regexp.Regexp
	return func(pattern, text any) (any, error) {
		if isNull(pattern) || isNull(text) {
			return nil, nil
		}
		if source := asString(pattern); last == nil || last.String() != source {
			var err error
			if last, err = regexp.Compile(source); err != nil {
				return nil, err
			}
		}
		return last.MatchString(asString(text)), nil
	}
}

const maxStatisticValues = 10_000_000

// A statistic is an aggregate over all the numbers of a group.
type statistic struct {
	of     func([]float64) float64
	values []float64
}

func (s *statistic) Step(value any) error {
	if len(s.values) == maxStatisticValues {
		return fmt.Errorf("median, variance and stddev take at most %d values; filter the rows first", maxStatisticValues)
	}
	if f := asFloat(value); !math.IsNaN(f) {
		s.values = append(s.values, f)
	}
	return nil
}

func (s *statistic) Done() float64 {
	if len(s.values) == 0 {
		return math.NaN()
	}
	return s.of(s.values)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// variance uses Welford's method, which stays accurate far from zero.
func variance(correction int) func([]float64) float64 {
	return func(values []float64) float64 {
		var mean, squares float64
		for i, x := range values {
			delta := x - mean
			mean += delta / float64(i+1)
			squares += delta * (x - mean)
		}
		return squares / float64(len(values)-correction)
	}
}

func deviation(correction int) func([]float64) float64 {
	return func(values []float64) float64 { return math.Sqrt(variance(correction)(values)) }
}
