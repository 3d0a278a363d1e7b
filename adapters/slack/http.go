package slack

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	slackgo "github.com/slack-go/slack"
)

// ServeHTTP takes Slack's events, slash commands and clicks on one URL, and
// answers 200 once they are stored. It answers 401 to a request without a good
// signature, 503 while Run is not running, and 404 in Socket Mode.
func (a *Adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	in := a.intake.Load()
	switch {
	case a.cfg.AppToken != "":
		http.Error(w, "this bot uses Socket Mode; remove slack.app_token to take events over HTTP", http.StatusNotFound)
		return
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "want POST", http.StatusMethodNotAllowed)
		return
	case in == nil:
		http.Error(w, "not running", http.StatusServiceUnavailable)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxEvent))
	if err != nil {
		http.Error(w, "body too large or cut short", http.StatusBadRequest)
		return
	}
	if !a.signed(r.Header, body) {
		http.Error(w, "bad signature; check slack.signing_secret and the clock", http.StatusUnauthorized)
		return
	}
	kind, payload := unwrap(r.Header.Get("Content-Type"), body)
	var handshake struct{ Type, Challenge string }
	if json.Unmarshal(payload, &handshake) == nil && handshake.Type == "url_verification" {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, handshake.Challenge) // Slack asks again if this is lost
		return
	}
	stored := make(chan bool, 1)
	in.take(kind, payload, func(ok bool) { stored <- ok })
	if !<-stored {
		http.Error(w, "not stored", http.StatusServiceUnavailable)
	}
}

func (a *Adapter) signed(header http.Header, body []byte) bool {
	verifier, err := slackgo.NewSecretsVerifier(header, a.cfg.SigningSecret)
	if err != nil {
		return false
	}
	_, err = verifier.Write(body)
	return err == nil && verifier.Ensure() == nil
}

// unwrap turns a request into the envelope type and payload that Socket Mode
// would have sent.
func unwrap(contentType string, body []byte) (kind string, payload []byte) {
	if !strings.HasPrefix(contentType, "application/x-www-form-urlencoded") {
		return kindEvent, body
	}
	form, _ := url.ParseQuery(string(body)) // a broken pair is left out
	if form.Has("payload") {
		return kindClick, []byte(form.Get("payload"))
	}
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	payload, _ = json.Marshal(fields) // strings always encode
	return kindSlash, payload
}
