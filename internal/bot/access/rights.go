package access

import (
	"slices"

	"github.com/switchboard/switchboard/adapters"
	"github.com/switchboard/switchboard/internal/bot/config"
	"github.com/switchboard/switchboard/internal/text/notice"
)

// ResetRefusal says why m's writer may not erase the memory there, or returns "". One's own DM can always be erased.
func (p Policy) ResetRefusal(m adapters.Message) notice.ID {
	a := p.Config.Access
	switch {
	case m.Direct:
		return ""
	case a.Reset == nil && a.OnlyAdminsReset:
		return p.need(&config.Right{}, m.From, notice.OnlyAdminsReset)
	}
	return p.need(a.Reset, m.From, notice.MayNotReset)
}

// ModelRefusal says why m's writer may not change the model, or returns "".
func (p Policy) ModelRefusal(m adapters.Message) notice.ID {
	return p.need(p.Config.Access.Model, m.From, notice.MayNotSwitchModel)
}

// ScheduleRefusal says why m's writer may not have schedules, or returns "".
func (p Policy) ScheduleRefusal(m adapters.Message) notice.ID {
	return p.need(p.Config.Access.Schedules, m.From, notice.MayNotSchedule)
}

// need returns refusal unless u has the right.
func (p Policy) need(right *config.Right, u adapters.User, refusal notice.ID) notice.ID {
	if right == nil || p.IsAdmin(u) || slices.Contains(right.Users, u.ID) ||
		slices.ContainsFunc(u.Roles, func(role string) bool { return slices.Contains(right.Roles, role) }) {
		return ""
	}
	return refusal
}
