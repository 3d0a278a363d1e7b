package notice

// What is said of files, pictures and recordings.
const (
	ReadByAModel    ID = "files.read_by_a_model"
	HiddenLeftOut   ID = "files.hidden_left_out"
	FormulasBlank   ID = "files.formulas_blank"
	UnreadableKind  ID = "files.unreadable_kind"
	Heard           ID = "files.heard"
	NoTranscription ID = "files.no_transcription"
	NoSpeech        ID = "files.no_speech"
	NotTranscribed  ID = "files.not_transcribed"
	PictureNotRead  ID = "files.picture_not_read"
	NotAPicture     ID = "files.not_a_picture"
)
