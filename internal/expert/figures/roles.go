package figures

// A role is what a phrase does. One whose name ends in "After" follows what it qualifies.
type role string

// The roles that make a numeral a quantity.
const (
	magnitude  role = "magnitude" // its value is a power of ten
	currency   role = "currency"  // the codes that it may stand for
	unitWord   role = "unit"      // a kind, and sizes in that kind's base unit
	multiple   role = "multiple"  // "3 times" is a ratio or a count
	points     role = "points"    // "3 points" is a score or a difference of percentages
	counter    role = "counter"
	about      role = "about"
	aboutAfter role = "about-after"
	above      role = "above"
	aboveAfter role = "above-after"
	below      role = "below"
	belowAfter role = "below-after"
	odds       role = "odds" // "1 in 4"
	numberWord role = "number"
)

// The roles that make a numeral a date, a rank or a label.
const (
	monthName     role = "month"
	quarterName   role = "quarter"
	halfName      role = "half"
	weekday       role = "weekday"
	grainBefore   role = "grain-before" // "week 12"
	grainAfter    role = "grain-after"  // "3분기"
	dated         role = "dated"        // tells the 3rd from three days
	until         role = "until"
	when          role = "when"   // stands before a year
	within        role = "within" // stands before a month, but not before a day
	uncounted     role = "uncounted"
	recent        role = "recent"
	previous      role = "previous"
	ordinal       role = "ordinal"
	numbered      role = "numbered"
	numberedAfter role = "numbered-after"
	top           role = "top"
	listed        role = "listed"
	rankWord      role = "rank"
	rankHeader    role = "rank-header"
	rankAfter     role = "rank-after"
	rating        role = "rating" // "out of 5"
)

// The roles that state an operation.
const (
	direction    role = "direction" // "rose" or "fell" over time, "more" or "less" otherwise
	idiom        role = "idiom"     // holds a word of direction, and means none
	gap          role = "gap"       // a comparison with no direction
	rest         role = "rest"
	total        role = "total"
	partOf       role = "part-of"
	mean         role = "mean"
	median       role = "median"
	extreme      role = "extreme"
	respectively role = "respectively"
	tableWord    role = "table"
	columnWord   role = "column"
)

// The roles that give a sentence its shape.
const (
	stop       role = "stop"  // ends a statement
	pause      role = "pause" // ends a clause within one
	and        role = "and"
	than       role = "than"
	thanWeak   role = "than-weak" // means "than" only after a word of direction
	thanAfter  role = "than-after"
	from       role = "from"
	fromAfter  role = "from-after"
	to         role = "to"
	toAfter    role = "to-after"
	link       role = "link" // brings in no new subject
	aside      role = "aside"
	asideAfter role = "aside-after"
	another    role = "another" // describes a row without naming it
	pronoun    role = "pronoun"
	topic      role = "topic"
	copula     role = "copula"
	english    role = "english"
	ordinary   role = "ordinary" // is no name, even in capitals
)

// The roles of the words in a column's name.
const (
	rateColumn   role = "column-rate"
	changeColumn role = "column-change"
	moneyColumn  role = "column-money"
	countColumn  role = "column-count"
	keyColumn    role = "column-key"
	fillerColumn role = "column-filler"
)
