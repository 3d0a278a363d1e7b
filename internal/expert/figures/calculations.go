package figures

import (
	"regexp"
	"slices"

	"github.com/switchboard/switchboard/agents"
)

var (
	operand = regexp.MustCompile(`\d[\d,]*\.?\d*`)
	// A unitFactor converts units or makes a percentage, and so comes from no row.
	unitFactor = regexp.MustCompile(`^(\d|12|24|30|31|52|60|360|365|1024|3600|86400|10+|1(,000)+)(\.0*)?,?$`)
)

// addCalculations admits each result whose operands s supports. Exact
// arithmetic on a miscopied number is still a wrong figure.
func (s *Support) addCalculations(calculations []agents.Calculation) {
	for _, c := range calculations {
		invented := func(n string) bool {
			return !unitFactor.MatchString(n) && len(Unsupported(n, *s)) > 0 && len(Unsupported(n+"%", *s)) > 0
		}
		if !slices.ContainsFunc(operand.FindAllString(c.Expression, -1), invented) {
			s.Texts = append(s.Texts, c.Value)
		}
	}
}
