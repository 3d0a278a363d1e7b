package notice

// Scheduled questions.
const (
	NothingScheduled ID = "schedule.nothing_scheduled"
	HowToUnschedule  ID = "schedule.how_to_unschedule"
	ScheduleBroken   ID = "schedule.schedule_broken"
	DueTimeLayout    ID = "schedule.due_time_layout"
	NoSuchSchedule   ID = "schedule.no_such_schedule"
	NotYourSchedule  ID = "schedule.not_your_schedule"
	ScheduleRemoved  ID = "schedule.schedule_removed"
)
