package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/adapters"
)

const (
	maxProfiles = 10000
	profileLife = time.Hour
	// lookUpWait is short because an answer waits for it, and can do without.
	lookUpWait = 2 * time.Second
	// maxLookUps is how many people are asked for one by one. For more, the workspace's list is read.
	maxLookUps = 25
	// listWait bounds the reading of that list.
	listWait = 10 * time.Second
)

type profile struct {
	name, zone, locale, team string
	// member is one of the bot's own organisation, and guest one who sees only the channels that they were put in.
	member, guest bool
	fetched       time.Time
}

// Profile adds u's name, time zone and locale, which it remembers for an hour.
func (a *Adapter) Profile(ctx context.Context, u adapters.User) adapters.User {
	if a.stale(u.ID) {
		a.fetchProfile(ctx, u.ID)
	}
	p, _ := a.profiles.Get(u.ID)
	u.Name, u.TimeZone, u.Locale = cmp.Or(p.name, u.Name), cmp.Or(p.zone, u.TimeZone), cmp.Or(p.locale, u.Locale)
	return u
}

func (a *Adapter) stale(id string) bool {
	p, _ := a.profiles.Get(id)
	return id != "" && time.Since(p.fetched) > profileLife
}

// lookUp brings people's profiles into the cache, as far as it can in a moment.
func (a *Adapter) lookUp(ctx context.Context, ids ...string) {
	fresh := func(id string) bool { return !a.stale(id) }
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), fresh)
	if len(ids) > maxLookUps {
		a.fetchProfiles(ctx)
		ids = slices.DeleteFunc(ids, fresh)
	}
	var calls errgroup.Group
	calls.SetLimit(8)
	for _, id := range ids[:min(len(ids), maxLookUps)] {
		calls.Go(func() error {
			a.fetchProfile(ctx, id)
			return nil
		})
	}
	_ = calls.Wait() // none fails
}

func (a *Adapter) fetchProfile(ctx context.Context, id string) {
	if ctx.Err() != nil || !a.budget.affords(usersInfo, true) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpWait)
	defer cancel()
	info, err := a.account(ctx, id)
	if err == nil {
		a.profiles.Add(id, info.profile(a.self.Load()))
	} else if rejected(err) {
		p, _ := a.profiles.Get(id)
		p.fetched = time.Now()
		a.profiles.Add(id, p)
	}
}

func (a *Adapter) fetchProfiles(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	for p := range pages[account](ctx, a, usersList, args{"limit": maxProfiles / maxPages, "include_locale": true}) {
		for _, info := range p.items {
			a.profiles.Add(info.ID, info.profile(a.self.Load()))
		}
	}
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
	ID, Name, TZ, Locale string

	RealName string `json:"real_name"`
	Team     string `json:"team_id"`
	Deleted  bool
	Guest    bool `json:"is_restricted"`
	Confined bool `json:"is_ultra_restricted"`
	Profile  struct {
		DisplayName string `json:"display_name"`
	}
	Grid struct {
		ID string `json:"enterprise_id"`
	} `json:"enterprise_user"`
}

func (a *Adapter) account(ctx context.Context, id string) (account, error) {
	if _, err := a.identify(ctx); err != nil {
		return account{}, err
	}
	var result struct{ User account }
	err := a.invoke(ctx, usersInfo, args{"user": id, "include_locale": true}, &result)
	return result.User, err
}

func (u account) profile(self *identity) profile {
	return profile{name: cmp.Or(u.Profile.DisplayName, u.RealName, u.Name), zone: u.TZ, locale: u.Locale, team: u.Team,
		member: self.ours(u.Team) || self.ours(u.Grid.ID), guest: u.Guest || u.Confined, fetched: time.Now()}
}
