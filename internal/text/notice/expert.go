package notice

// What the router, and every expert, may say.
const (
	ExpertUnavailable  ID = "expert.expert_unavailable"
	OutOfSteps         ID = "expert.out_of_steps"
	CheckingAnswer     ID = "expert.checking_answer"
	AnswerCutOff       ID = "expert.answer_cut_off"
	ToolsUnavailable   ID = "expert.tools_unavailable"
	AnswerOutOfForm    ID = "expert.answer_out_of_form"
	ToolServerDown     ID = "expert.tool_server_down"
	ToolTimedOut       ID = "expert.tool_timed_out"
	ToolConnectionLost ID = "expert.tool_connection_lost"
	ApproveTool        ID = "expert.approve_tool"
	RunningTool        ID = "expert.running_tool"
	Planning           ID = "expert.planning"
	WritingReport      ID = "expert.writing_report"
	PlanStep           ID = "expert.plan_step"
	ExploringLines     ID = "expert.exploring_lines"
	ScoringLines       ID = "expert.scoring_lines"
	WritingAnswer      ID = "expert.writing_answer"
	LinesExplored      ID = "expert.lines_explored"
	LinesUnscored      ID = "expert.lines_unscored"
	PlanStepFailed     ID = "expert.plan_step_failed"
)
