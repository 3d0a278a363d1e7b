package figures

import "cmp"

// A period is a date, or as much of one as was written. Zero is unknown.
type period struct{ year, half, quarter, month, week, day int }

func (p *period) fields() []*int {
	return []*int{&p.year, &p.half, &p.quarter, &p.month, &p.week, &p.day}
}

// periodOf returns the nth period of a grain, or the zero period if there is none.
func periodOf(grain string, n int) period {
	switch {
	case n < 1:
	case grain == "year" && 1800 <= n && n < 2100:
		return period{year: n}
	case grain == "quarter" && n <= 4:
		return period{quarter: n}
	case grain == "month" && n <= 12:
		return period{month: n}
	case grain == "week" && n <= 53:
		return period{week: n}
	case grain == "day" && n <= 31:
		return period{day: n}
	}
	return period{}
}

func (p period) known() bool { return p != period{} }

// with fills in what p lacks from o, and reports whether they had no field in common.
func (p period) with(o period) (both period, disjoint bool) {
	disjoint = true
	for i, field := range p.fields() {
		other := *o.fields()[i]
		disjoint = disjoint && (*field == 0 || other == 0)
		*field = cmp.Or(*field, other)
	}
	return p, disjoint
}

// compare orders two periods by the fields that both have. ok is false if there are none.
func (p period) compare(o period) (order int, ok bool) {
	p, o = p.widened(), o.widened()
	for i, field := range p.fields() {
		if other := *o.fields()[i]; *field != 0 && other != 0 {
			order, ok = cmp.Or(order, cmp.Compare(*field, other)), true
		}
	}
	return order, ok
}

func (p period) meets(o period) bool {
	order, ok := p.compare(o)
	return ok && order == 0
}

func (p period) widened() period {
	p.quarter = cmp.Or(p.quarter, (p.month+2)/3)
	p.half = cmp.Or(p.half, (p.quarter+1)/2)
	return p
}
