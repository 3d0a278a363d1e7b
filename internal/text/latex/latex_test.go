package latex_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/switchboard/switchboard/internal/text/latex"
)

var formulas = map[string]string{
	`So \( x^2 + y_1 \le 10^{-3} \).`:                                 "So x² + y₁ ≤ 10⁻³.",
	"Growth:\n\\[\n\\frac{120 - 80}{80} \\times 100 = 50\\%\n\\]\nOK": "Growth:\n(120 - 80)/80 × 100 = 50%\nOK",
	`$$\text{Net margin} = \frac{\text{net income}}{\$1{,}200}$$`:     "Net margin = (net income)/$1,200",
	`$x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}$`:                          "x = (-b ± √(b²-4ac))/(2a)",
	`넓이는 $\pi r^2$입니다`:                                                "넓이는 π r²입니다",
	`$A = P\left(1 + \frac{r}{n}\right)^{nt}$ for $n$ periods`:        "A = P(1 + r/n)^(nt) for n periods",
	`\(\frac{1}{2}mv^2\), \(2\frac{1}{2}\), \(6 \div \frac{2}{3}\)`:   "(1/2)mv², 2 1/2, 6 ÷ (2/3)",
	`\(\frac{1}{\frac{a}{b}}\) and \(\frac12^2\)`:                     "1/(a/b) and (1/2)²",
	`\(\bar{x} = \sum_{i=1}^{n} x_i\), \(\sqrt[3]{8}\), \(90^\circ\)`: "x\u0304 = Σᵢ₌₁ⁿ xᵢ, 8^(1/3), 90°",
	`\(a*b*c + \text{unit_price} + |d|\)`:                             `a\*b\*c + unit\_price + \|d\|`,
	`$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$`:              "a = 1\nb = 2",
	`\(\overbrace{a}{b} \cdot 2\)`:                                    `\overbrace{a}{b} · 2`,
	"It costs $5, and `$x^2$` is $x^2$":                               "It costs $5, and `$x^2$` is x²",
}

func TestFormulasBecomeReadable(t *testing.T) {
	for source, want := range formulas {
		if got := latex.Plain(source); got != want {
			t.Errorf("Plain(%q) = %q, want %q", source, got, want)
		}
	}
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"From $5 to $10, or $5-$10, or 5$ and 10$.",
		"$120 + $305 = $425, and $100 × 1.05^2 = $110.25",
		"| a | $1 | $$ |\n| b | $2 | $$$ |",
		"Set $HOME/$USER and ${A}^${B}, or $a_b and $c_d.",
		`See \[1\], \[ x \], \[a=b\], \[^a-z\] and \[C:\Users\ada\].`,
		`An escaped \\(x\\) and \$x^2\$.`,
		"```latex\n\\[ \\frac{a}{b} \\]\n```\n``$x^2$``",
		`Still being written: \[ \frac{a}{`,
	} {
		if got := latex.Plain(text); got != text {
			t.Errorf("Plain(%q) = %q", text, got)
		}
	}
}

func FuzzPlain(f *testing.F) {
	for source := range formulas {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := latex.Plain(text)
		if utf8.ValidString(text) && !utf8.ValidString(got) || !strings.ContainsAny(text, `$\`) && got != text {
			t.Errorf("Plain(%q) = %q", text, got)
		}
	})
}
