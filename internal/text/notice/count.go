package notice

// Amounts that other entries take as arguments.
const (
	Questions ID = "count.questions"
	Seconds   ID = "count.seconds"
	Tokens    ID = "count.tokens"
)
