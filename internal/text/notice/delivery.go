package notice

// What the bot says when a platform does not take a post.
const (
	AnswerRefused ID = "delivery.answer_refused"
	// NotAttached takes the names of the files.
	NotAttached ID = "delivery.not_attached"
)
