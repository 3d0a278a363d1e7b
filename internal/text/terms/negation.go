package terms

import "github.com/switchboard/switchboard/internal/text/lazy"

var negation = lazy.AnyCase(`\b(?:not?|never|none|nothing|neither|nor|cannot|(?:do|does|did|is|are|was|has|have|should|ca|wo)nt|` +
	`without|except|excluding|unless|but|skip(?:ping)?|(?:other|rather) than|(?:apart|aside) from|instead of|(?:fails?|ceases?) to|` +
	`stops? \w+ing|nicht|keine?|ohne|sans|pas|sin)\b|n['’]t\b|` +
	`않|못|없|아[니닌님냐닐]|말[고아]|지 ?(?:말|마(?:[라요세]|\PL|$))|(?:^|\s)안(?:\s|$)|안[하한할해했함되된될돼됨]|제외|빼고|대신`)

// Negates reports whether a text has a word that denies something or makes an exception. Code that reads
// people's words asks it of those that it would pass over, and leaves the message to a model if so. It errs towards yes.
func Negates(text string) bool { return negation().MatchString(text) }
