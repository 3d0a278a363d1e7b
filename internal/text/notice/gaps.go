package notice

// What of a document was not read.
const (
	PagesUnread    ID = "gaps.pages_unread"
	EndLeftOut     ID = "gaps.end_left_out"
	LettersInDoubt ID = "gaps.letters_in_doubt"
	BetweenGaps    ID = "gaps.between_gaps"
	OnePage        ID = "gaps.one_page"
	PagesAndMore   ID = "gaps.pages_and_more"
	SomePages      ID = "gaps.some_pages"
)
