package config

import (
	"fmt"
	"math"
)

// prices checks those of a model and of its fallbacks.
func (k *checker) prices(key string, m Model) {
	valid := func(price *float64) bool { return price == nil || *price >= 0 && !math.IsInf(*price, 0) }
	k.need(valid(m.InputPrice) && valid(m.OutputPrice), key, "input_price and output_price must be 0 or more")
	k.need((m.InputPrice == nil) == (m.OutputPrice == nil), key, "set input_price and output_price together")
	for i, fallback := range m.Fallbacks {
		k.prices(fmt.Sprintf("%s.fallbacks[%d]", key, i), fallback)
	}
}
