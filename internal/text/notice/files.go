package notice

// What is said of files, pictures and recordings.
const (
	ReadByAModel      ID = "files.read_by_a_model"
	HiddenLeftOut     ID = "files.hidden_left_out"
	FormulasBlank     ID = "files.formulas_blank"
	Heard             ID = "files.heard"
	NoTranscription   ID = "files.no_transcription"
	NoSpeech          ID = "files.no_speech"
	NotTranscribed    ID = "files.not_transcribed"
	PictureNotRead    ID = "files.picture_not_read"
	PicturesUnread    ID = "files.pictures_unread"
	PicturesDescribed ID = "files.pictures_described"
	WrittenByAModel   ID = "files.written_by_a_model"
	PutIntoWords      ID = "files.put_into_words"
	ReadingPictures   ID = "files.reading_pictures"
	AwaitsItsTurn     ID = "files.awaits_its_turn"
	RecordingTooLarge ID = "files.recording_too_large"
	NotAPicture       ID = "files.not_a_picture"
)
