package slacksim_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"github.com/switchboard/switchboard/internal/testserver"
	"github.com/switchboard/switchboard/internal/testserver/slacksim"
)

func start(t *testing.T, options ...slacksim.Option) (*slacksim.Server, *slack.Client, *testserver.Place) {
	t.Parallel()
	s := slacksim.New(options...)
	t.Cleanup(s.Shutdown)
	room := s.Channel()
	s.Say(room, s.User("Ada"), "question")
	return s, slack.New(slacksim.BotToken, slack.OptionAPIURL(s.APIURL())), room
}

func TestRulesAreEnforced(t *testing.T) {
	s, api, room := start(t, slacksim.RateLimits())
	expect := func(want string, options ...slack.MsgOption) string {
		t.Helper()
		_, ts, _, err := api.SendMessage(room.Channel, options...)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Fatalf("error = %v, want %q", err, want)
		}
		return ts
	}
	text, markdown := slack.MsgOptionText("a", false), slack.MsgOptionMarkdownText("a")
	open := slack.MsgOptionCompose(slack.MsgOptionStartStream(), slack.MsgOptionTS(room.Thread))
	expect("markdown_text_conflict", text, markdown)
	expect("invalid_thread_ts", slack.MsgOptionStartStream(), markdown)
	expect("missing_recipient_user_id", open, markdown)
	ts := expect("", open, markdown, slack.MsgOptionRecipientUserID("U1"), slack.MsgOptionRecipientTeamID(slacksim.Team))
	expect("streaming_mode_mismatch", slack.MsgOptionAppendStream(ts), slack.MsgOptionChunks(slack.NewMarkdownTextChunk("a")))
	expect("streaming_state_conflict", slack.MsgOptionUpdate(ts), text)
	s.Advance(5 * time.Minute)
	expect("message_not_in_streaming_state", slack.MsgOptionStopStream(ts))
	for range 50 {
		expect("", slack.MsgOptionUpdate(ts), text)
	}
	expect("rate limit", slack.MsgOptionUpdate(ts), text)
	s.Advance(time.Minute)
	expect("msg_too_long", slack.MsgOptionUpdate(ts), slack.MsgOptionText(strings.Repeat("가", 4001), false))
	expect("", slack.MsgOptionBlocks(slack.NewMarkdownBlock("", "<!here> https://example.com")))
	want := []string{"size: text is 4001, limit 4000", "ping: <!here>", "unfurl: https://example.com"}
	if got := s.Violations(); !slices.Equal(got, want) {
		t.Errorf("Violations = %q, want %q", got, want)
	}
}
