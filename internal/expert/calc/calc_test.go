package calc_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/expert/calc"
)

var cases = map[string]string{
	"0.1 + 0.2": "0.3", "1234 * 5678": "7006652", "1,234.50 × 2": "2469", "2^3^2": "512", "-2**2": "-4", "2^-1": "0.5",
	"15% of 840": "126", "840 * 15%": "126", "10 % 3": "1", "1/3": "≈0.33333333333333333333", "1/8": "0.125", "(1+2)*3 =": "9",
	"2^100": "1267650600228229401496703205376", "sqrt(144)": "12", "round(2.675, 2)": "2.68", "round(-2.5)": "-3",
	"max(1, 250, 3)": "250", "avg(1, 2)": "1.5", "floor(-1.5)": "-2", "1e3": "1000", "9007199254740993 + 0": "9007199254740993",
}

func TestValues(t *testing.T) {
	for expression, want := range cases {
		if got, err := calc.Eval(expression); got != want || err != nil {
			t.Errorf("Eval(%q) = %q, %v; want %q", expression, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, expression := range []string{"", "1/0", "9^387420489", "1 +", "1,5 + 2", "(1,5)", "max(1,250)", "sqrt(-1)", "ln(0)", "os.exit(1)", "1 2", "sqrt",
		strings.Repeat("(", 500) + "1" + strings.Repeat(")", 500), strings.Repeat("1+", 5000) + "1"} {
		if got, err := calc.Eval(expression); err == nil {
			t.Errorf("Eval(%.30q) = %q, want an error", expression, got)
		}
	}
}

func TestAgreesWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		a, b, c := big.NewInt(r.Int64()), big.NewInt(-r.Int64()), big.NewInt(r.Int64())
		expression := fmt.Sprintf("%v - %v * (%v + 1)", a, b, c)
		want := a.Sub(a, b.Mul(b, c.Add(c, big.NewInt(1)))).String()
		if got, err := calc.Eval(expression); got != want {
			t.Fatalf("Eval(%q) = %q, %v; want %s", expression, got, err, want)
		}
	}
}

func FuzzEval(f *testing.F) {
	for expression := range cases {
		f.Add(expression)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		value, err := calc.Eval(expression)
		if err != nil || strings.HasPrefix(value, "≈") {
			return
		}
		if again, err := calc.Eval(value); again != value {
			t.Errorf("Eval(%q) = %q, which evaluates to %q, %v", expression, value, again, err)
		}
	})
}
