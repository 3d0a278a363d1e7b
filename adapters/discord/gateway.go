package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

// The gateway loop is ours because discordgo's can deadlock, closes with a code
// that forfeits the session, and retries a bad token for ever.

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11

	closeNotLoggedIn = 4003
	closeBadSequence = 4007
	closeTimedOut    = 4009

	handshakeTimeout = time.Minute
	// maxResumes is how many resumes may fail in a row, for whatever reason, before the bot logs in again.
	maxResumes = 5
)

// fatalCloses are the close codes that another attempt cannot cure.
var fatalCloses = map[int]error{
	4004: errToken,
	4010: errors.New("discord.shard_id: Discord refused the shard; check it against discord.shard_count"),
	4011: errors.New("discord.shard_count: the bot is in too many servers for its shards; run one for every 2,500 servers or fewer"),
	4012: errors.New("discord: the gateway no longer speaks version " + apiVersion + "; update the bot"),
	4013: errors.New("discord: the gateway refused the intents; update the bot"),
	4014: errIntent,
}

// A fatal error ends Run.
type fatal struct{ error }

type frame struct {
	Op   int             `json:"op"`
	Data json.RawMessage `json:"d"`
	Seq  int64           `json:"s"`
	Name string          `json:"t"`
}

// stayConnected reconnects until ctx ends or there is a fatal error.
func (r *run) stayConnected(ctx context.Context) error {
	for failures := 0; ; failures++ {
		up, err := r.connect(ctx, failures)
		if ctx.Err() != nil {
			return nil
		}
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			if err := fatalCloses[closed.Code]; err != nil {
				return err
			}
			if closed.Code == closeNotLoggedIn || closed.Code == closeBadSequence || closed.Code == closeTimedOut {
				r.ledger.end()
			}
		}
		if f, ok := errors.AsType[fatal](err); ok {
			return f.error
		}
		if r.resumes >= maxResumes {
			r.ledger.end()
		}
		level := slog.LevelWarn
		if !up.IsZero() {
			level, failures = slog.LevelInfo, min(failures, 4) // a link that keeps dropping is retried within a second
			if time.Since(up) > 10*time.Second {
				failures = 0
			}
		}
		r.log.Log(ctx, level, "reconnecting to the gateway", "cause", err)
		if sleep(ctx, backoff(failures, 30*time.Second)) != nil {
			return nil
		}
	}
}

// address returns where to connect, once the bot can afford to.
func (r *run) address(ctx context.Context, s session, failures int) (string, error) {
	if s.ID != "" && s.URL != "" && failures < 6 { // after that, the session's own host may be gone
		return s.URL, nil
	}
	var gateway struct {
		URL    string `json:"url"`
		Logins logins `json:"session_start_limit"`
	}
	if err := r.rest.get(ctx, "gateway/bot", &gateway); err != nil {
		if code := status(err); code == http.StatusUnauthorized || code == http.StatusNotFound {
			return "", fatal{setupError(err)}
		}
		return "", err
	}
	if wait := gateway.Logins.delay(); wait > 0 && s.ID == "" {
		r.log.Warn("waiting to log in, because Discord resets the token of a bot that does so too often",
			"wait", wait.Round(time.Second), "logins_left", gateway.Logins.Remaining)
		return gateway.URL, sleep(ctx, wait)
	}
	return gateway.URL, nil
}

// logins is Discord's own count of the day's logins, so it covers every restart, replica and shard.
type logins struct {
	Total      int64 `json:"total"`
	Remaining  int64 `json:"remaining"`
	ResetAfter int64 `json:"reset_after"`
}

// delay is nothing for the first half of the allowance, and spreads the rest,
// less a reserve, over what is left of the day.
func (l logins) delay() time.Duration {
	if l.Remaining >= l.Total/2 {
		return 0
	}
	return time.Duration(l.ResetAfter/max(l.Remaining-l.Total/20, 1)) * time.Millisecond
}

// A link is one connection. It ends with no close frame, which keeps its session resumable.
type link struct {
	*websocket.Conn
	writing sync.Mutex
	unacked atomic.Bool
	up      time.Time // when the handshake finished
}

func (l *link) send(op int, data any) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := l.SetWriteDeadline(time.Now().Add(10 * time.Second)); err != nil {
		return err
	}
	return l.WriteJSON(map[string]any{"op": op, "d": data})
}

// connect serves one connection until it fails, and reports when it came up, if it did.
func (r *run) connect(ctx context.Context, failures int) (up time.Time, err error) {
	address, err := r.address(ctx, r.ledger.current(), failures)
	if err != nil {
		return up, err
	}
	conn, _, err := websocket.DefaultDialer.DialContext(ctx, address+"?v="+apiVersion+"&encoding=json", nil)
	if err != nil {
		return up, err
	}
	l := &link{Conn: conn}
	l.SetCloseHandler(func(int, string) error { return nil }) // the default would echo a 1000 or 1001
	alive, hangUp := context.WithCancelCause(ctx)
	r.tasks.Go(func() {
		<-alive.Done()
		l.Close()
	})

	err = l.SetReadDeadline(time.Now().Add(handshakeTimeout))
	for err == nil {
		var f frame
		if err = l.ReadJSON(&f); err == nil && f.Op == opHello {
			err = r.greet(alive, l, f, hangUp)
		} else if err == nil {
			err = r.handle(ctx, l, f)
		}
	}
	hangUp(err)
	if !l.up.IsZero() {
		r.inbox.Connected(false)
	}
	return l.up, context.Cause(alive)
}

// greet starts the heartbeat, and resumes or logs in.
func (r *run) greet(alive context.Context, l *link, f frame, hangUp func(error)) error {
	var hello struct {
		Interval float64 `json:"heartbeat_interval"`
	}
	if err := json.Unmarshal(f.Data, &hello); err != nil || hello.Interval < 1 {
		return errors.New("the gateway's hello has no heartbeat interval")
	}
	r.tasks.Go(func() {
		interval := seconds(hello.Interval / 1000)
		for wait := rand.N(interval); sleep(alive, wait) == nil; wait = interval {
			if l.unacked.Swap(true) {
				hangUp(errors.New("no answer to a heartbeat"))
			} else if err := r.beat(l); err != nil {
				hangUp(err)
			}
		}
	})
	if s := r.ledger.current(); s.ID != "" {
		r.resumes++
		return l.send(opResume, map[string]any{"token": r.cfg.Token, "session_id": s.ID, "seq": s.Seq})
	}
	return l.send(opIdentify, map[string]any{
		"token": r.cfg.Token, "intents": r.intents(), "shard": []int{r.cfg.ShardID, r.cfg.ShardCount},
		"properties": map[string]string{"os": runtime.GOOS, "browser": "switchboard", "device": "switchboard"},
	})
}

func (r *run) beat(l *link) error {
	if s := r.ledger.current(); s.ID != "" {
		return l.send(opHeartbeat, s.Seq)
	}
	return l.send(opHeartbeat, nil)
}

func (r *run) handle(ctx context.Context, l *link, f frame) error {
	switch f.Op {
	case opHeartbeat:
		return r.beat(l)
	case opHeartbeatAck:
		l.unacked.Store(false)
	case opReconnect:
		return errors.New("asked to reconnect")
	case opInvalidSession:
		if r.ledger.current().ID == "" { // only so many logins may start in five seconds
			_ = sleep(ctx, time.Second+rand.N(4*time.Second)) // the caller sees the end of ctx
		}
		if string(f.Data) != "true" {
			r.ledger.end()
		}
		return errors.New("the session has ended")
	case opDispatch:
		if f.Name == "READY" {
			if err := r.ready(ctx, f); err != nil {
				return err
			}
		}
		r.dispatch(ctx, f)
		if f.Name == "READY" || f.Name == "RESUMED" {
			l.up, r.resumes = time.Now(), 0
			r.inbox.Connected(true)
			return l.SetReadDeadline(time.Time{})
		}
	}
	return nil
}

func (r *run) ready(ctx context.Context, f frame) error {
	var ready struct {
		User      user   `json:"user"`
		SessionID string `json:"session_id"`
		URL       string `json:"resume_gateway_url"`
	}
	if err := json.Unmarshal(f.Data, &ready); err != nil {
		return fmt.Errorf("decode READY: %w", err)
	}
	r.self.Store(&ready.User.ID)
	r.ledger.begin(session{ID: ready.SessionID, URL: ready.URL, Self: ready.User.ID, Seq: f.Seq, Login: r.login})
	r.tasks.Go(func() { r.sweep(ctx) })
	return nil
}
