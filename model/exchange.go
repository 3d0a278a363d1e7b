package model

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	maxErrorBytes  = 64 << 10
	maxEventBytes  = 8 << 20
	maxStreamBytes = 64 << 20
	// drainTime is how long the end of a finished stream is awaited, so that its
	// connection can be used again.
	drainTime = 100 * time.Millisecond
)

// httpClient keeps enough connections for a burst of streams to find them warm.
var httpClient = &http.Client{CheckRedirect: keepSecretsHome, Transport: &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	// Without pings, every retry would go down the same dead HTTP/2 connection.
	HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	MaxIdleConnsPerHost: 1024,
	IdleConnTimeout:     time.Minute,
	// Each waiting answer holds a pair of these. Its events are small, and a larger body bypasses them.
	ReadBufferSize:  1 << 10,
	WriteBufferSize: 1 << 10,
}}

// An exchange is one HTTP request under go-openai. It adds the fields that the
// library has no place for, and keeps what the library would lose: Retry-After,
// errors of other shapes, and whether a stream really ended.
type exchange struct {
	*server
	ctx      context.Context
	cancel   context.CancelFunc
	watchdog *time.Timer
	patches  []patch
	stream   io.ReadCloser
	done     bool // the stream said [DONE]
	endless  bool // the stream was cut at a bound
}

// A patch sets one field of the request's JSON.
type patch struct {
	path  string
	value any
}

// begin starts the clock on a request. The caller must call end.
func (s *server) begin(ctx context.Context) *exchange {
	x := &exchange{server: s}
	x.ctx, x.cancel = context.WithCancel(ctx)
	x.watchdog = time.AfterFunc(s.Timeout, x.cancel)
	return x
}

func (x *exchange) end() {
	x.watchdog.Stop()
	x.cancel()
	if x.stream != nil {
		x.stream.Close()
	}
}

func (x *exchange) api() *openai.Client {
	cfg := openai.DefaultConfig(x.APIKey)
	cfg.BaseURL, cfg.HTTPClient = x.BaseURL, x
	return openai.NewClientWithConfig(cfg)
}

func (x *exchange) set(path string, value any) {
	x.patches = append(x.patches, patch{path, value})
}

// failure explains err, which the watchdog may have caused.
func (x *exchange) failure(err error) *fault {
	if x.ctx.Err() != nil {
		return x.fail(silent, "timeout", "%s was silent for %s; raise this if the model is slow", x.Name, x.Timeout)
	}
	return x.explain(err)
}

// Do implements [openai.HTTPDoer]. The body of a stream is kept for events.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	if err := x.applyPatches(req); err != nil {
		return nil, err
	}
	x.addHeaders(req)
	// Not sent, but lets net/http redial at once if a kept connection was closed meanwhile.
	req.Header["Idempotency-Key"] = nil
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes)) // the status is enough to go on
		f := x.rejection(resp.StatusCode, string(body))
		if f.kind == limited || f.kind == transient {
			f.retryAfter = retryAfter(resp.Header)
		}
		return nil, f
	}
	if req.Header.Get("Accept") == "text/event-stream" {
		x.stream = resp.Body
		return &http.Response{StatusCode: resp.StatusCode, Body: http.NoBody}, nil
	}
	return resp, nil
}

func (x *exchange) applyPatches(req *http.Request) error {
	if len(x.patches) == 0 {
		return nil
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	for _, p := range x.patches {
		if body, err = sjson.SetBytes(body, p.path, p.value); err != nil {
			return err
		}
	}
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.ContentLength = int64(len(body))
	req.Body, err = req.GetBody()
	return err
}

// events passes each JSON event of the stream to handle, until the stream ends,
// proves endless or fails in handle. Only events count as signs of life, since a
// proxy may send keep-alives for ever, and the time spent in handle is not the model's.
func (x *exchange) events(handle func(gjson.Result) *fault) *fault {
	lines := bufio.NewScanner(x.stream)
	lines.Buffer(make([]byte, 0, 1024), maxEventBytes)
	var plain []byte // the body, if the server answers with one JSON document
	for size := 0; !x.endless && lines.Scan(); {
		line := lines.Bytes()
		size += len(line) + 1
		x.endless = size > maxStreamBytes
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		if !isData {
			if (plain != nil || bytes.HasPrefix(line, []byte("{"))) && len(plain) < maxEventBytes {
				plain = append(plain, line...)
			}
			continue
		}
		event := string(bytes.TrimSpace(data))
		switch {
		case event == "":
		case event == "[DONE]":
			x.done = true
			x.watchdog.Reset(drainTime)
		case !gjson.Valid(event):
			return x.fail(transient, "base_url", "the reply broke off or is garbled")
		default:
			x.watchdog.Stop()
			if f := handle(gjson.Parse(event)); f != nil {
				return f
			}
			x.watchdog.Reset(x.Timeout)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		x.endless = true
	case err != nil:
		return x.failure(err)
	case gjson.ValidBytes(plain):
		return handle(gjson.ParseBytes(plain))
	}
	return nil
}
