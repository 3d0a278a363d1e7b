package notice

// Around a question and its answer.
const (
	NoQuestion           ID = "question.no_question"
	ByExpert             ID = "question.by_expert"
	ByExpertForSchedule  ID = "question.by_expert_for_schedule"
	ByExpertForASchedule ID = "question.by_expert_for_a_schedule"
	CreatorLeft          ID = "question.creator_left"
	ScheduleWasLate      ID = "question.schedule_was_late"
	TalkUnread           ID = "question.talk_unread"
	NotApproved          ID = "question.not_approved"
)

// The files that come with a question.
const (
	UploadUnread      ID = "upload.upload_unread"
	UploadOfOtherKind ID = "upload.upload_of_other_kind"
	UploadTooLarge    ID = "upload.upload_too_large"
	NoFilesHere       ID = "upload.no_files_here"
	ImageUnseen       ID = "upload.image_unseen"
	UploadLetGo       ID = "upload.upload_let_go"
	NeedsTheFile      ID = "upload.needs_the_file"
	ShowFirstRows     ID = "upload.show_first_rows"
	SummariseAttached ID = "upload.summarise_attached"
)

// Questions back, approvals and reviews.
const (
	WhoAsked          ID = "pause.who_asked"
	ApprovalNeeded    ID = "pause.approval_needed"
	ForReview         ID = "pause.for_review"
	AwaitsAnswer      ID = "pause.awaits_answer"
	AwaitsApprover    ID = "pause.awaits_approver"
	AwaitsReviewer    ID = "pause.awaits_reviewer"
	Approve           ID = "pause.approve"
	Reject            ID = "pause.reject"
	Send              ID = "pause.send"
	InReview          ID = "pause.in_review"
	StillInReview     ID = "pause.still_in_review"
	Rewriting         ID = "pause.rewriting"
	NoApproverHere    ID = "pause.no_approver_here"
	NoLongerOpen      ID = "pause.no_longer_open"
	OnlyTheAsker      ID = "pause.only_the_asker"
	OnlyDeciders      ID = "pause.only_deciders"
	UseTheButtons     ID = "pause.use_the_buttons"
	NobodyAnswered    ID = "pause.nobody_answered"
	AnsweredInWords   ID = "pause.answered_in_words"
	ChosenBy          ID = "pause.chosen_by"
	ApprovedBy        ID = "pause.approved_by"
	RejectedBy        ID = "pause.rejected_by"
	SentBackBy        ID = "pause.sent_back_by"
	Expired           ID = "pause.expired"
	Dropped           ID = "pause.dropped"
	DroppedForAnother ID = "pause.dropped_for_another"
)
