package notice

// Who may do what, and how much.
const (
	MayNotSwitchModel ID = "public.may_not_switch_model"
	MayNotReset       ID = "public.may_not_reset"
	MayNotSchedule    ID = "public.may_not_schedule"
)
