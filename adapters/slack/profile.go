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
		info, err := a.account(ctx, u.ID)
		if err == nil {
			p.name, p.zone = cmp.Or(info.Profile.DisplayName, info.RealName, info.Name), info.TZ
		}
		if err == nil || rejected(err) {
			p.fetched = time.Now()
			a.profiles.Add(u.ID, p)
		}
	}
	u.Name, u.TimeZone = cmp.Or(p.name, u.Name), cmp.Or(p.zone, u.TimeZone)
	return u
}

// Member reports whether m's writer still has an active account.
func (a *Adapter) Member(ctx context.Context, m adapters.Message) (_ adapters.User, present bool, _ error) {
	info, err := a.account(ctx, m.From.ID)
	if refused(err, "user_not_found") {
		return m.From, false, nil
	}
	return m.From, err == nil && !info.Deleted, err
}

type account struct {
	Name, TZ string
	RealName string `json:"real_name"`
	Deleted  bool
	Profile  struct {
		DisplayName string `json:"display_name"`
	}
}

func (a *Adapter) account(ctx context.Context, id string) (account, error) {
	var result struct{ User account }
	err := a.invoke(ctx, usersInfo, args{"user": id}, &result)
	return result.User, err
}
