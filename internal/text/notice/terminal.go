package notice

// What the terminal says by itself.
const (
	FileNotSaved      ID = "terminal.file_not_saved"
	ReplyWithANumber  ID = "terminal.reply_with_a_number"
	FileSaved         ID = "terminal.file_saved"
	TerminalWelcome   ID = "terminal.terminal_welcome"
	AttachWhat        ID = "terminal.attach_what"
	CannotAttach      ID = "terminal.cannot_attach"
	LocalFileTooLarge ID = "terminal.local_file_too_large"
)
