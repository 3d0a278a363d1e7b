package notice

// What the bot says around the delivery of an answer.
const (
	Thinking      ID = "delivery.thinking"
	AnswerRefused ID = "delivery.answer_refused"
	// NotAttached takes the names of the files.
	NotAttached ID = "delivery.not_attached"
)
