package adapters

// A Reply is what the bot shows in answer to a message, or one part of that.
type Reply struct {
	// Text is GitHub-flavoured Markdown. None of it can be trusted.
	Text string
	// Status says what the bot is doing, such as "Querying shop…". Only drafts have one.
	Status string
	// Footer is one quiet line of plain text under the last of the text.
	Footer  string
	Buttons []Button
	// Files follow the text, each in a part of its own that is never edited.
	Files []File
	// Private asks that only the person who is answered see it, where the platform can do that.
	Private bool
}

// A Button comes back as a [Click] message when it is pressed.
type Button struct {
	Label string
	Value string // at most 100 bytes
}

// A File is an attachment to a reply.
type File struct {
	Name string
	Data []byte
	// Path, if set, is where the content is on disk, in place of Data. Only an
	// adapter that states a limit on files is given one.
	Path string
}

// A Post is one part of a reply on its way to a platform.
type Post struct {
	Reply
	// To is the message being answered. The answer to a Click is shown only
	// to the person who clicked, where the platform can do that.
	To Message
	// Key names this part among all that the bot posts, in at most 25 letters,
	// digits and dashes. It is not secret.
	Key string
	// ID is the message to replace, or "" to create one.
	ID string
	// Draft marks progress: another Put will follow, and this one may be dropped.
	Draft bool
}
