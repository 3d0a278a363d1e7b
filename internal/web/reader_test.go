package web_test

import (
	"compress/gzip"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/switchboard/switchboard/internal/web"
)

// Permits opens no socket.
func TestAddressClasses(t *testing.T) {
	r := web.NewReader([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00:1::/32")})
	for want, list := range map[bool]string{
		true: "93.184.216.34:443 93.184.216.34:80 [2606:2800::1]:443 10.1.2.3:8080 [fd00:1::5]:9000",
		false: "93.184.216.34:22 127.0.0.1:80 0.0.0.0:80 10.2.0.1:80 172.16.0.1:80 192.168.1.1:443 169.254.169.254:80 100.64.0.1:80 " +
			"168.63.129.16:80 224.0.0.1:80 [::1]:80 [::ffff:127.0.0.1]:80 [fe80::1]:80 [fd00:2::1]:80 [64:ff9b::a00:1]:80 [2002:a00:1::]:80",
	} {
		for address := range strings.FieldsSeq(list) {
			if got := r.Permits(netip.MustParseAddrPort(address)); got != want {
				t.Errorf("Permits(%s) = %v", address, got)
			}
		}
	}
}

func TestPrivatePageNeedsItsRange(t *testing.T) {
	sim := start(t)
	address := sim.Page("/wiki", "text/html; charset=euc-kr", "<title>Wiki</title><p>\xc8\xde\xb0\xa1</p>")
	if _, err := web.NewReader(nil).Read(t.Context(), address); !errors.Is(err, web.ErrPrivate) || len(sim.Visits()) > 0 {
		t.Errorf("error = %v, visits %v", err, sim.Visits())
	}
	moved := sim.Handle("/old", http.RedirectHandler(address, http.StatusFound))
	page, err := web.NewReader([]netip.Prefix{sim.Range()}).Open(t.Context(), moved)
	if err != nil || page.Title != "Wiki" || page.Text() != "휴가" || !page.Internal {
		t.Errorf("got %+v, %v", page, err)
	}
}

func TestPagesThatAreNotRead(t *testing.T) {
	sim := start(t)
	withUser := strings.Replace(sim.URL, "//", "//ada:secret@", 1) + "/never"
	redirect := func(path, to string) string { return sim.Handle(path, http.RedirectHandler(to, http.StatusFound)) }
	bomb := sim.Handle("/bomb", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer z.Close()
		_, _ = z.Write(make([]byte, 17<<20)) // the reader leaves early
	}))
	for address, want := range map[string]string{
		"file:///notes.txt":                    "only http",
		"http://":                              "only http",
		withUser:                               "user name",
		redirect("/user", withUser):            "user name",
		redirect("/file", "file:///notes.txt"): "only http",
		redirect("/loop", "/loop"):             "redirects too often",
		sim.URL + "/missing":                   "404",
		sim.Page("/a.png", "image/png", "x"):   "only HTML",
		bomb:                                   "larger than 16 MB",
	} {
		_, err := web.NewReader([]netip.Prefix{sim.Range()}).Read(t.Context(), address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: error = %v, want %q", address, err, want)
		}
	}
	if visits := strings.Join(sim.Visits(), " "); strings.Contains(visits, "never") {
		t.Errorf("visits: %s", visits)
	}
}
