package discordsim_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/switchboard/switchboard/internal/testserver/discordsim"
)

// A correct bot never meets these rules, so they are tried here with a careless one.

func TestCarelessPosts(t *testing.T) {
	sim := discordsim.New(discordsim.RateLimits())
	defer sim.Shutdown()
	room := sim.Channel()
	post := func(body string) int {
		req, err := http.NewRequest(http.MethodPost, sim.APIURL()+"v9/channels/"+room.Channel+"/messages", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		req.Header.Set("Authorization", "Bot "+discordsim.Token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}
	const once = `{"content":"x","nonce":"n","enforce_nonce":true}`
	for _, c := range []struct {
		body                      string
		status, violations, shown int
	}{
		{`{"content":"@here","allowed_mentions":{"parse":null}}`, 200, 1, 1},
		{`{"content":"https://example.com"}`, 200, 2, 2},
		{`{"content":"` + strings.Repeat("가", 2001) + `"}`, 400, 3, 2},
		{`{"content":" "}`, 400, 3, 2},
		{`{"content":"x","message_reference":{"message_id":"1"}}`, 400, 3, 2},
		{once, 200, 3, 3},
		{once, 200, 3, 3},
		{once, 200, 3, 4},
	} {
		if status := post(c.body); status != c.status || len(sim.Violations()) != c.violations || len(sim.Replies(room)) != c.shown {
			t.Errorf("%.60s: status %d, violations %q, %d shown", c.body, status, sim.Violations(), len(sim.Replies(room)))
		}
		sim.Advance(2 * time.Minute)
	}
	limited := false
	for range 50 {
		limited = post(once) == http.StatusTooManyRequests || limited
	}
	if !limited {
		t.Error("a flood met no 429")
	}
}

func TestNormalCloseForfeitsTheSession(t *testing.T) {
	sim := discordsim.New()
	defer sim.Shutdown()
	var frame struct {
		Op int
		D  any
	}
	exchange := func(op int, d map[string]any) {
		ws, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimSuffix(sim.APIURL()[len("http"):], "api/")+"gateway", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer ws.Close()
		d["token"] = discordsim.Token
		for _, err := range []error{
			ws.ReadJSON(&frame), ws.WriteJSON(map[string]any{"op": op, "d": d}), ws.ReadJSON(&frame),
			ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		for sim.Connections() > 0 {
			time.Sleep(time.Millisecond)
		}
	}
	exchange(2, map[string]any{})
	exchange(6, map[string]any{"session_id": frame.D.(map[string]any)["session_id"], "seq": 1})
	if frame.Op != 9 {
		t.Errorf("resume got op %d, want 9", frame.Op)
	}
}
