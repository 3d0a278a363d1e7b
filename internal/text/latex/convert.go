package latex

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// symbols are the commands that stand for some characters, or for none.
var symbols = sync.OnceValue(func() map[string]string {
	table := map[string]string{"quad": " ", "qquad": " ", ",": " ", ";": " ", ":": " ", " ": " ", "!": "", "\\": "\n", "|": "‖"}
	for pair := range strings.FieldsSeq(`
		times=× cdot=· div=÷ pm=± mp=∓ ast=∗ approx=≈ sim=∼ simeq=≃ equiv=≡ propto=∝ ne=≠ neq=≠ le=≤ leq=≤ ge=≥ geq=≥ lt=< gt=> ll=≪ gg=≫
		to=→ rightarrow=→ leftarrow=← leftrightarrow=↔ Rightarrow=⇒ implies=⇒ Leftrightarrow=⇔ iff=⇔ mapsto=↦ therefore=∴
		sum=Σ prod=Π int=∫ partial=∂ nabla=∇ infty=∞ circ=° degree=° prime=′ angle=∠ perp=⊥ dots=… ldots=… cdots=⋯ mid=|
		in=∈ notin=∉ subset=⊂ subseteq=⊆ cup=∪ cap=∩ emptyset=∅ forall=∀ exists=∃ neg=¬ land=∧ lor=∨
		lfloor=⌊ rfloor=⌋ lceil=⌈ rceil=⌉ langle=⟨ rangle=⟩ lvert=| rvert=|
		alpha=α beta=β gamma=γ delta=δ epsilon=ε varepsilon=ε zeta=ζ eta=η theta=θ iota=ι kappa=κ lambda=λ mu=μ nu=ν xi=ξ pi=π rho=ρ
		sigma=σ tau=τ upsilon=υ phi=φ varphi=φ chi=χ psi=ψ omega=ω Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Phi=Φ Psi=Ψ Omega=Ω
		displaystyle= textstyle= limits= big= Big= bigl= bigr= Bigl= Bigr= bigg= Bigg= left= right=`) {
		name, shown, _ := strings.Cut(pair, "=")
		table[name] = shown
	}
	for name := range strings.FieldsSeq("sin cos tan arcsin arccos arctan log ln exp min max lim det gcd mod") {
		table[name] = name
	}
	table["bmod"] = " mod "
	return table
})

var (
	fractions = []string{"frac", "dfrac", "tfrac"}
	// styles change only the look of their argument.
	styles = []string{"text", "textbf", "textit", "textrm", "mathrm", "mathbf", "mathit", "mathbb", "mathcal", "operatorname", "boxed"}
	// accents put the combining character at the same place in accentMarks over theirs.
	accents = []string{"bar", "overline", "hat", "tilde", "vec", "dot"}
)

const accentMarks = "\u0304\u0305\u0302\u0303\u20d7\u0307"

func known(name string) bool {
	_, isSymbol := symbols()[name]
	return isSymbol || slices.Contains(slices.Concat(fractions, styles, accents, []string{"sqrt", "binom", "begin"}), name)
}

// letters counts the ASCII letters that text starts with.
func letters(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }))
}

// A reader holds what is left of a formula's source.
type reader struct{ rest string }

func convert(source string) string {
	r := &reader{strings.ReplaceAll(source, "\n", " ")}
	return r.until("")
}

func (r *reader) skip(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

// until converts up to a closing bracket, or to the end.
func (r *reader) until(end string) string {
	var out strings.Builder
	for r.rest != "" && (end == "" || !r.skip(end)) {
		fraction := slices.ContainsFunc(fractions, func(name string) bool { return strings.HasPrefix(r.rest, `\`+name) })
		before, _ := utf8.DecodeLastRuneInString(out.String())
		text := r.next()
		// Side by side is a product, and a slash must not take in the neighbour.
		if after, _ := utf8.DecodeRuneInString(strings.TrimLeft(r.rest, " ")); fraction && (binds(before, "/÷") || binds(after, "^({") ||
			strings.HasSuffix(out.String(), "/ ") || strings.HasSuffix(out.String(), "÷ ")) {
			if before >= '0' && before <= '9' { // a mixed number
				text = " " + text
			} else {
				text = "(" + text + ")"
			}
		}
		out.WriteString(text)
	}
	return out.String()
}

func binds(r rune, signs string) bool { return isWord(r) || strings.ContainsRune(signs, r) }

// next converts one character, group or command.
func (r *reader) next() string {
	c, size := utf8.DecodeRuneInString(r.rest)
	first := r.rest[:size]
	r.rest = r.rest[size:]
	switch c {
	case '{':
		return r.until("}")
	case '\\':
		return r.command()
	case '^':
		return script(r.argument(), "^", "0123456789+-=()ni°′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ°′")
	case '_':
		return script(r.argument(), "_", "0123456789+-=()aeijknotx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₙₒₜₓ")
	case '&', '~':
		return " "
	}
	return first
}

func (r *reader) argument() string {
	r.rest = strings.TrimLeft(r.rest, " ")
	return strings.TrimSpace(r.next())
}

// words returns the argument of \text, in which _ and ^ are themselves.
func (r *reader) words() string {
	inside, rest, closed := strings.Cut(r.rest, "}")
	if !closed || !strings.HasPrefix(inside, "{") || strings.ContainsAny(inside[1:], `{\`) {
		return r.next()
	}
	r.rest = rest
	return inside[1:]
}

func (r *reader) command() string {
	n := letters(r.rest)
	if n == 0 {
		_, n = utf8.DecodeRuneInString(r.rest)
	}
	name := r.rest[:n]
	r.rest = r.rest[n:]
	if shown, ok := symbols()[name]; ok {
		if name == "left" || name == "right" {
			r.skip(".") // no bracket
		}
		return shown
	}
	switch {
	case letters(name) == 0: // an escaped sign
		return name
	case slices.Contains(fractions, name):
		return grouped(r.argument()) + "/" + grouped(r.argument())
	case slices.Contains(styles, name) && strings.HasPrefix(name, "text"):
		return r.words()
	case slices.Contains(styles, name):
		return r.argument()
	case slices.Contains(accents, name):
		return grouped(r.argument()) + string([]rune(accentMarks)[slices.Index(accents, name)])
	case name == "binom":
		return "C(" + r.argument() + ", " + r.argument() + ")"
	case name == "sqrt" && r.skip("["):
		degree := r.until("]")
		return grouped(r.argument()) + "^(1/" + grouped(degree) + ")"
	case name == "sqrt":
		return "√" + grouped(r.argument())
	case name == "begin" || name == "end":
		r.argument()
		return "\n"
	}
	// What is not known keeps its name and its arguments.
	text := `\` + name
	for r.skip("{") {
		text += "{" + r.until("}") + "}"
	}
	return text
}

// grouped puts brackets round anything but one number, one letter or one word. A few small letters may be a product.
func grouped(text string) string {
	number := strings.Trim(strings.TrimPrefix(text, "$"), "0123456789.,") == ""
	word := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if n := utf8.RuneCountInString(text); number || word && (n == 1 || n > 3 || strings.ToUpper(text) == text) {
		return text
	}
	return "(" + text + ")"
}

// script raises or lowers text if there are characters for all of it, and otherwise marks it with a sign.
func script(text, sign, plain, shifted string) string {
	from, to := []rune(plain), []rune(shifted)
	var out []rune
	for _, c := range strings.ReplaceAll(text, " ", "") {
		i := slices.Index(from, c)
		if i < 0 {
			return sign + grouped(text)
		}
		out = append(out, to[i])
	}
	return string(out)
}
