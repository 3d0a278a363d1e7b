package slack

import (
	"cmp"
	"context"
	"time"

	"github.com/switchboard/switchboard/adapters"
)

const (
	maxProfiles = 10000
	profileLife = time.Hour
	// profileWait is short because an answer waits for it, and can do without.
	profileWait = 2 * time.Second
)

type profile struct {
	name, zone string
	fetched    time.Time
}

// Profile adds u's name and time zone, which it remembers for an hour.
func (a *Adapter) Profile(ctx context.Context, u adapters.User) adapters.User {
	p, _ := a.profiles.Get(u.ID)
	if time.Since(p.fetched) > profileLife && a.budget.affords(usersInfo, true) {
		ctx, cancel := context.WithTimeout(ctx, profileWait)
		defer cancel()
		err := a.call(ctx, usersInfo, func(ctx context.Context) error {
			info, err := a.api.GetUserInfoContext(ctx, u.ID)
			if err == nil {
				p.name, p.zone = cmp.Or(info.Profile.DisplayName, info.RealName, info.Name), info.TZ
			}
			return err
		})
		if err == nil || rejected(err) {
			p.fetched = time.Now()
			a.profiles.Add(u.ID, p)
		}
	}
	u.Name, u.TimeZone = cmp.Or(p.name, u.Name), cmp.Or(p.zone, u.TimeZone)
	return u
}

// Member reports whether m's writer still has an active account.
func (a *Adapter) Member(ctx context.Context, m adapters.Message) (_ adapters.User, present bool, err error) {
	err = a.call(ctx, usersInfo, func(ctx context.Context) error {
		info, err := a.api.GetUserInfoContext(ctx, m.From.ID)
		present = err == nil && !info.Deleted
		return err
	})
	if refused(err, "user_not_found") {
		err = nil
	}
	return m.From, present, err
}
