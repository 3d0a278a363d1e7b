package notice

// What was read around a question, and what could not be.
const (
	PartsUnread      ID = "around.parts_unread"
	EndOfLongMessage ID = "around.end_of_long_message"
	OwnPostUnread    ID = "around.own_post_unread"
	NoRoomForFile    ID = "around.no_room_for_file"
	LinkUnread       ID = "around.link_unread"
	LinkElsewhere    ID = "around.link_elsewhere"
	LinkToOwnPost    ID = "around.link_to_own_post"
	TooManyLinks     ID = "around.too_many_links"
)

// A search of a channel's messages.
const (
	ChannelUnread    ID = "lookback.channel_unread"
	SearchedChannel  ID = "lookback.searched_channel"
	SearchedInPart   ID = "lookback.searched_in_part"
	NoMessageMatched ID = "lookback.no_message_matched"
	MatchedOnlyLater ID = "lookback.matched_only_later"
	MoreMatched      ID = "lookback.more_matched"
	MessageOf        ID = "lookback.message_of"
)

// Leading people to a pause.
const (
	ApprovalWaits ID = "pause.approval_waits"
	WhoAskedWhere ID = "pause.who_asked_where"
	DirectMessage ID = "pause.direct_message"
)

// A person's home page.
const (
	YourSources       ID = "welcome.your_sources"
	YourSchedules     ID = "welcome.your_schedules"
	YourSchedule      ID = "welcome.your_schedule"
	PromptOnTables    ID = "welcome.prompt_on_tables"
	PromptOnRows      ID = "welcome.prompt_on_rows"
	PromptOnDocuments ID = "welcome.prompt_on_documents"
)
