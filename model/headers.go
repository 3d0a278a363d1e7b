package model

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// checkHeaders quotes neither a value nor a bad name, which may be a whole header.
func checkHeaders(headers map[string]string) error {
	seen := map[string]bool{}
	for name, value := range headers {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return errors.New(`headers: a name holds a space, a colon or the like; write them as { "X-Team" = "data" }`)
		case !httpguts.ValidHeaderFieldValue(strings.TrimSpace(value)):
			return fmt.Errorf("headers.%s: the value holds a line break or another control character", name)
		case seen[strings.ToLower(name)]:
			return fmt.Errorf("headers.%s: given twice", strings.ToLower(name))
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}

func (s *server) addHeaders(req *http.Request) {
	for name, value := range s.Headers {
		req.Header.Set(name, strings.TrimSpace(value))
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
}

// keepSecretsHome follows redirects as net/http does, but takes no key or header
// to another server.
func keepSecretsHome(req *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	if home := via[0].URL; req.URL.Host != home.Host || home.Scheme == "https" && req.URL.Scheme != "https" {
		req.Header = http.Header{"Accept": req.Header["Accept"], "Content-Type": req.Header["Content-Type"]}
	}
	return nil
}

// redact removes the key and the headers' values from text.
func (s *server) redact(text string) string {
	if s.APIKey != "" {
		text = strings.ReplaceAll(text, s.APIKey, "[key]")
	}
	for _, value := range s.Headers {
		// A server may repeat a token without its scheme, or one setting of several.
		parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(` ,;"`, r) })
		for _, secret := range append([]string{strings.TrimSpace(value)}, parts...) {
			if len(secret) >= 4 { // anything shorter is found in ordinary words
				text = strings.ReplaceAll(text, secret, "[header]")
			}
		}
	}
	return text
}
