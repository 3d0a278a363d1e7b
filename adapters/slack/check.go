package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Check tries the tokens and reports each fault, missing scopes included, with
// its fix. What a newer manifest would add is no fault, and is logged as a
// warning. It opens no socket, so it takes no events from a running bot.
func (a *Adapter) Check(ctx context.Context) error {
	defer a.client.CloseIdleConnections()
	self, err := a.authenticate(ctx)
	if err != nil {
		return err
	}
	var faults []error
	if len(self.scopes) > 0 { // a proxy may drop the header that lists them
		faults = a.checkScopes(self.scopes)
	}
	if a.cfg.AppToken != "" {
		_, err := a.socketURL(ctx)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (a *Adapter) checkScopes(granted []string) (faults []error) {
	missing := func(scopes []string) string {
		return strings.Join(slices.DeleteFunc(scopes, func(s string) bool { return slices.Contains(granted, s) }), ", ")
	}
	if scopes := missing(neededScopes()); scopes != "" {
		faults = append(faults,
			fmt.Errorf("slack.bot_token: missing scopes %s; add them on the app's OAuth & Permissions page and reinstall it", scopes))
	}
	// A bot token cannot read the app's events, so the scopes that came with them stand for them.
	if scopes := missing(optionalScopes()); scopes != "" {
		a.cfg.Logger.Warn("a newer manifest would add replies without a mention, channel names and links to other channels "+
			"(and with --agent-view, suggested questions, a stop button and a Home tab); "+
			"paste `bot manifest slack` into the app's App Manifest page and reinstall it", "missing_scopes", scopes)
	}
	switch agent := slices.Contains(granted, agentScope); {
	case a.cfg.AgentView && !agent:
		faults = append(faults, errors.New("slack.agent_view: the app is not an agent; "+
			"paste `bot manifest slack --agent-view` into its App Manifest page and reinstall it"))
	case agent && !a.cfg.AgentView:
		a.cfg.Logger.Warn("the app is an agent, but DMs are answered outside threads, with no stop button; set slack.agent_view = true")
	}
	return faults
}
