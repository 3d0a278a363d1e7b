package notice

// What a platform's adapter says by itself.
const (
	IsThinking       ID = "platform.is_thinking"
	AttachTooLarge   ID = "platform.attach_too_large"
	AttachNotAllowed ID = "platform.attach_not_allowed"
)

// Why an adapter could not read messages or a file. Each ends another notice's sentence.
const (
	DownloadTooLarge ID = "platform.download_too_large"
	DownloadDeleted  ID = "platform.download_deleted"
	NotStoredInSlack ID = "platform.not_stored_in_slack"
	ReadingTooOften  ID = "platform.reading_too_often"
	NotInChannel     ID = "platform.not_in_channel"
	ReadRefused      ID = "platform.read_refused"
	Unreachable      ID = "platform.unreachable"
	NeedsScope       ID = "platform.needs_scope"
	NeedsContent     ID = "platform.needs_content"
	NeedsHistory     ID = "platform.needs_history"
)
