package layout

import (
	"cmp"
	"slices"
	"sort"

	"github.com/switchboard/switchboard/internal/text/extract/form"
)

const (
	// slack is how many points apart two rules may be and still meet, or be one.
	slack = 2.5
	// A page with more rules than this is a drawing.
	maxRules = 1500
)

// A lattice is rules that meet.
type lattice struct {
	Box
	level, upright []Box
	xs, ys         []float64 // where its columns and rows begin, and the last end
}

// ruledTables returns each table as a phrase, and the words that are in none.
func (r *reader) ruledTables(page Page, words []phrase) (tables, rest []phrase) {
	rest = words
	for _, l := range lattices(page.Rules) {
		l = l.shaded(page.Shades)
		inside, outside := part(rest, func(w phrase) bool { return l.Holds(w.Box) })
		if table := r.ruledTable(l, inside); table != nil {
			tables, rest = append(tables, phrase{Box: l.Box, size: em(inside), order: inside[0].order, table: table}), outside
		}
	}
	return tables, rest
}

func turned(b Box) Box { return Box{b.Top, b.Left, b.Bottom, b.Right} }

// fuse joins level rules that are drawn in pieces.
func fuse(rules []Box) (fused []Box) {
	slices.SortFunc(rules, func(a, b Box) int { return cmp.Compare(a.midY(), b.midY()) })
	for len(rules) > 0 {
		n := sort.Search(len(rules), func(i int) bool { return rules[i].midY() > rules[0].midY()+1 })
		for i, piece := range slices.SortedFunc(slices.Values(rules[:n]), func(a, b Box) int { return cmp.Compare(a.Left, b.Left) }) {
			if last := len(fused) - 1; i > 0 && piece.Left <= fused[last].Right+slack {
				fused[last] = fused[last].Union(piece)
			} else {
				fused = append(fused, piece)
			}
		}
		rules = rules[n:]
	}
	return slices.DeleteFunc(fused, func(b Box) bool { return b.width() < 2*slack })
}

func meet(a, b Box) bool {
	return a.Left <= b.Right+slack && b.Left <= a.Right+slack && a.Top <= b.Bottom+slack && b.Top <= a.Bottom+slack
}

// lattices returns those that have columns, the smallest first.
func lattices(rules []Box) (all []lattice) {
	var level, upright []Box
	for _, rule := range rules {
		if rule.width() >= rule.height() {
			level = append(level, rule)
		} else {
			upright = append(upright, turned(rule))
		}
	}
	left := fuse(level)
	for _, rule := range fuse(upright) {
		left = append(left, turned(rule))
	}
	for len(left) > 0 && len(left) <= maxRules {
		group := []Box{left[0]}
		left = left[1:]
		for i := 0; i < len(group); i++ {
			left = slices.DeleteFunc(left, func(rule Box) bool {
				met := meet(group[i], rule)
				if met {
					group = append(group, rule)
				}
				return met
			})
		}
		if l := newLattice(group); len(l.xs) > 2 && len(l.level) > 0 {
			all = append(all, l)
		}
	}
	slices.SortStableFunc(all, func(a, b lattice) int { return cmp.Compare(a.width()*a.height(), b.width()*b.height()) })
	return all
}

func newLattice(rules []Box) lattice {
	l := lattice{Box: rules[0]}
	for _, rule := range rules {
		l.Box = l.Union(rule)
		if rule.width() >= rule.height() {
			l.level, l.ys = append(l.level, rule), append(l.ys, rule.midY())
		} else {
			l.upright, l.xs = append(l.upright, turned(rule)), append(l.xs, rule.midX())
		}
	}
	distinct := func(places ...float64) []float64 {
		slices.Sort(places)
		return slices.CompactFunc(places, func(a, b float64) bool { return max(a-b, b-a) < 1.5*slack })
	}
	l.xs, l.ys = distinct(append(l.xs, l.Left, l.Right)...), distinct(append(l.ys, l.Top, l.Bottom)...)
	return l
}

// shaded adds the upper and lower edges of cells that are set off by their colour in place of a rule.
func (l lattice) shaded(shades []Box) lattice {
	rules := slices.Clone(l.level)
	for _, rule := range l.upright {
		rules = append(rules, turned(rule))
	}
	onRule := func(x float64) bool {
		return slices.ContainsFunc(l.xs, func(v float64) bool { return max(v-x, x-v) < slack })
	}
	for _, s := range shades {
		if s.Top > l.Top-slack && s.Bottom < l.Bottom+slack && s.width() > 4*slack && onRule(s.Left) && onRule(s.Right) && len(rules) < maxRules {
			rules = append(rules, Box{s.Left, s.Top, s.Right, s.Top}, Box{s.Left, s.Bottom, s.Right, s.Bottom})
		}
	}
	return newLattice(rules)
}

// parted reports whether one of the level rules runs at y through x.
func parted(rules []Box, x, y float64) bool {
	return slices.ContainsFunc(rules, func(r Box) bool { return r.Left <= x && x <= r.Right && max(r.midY()-y, y-r.midY()) < 2*slack })
}

// A pen is a cell and the words in it.
type pen struct {
	form.Cell
	words []phrase
}

// pens shares words out among the cells, which are as large as the rules allow.
func (l lattice) pens(words []phrase) (all []*pen) {
	rows, columns := len(l.ys)-1, len(l.xs)-1
	at, placed := make([]*pen, rows*columns), make([][]phrase, rows*columns)
	index := func(edges []float64, v float64) int {
		return min(max(sort.SearchFloat64s(edges, v)-1, 0), len(edges)-2)
	}
	for _, w := range words {
		i := index(l.ys, w.midY())*columns + index(l.xs, w.midX())
		placed[i] = append(placed[i], w)
	}
	var kept []bool
	for i := range at {
		y, x := i/columns, i%columns
		if x == 0 {
			kept = l.keptEdges(y, slices.Concat(placed[i:i+columns]...))
		}
		if at[i] == nil {
			p := &pen{Cell: form.Cell{Row: y, Column: x, Down: 1, Across: 1}}
			for x+p.Across < columns && at[i+p.Across] == nil && !parted(l.upright, (l.ys[y]+l.ys[y+1])/2, l.xs[x+p.Across]) &&
				!kept[x+p.Across] && !standApart(placed[i+p.Across-1], placed[i+p.Across]) {
				p.Across++
			}
			for y+p.Down < rows && !parted(l.level, (l.xs[x]+l.xs[x+1])/2, l.ys[y+p.Down]) && !endsInFigure(placed[i+(p.Down-1)*columns], placed[i+p.Down*columns]) {
				p.Down++
			}
			for j := range p.Down * p.Across {
				at[i+j/p.Across*columns+j%p.Across] = p
			}
			all = append(all, p)
		}
		at[i].words = append(at[i].words, placed[i]...)
	}
	return all
}

// keptEdges says which of the columns' edges the text of a row keeps to, if it is the body of a table whose header alone has upright rules.
func (l lattice) keptEdges(y int, words []phrase) []bool {
	kept, inner := make([]bool, len(l.xs)), l.xs[1:len(l.xs)-1]
	if len(words) < 6 || slices.ContainsFunc(inner, func(x float64) bool { return parted(l.upright, (l.ys[y]+l.ys[y+1])/2, x) }) {
		return kept
	}
	all := (&pen{words: words}).lines()
	if len(slices.DeleteFunc(slices.Clone(all), func(l line) bool { return len(l) < 2 })) < 3 {
		return kept
	}
	for i, x := range inner {
		kept[i+1] = !slices.ContainsFunc(words, func(w phrase) bool { return w.Left < x-slack && w.Right > x+slack })
	}
	return kept
}

// standApart reports whether two cells have their own text although no rule parts them, as when only the header has rules.
func standApart(left, right []phrase) bool {
	return len(left) > 0 && len(right) > 0 && bounds(right).Left-bounds(left).Right > 0.8*em(left)
}

// endsInFigure reports the same of a cell and the one below it.
func endsInFigure(above, below []phrase) bool {
	return len(above) > 0 && len(below) > 0 && isFigure(above[len(above)-1].last().Text) && isFigure(below[0].last().Text)
}

func (p *pen) lines() []line {
	slices.SortFunc(p.words, func(a, b phrase) int { return a.order - b.order })
	return lines(phrases(p.words))
}

// ruledTable returns nil if the lattice is a chart or a page's frame.
func (r *reader) ruledTable(l lattice, words []phrase) []form.Block {
	if len(words) < 2 || len(l.ys) < 2 || len(l.xs)*len(l.ys) > 20_000 {
		return nil
	}
	pens := l.pens(words)
	byRow, filled := make([][]*pen, len(l.ys)), 0
	for _, p := range pens {
		byRow[p.Row] = append(byRow[p.Row], p)
		filled += min(len(p.words), 1)
	}
	if filled < 2 || filled*8 < len(pens) || len(pens) < 8 && isPage(pens) {
		return nil
	}
	// A row between two rules may hold many records, so rows are numbered with room for them.
	const room = 1000
	var grid form.Grid
	for _, pens := range byRow {
		rows := splitBand(pens, len(l.ys)-1)
		for i, p := range pens {
			cell := p.Cell
			cell.Row, cell.Down = p.Row*room, p.Down*room
			if len(rows) < 2 || len(rows) > room || p.Down > 1 {
				cell.Blocks = r.penned(p)
				grid.Cells = append(grid.Cells, cell)
				continue
			}
			for j, row := range rows {
				grid.Cells = append(grid.Cells, form.Cell{Row: cell.Row + j, Column: p.Column, Across: p.Across, Blocks: r.cell(row[i])})
			}
		}
	}
	return grid.Blocks()
}

// penned reads a cell, which may be a panel with a table or columns of its own.
func (r *reader) penned(p *pen) []form.Block {
	own := p.lines()
	if all := flatten(own); len(own) >= 4 {
		if g, _ := longestGutter(bands(all), em(all)); g.flanked >= 4 && g.right-g.left > em(all) {
			return r.region(all, maxCuts/2)
		}
	}
	return r.cell(own)
}

// isPage reports whether a cell holds as much as a column of a page, or a table of its own.
func isPage(pens []*pen) bool {
	return slices.ContainsFunc(pens, func(p *pen) bool {
		if len(p.words) < 30 {
			return false
		}
		all := phrases(p.words)
		g, _ := longestGutter(bands(all), em(all))
		return fullLines(all, em(all)) > 15 || g.flanked >= 5
	})
}

// splitBand finds the records between two rules, if its figures or the lack of other rules show that there are several.
func splitBand(pens []*pen, bandsInTable int) []row {
	var all []phrase
	spans, listsFigures := make([]Box, len(pens)), false
	for i, p := range pens {
		if len(p.words) == 0 || p.Down > 1 {
			continue
		}
		own, figures := p.lines(), 0
		for _, l := range own {
			if isFigure(l.text()) {
				figures++
			}
		}
		listsFigures = listsFigures || figures > 1 && figures*4 >= len(own)*3
		spans[i], all = bounds(p.words), append(all, flatten(own)...)
	}
	var cut []row
	full := 0
	for _, l := range lines(all) {
		next := make(row, len(pens))
		for _, p := range l {
			next.add(max(slices.IndexFunc(spans, func(s Box) bool { return s.Holds(p.Box) }), 0), p)
		}
		if cut = append(cut, next); next.filled() > 1 {
			full++
		}
	}
	if full < 2 || !listsFigures && (bandsInTable > 2 || full < 3 || pens[0].Row == 0 && bandsInTable > 1) {
		return nil
	}
	return records(cut, spans)
}
