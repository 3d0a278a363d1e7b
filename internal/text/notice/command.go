package notice

// What the commands do, for the help text and for slash commands.
const (
	HelpOnExperts      ID = "help.help_on_experts"
	HelpOnCommands     ID = "help.help_on_commands"
	AboutThink         ID = "help.about_think"
	AboutHelp          ID = "help.about_help"
	AboutReset         ID = "help.about_reset"
	AboutMemory        ID = "help.about_memory"
	AboutStop          ID = "help.about_stop"
	AboutUsage         ID = "help.about_usage"
	AboutModel         ID = "help.about_model"
	ModelArgument      ID = "help.model_argument"
	AboutSummarize     ID = "help.about_summarize"
	SummarizeArgument  ID = "help.summarize_argument"
	AboutSchedules     ID = "help.about_schedules"
	AboutUnschedule    ID = "help.about_unschedule"
	UnscheduleArgument ID = "help.unschedule_argument"
)

// Replies to commands and to thumbs.
const (
	ResetConversation   ID = "command.reset_conversation"
	ResetChannel        ID = "command.reset_channel"
	RemembersSummary    ID = "command.remembers_summary"
	RemembersTurns      ID = "command.remembers_turns"
	RemembersFile       ID = "command.remembers_file"
	RemembersNothing    ID = "command.remembers_nothing"
	ResetErasesThis     ID = "command.reset_erases_this"
	Stopping            ID = "command.stopping"
	NothingToStop       ID = "command.nothing_to_stop"
	UsageToday          ID = "command.usage_today"
	Used                ID = "command.used"
	UsedOfLimit         ID = "command.used_of_limit"
	ModelInUse          ID = "command.model_in_use"
	ModelSwitched       ID = "command.model_switched"
	ModelIsDefault      ID = "command.model_is_default"
	ModelIsChannels     ID = "command.model_is_channels"
	ThanksForVote       ID = "command.thanks_for_vote"
	NotAnExample        ID = "command.not_an_example"
	ExampleSaved        ID = "command.example_saved"
	ExampleSavedForSome ID = "command.example_saved_for_some"
	ExampleHoldsUpload  ID = "command.example_holds_upload"
)
