package notice

// Who may do what, and how much.
const (
	MayNotSwitchModel ID = "public.may_not_switch_model"
	MayNotReset       ID = "public.may_not_reset"
	MayNotSchedule    ID = "public.may_not_schedule"
	BudgetSpent       ID = "public.budget_spent"
	UsageOfAll        ID = "public.usage_of_all"
	NothingToReset    ID = "public.nothing_to_reset"
)

// The whoami command.
const (
	AboutWhoami     ID = "public.about_whoami"
	WhoamiUser      ID = "public.whoami_user"
	WhoamiRoles     ID = "public.whoami_roles"
	WhoamiChannel   ID = "public.whoami_channel"
	WhoamiThread    ID = "public.whoami_thread"
	WhoamiWorkspace ID = "public.whoami_workspace"
	WhoamiAdmin     ID = "public.whoami_admin"
)
