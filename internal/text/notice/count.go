package notice

// Amounts that other entries take as arguments.
const (
	Questions ID = "count.questions"
)
