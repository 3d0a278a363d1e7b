package notice

// What the search expert says.
const (
	NothingCited       ID = "search.nothing_cited"
	CitedByCode        ID = "search.cited_by_code"
	NoSourceFound      ID = "search.no_source_found"
	SearchWithheld     ID = "search.search_withheld"
	SearchingWeb       ID = "search.searching_web"
	ReadingAPage       ID = "search.reading_a_page"
	ProviderFailed     ID = "search.provider_failed"
	SearchUnavailable  ID = "search.search_unavailable"
	GapsInOpened       ID = "search.gaps_in_opened"
	SearchingDocuments ID = "search.searching_documents"
	IndexUnreadable    ID = "search.index_unreadable"
	SharedFileUnread   ID = "search.shared_file_unread"
	SharedFileUnloaded ID = "search.shared_file_unloaded"
)
