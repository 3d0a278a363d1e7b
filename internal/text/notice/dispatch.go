package notice

// Refusals by the access rules.
const (
	MembersOnly      ID = "access.members_only"
	UserDenied       ID = "access.user_denied"
	DirectOff        ID = "access.direct_off"
	DirectHidesRoles ID = "access.direct_hides_roles"
	WorkspaceDenied  ID = "access.workspace_denied"
	RoleDenied       ID = "access.role_denied"
	ChannelDenied    ID = "access.channel_denied"
	OnlyAdminsReset  ID = "access.only_admins_reset"
)

// Refusals by the limits.
const (
	QuestionTooLong       ID = "limit.question_too_long"
	ConversationQueueFull ID = "limit.conversation_queue_full"
	QueueFull             ID = "limit.queue_full"
	TooManyQuestions      ID = "limit.too_many_questions"
	UserBudgetSpent       ID = "limit.user_budget_spent"
	ChannelBudgetSpent    ID = "limit.channel_budget_spent"
)

// Why a question has no answer.
const (
	Failed           ID = "failure.failed"
	ModelRanOut      ID = "failure.model_ran_out"
	ModelUnavailable ID = "failure.model_unavailable"
	TooLongForModel  ID = "failure.too_long_for_model"
	TimedOut         ID = "failure.timed_out"
	SetAside         ID = "failure.set_aside"
	Stopped          ID = "failure.stopped"
	StoppedByReset   ID = "failure.stopped_by_reset"
)
