package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"github.com/switchboard/switchboard/internal/expert/perceive"
	"github.com/switchboard/switchboard/internal/text/extract"
)

const (
	fetchTimeout = 20 * time.Second
	readTimeout  = 45 * time.Second // with extraction, which may have to start the PDF reader
	maxRedirects = 5
	maxPage      = 16 << 20 // once decompressed
)

// ErrPrivate marks an address that the [Reader] may not connect to.
var ErrPrivate = errors.New("it is a private address or an unusual port, which the bot may not open")

var errSlowPage = errors.New("the page took too long")

// A Reader fetches pages for someone who is not trusted with the network. It
// uses no proxy and keeps no cookies. It is safe for concurrent use.
type Reader struct {
	// Files, unless nil, reads scanned pages, pictures and recordings. It is set before the first use.
	Files *perceive.Reader

	allow  []netip.Prefix
	public *ssrf.Guardian
}

// A Page is a document and where it came from.
type Page struct {
	extract.Document
	// Internal reports that reading it took one of the allowed ranges, so its
	// text may be the team's own.
	Internal bool
}

// NewReader returns a Reader of public addresses on ports 80 and 443, and of
// the allowed ranges on any port.
func NewReader(allow []netip.Prefix) *Reader {
	azureHost := netip.MustParsePrefix("168.63.129.16/32") // it looks public, and is not
	return &Reader{allow: slices.Clone(allow), public: ssrf.New(ssrf.WithDeniedV4Prefixes(azureHost))}
}

// Permits reports whether the Reader would connect to an address.
func (r *Reader) Permits(to netip.AddrPort) bool {
	return r.public.SafeAddrPort(to) == nil ||
		slices.ContainsFunc(r.allow, func(p netip.Prefix) bool { return p.Contains(to.Addr().Unmap()) })
}

// Read returns the text of a page or a linked document. Its error does not
// repeat the address, and is fit to show to a person.
func (r *Reader) Read(ctx context.Context, address string) (extract.Document, error) {
	page, err := r.Open(ctx, address)
	return page.Document, err
}

// Open is [Reader.Read] for a caller that must know an internal page from a public one.
func (r *Reader) Open(ctx context.Context, address string) (Page, error) {
	timed, cancel := context.WithTimeoutCause(ctx, readTimeout, errSlowPage)
	defer cancel()
	var internal atomic.Bool
	contentType, body, err := r.fetch(timed, r.client(&internal), address)
	if err != nil {
		return Page{}, err
	}
	if name := r.Files.NameFor(contentType); name != "" {
		doc, err := r.Files.Read(ctx, name, body)
		return Page{doc, internal.Load()}, err
	}
	doc, err := extract.ReadPage(timed, contentType, body)
	doc, err = r.Files.Complete(ctx, body, doc, err)
	return Page{doc, internal.Load()}, err
}

// client checks each address as it is dialled, after any look-up or redirect.
// No connection is reused, so that each page passes through the check.
func (r *Reader) client(internal *atomic.Bool) *http.Client {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil || !r.Permits(to) {
			return ErrPrivate
		}
		if r.public.SafeAddrPort(to) != nil {
			internal.Store(true)
		}
		return nil
	}}
	return &http.Client{
		Transport: &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, ForceAttemptHTTP2: true,
			MaxResponseHeaderBytes: 256 << 10},
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return errors.New("it redirects too often")
			}
			req.Header.Del("Referer")
			return checkAddress(req)
		},
	}
}

var errNotWeb = errors.New("only http and https addresses can be opened")

func checkAddress(req *http.Request) error {
	switch {
	case req.URL.Scheme != "http" && req.URL.Scheme != "https", req.URL.Hostname() == "":
		return errNotWeb
	case req.URL.User != nil:
		return errors.New("an address with a user name or password is not opened")
	}
	return nil
}

func (r *Reader) fetch(ctx context.Context, client *http.Client, address string) (contentType string, body []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, errSlowPage)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", nil, errNotWeb
	}
	if err := checkAddress(req); err != nil {
		return "", nil, err
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "text/html, application/xhtml+xml, application/pdf;q=0.9, text/*;q=0.8, */*;q=0.1")
	resp, err := client.Do(req)
	if err != nil {
		return "", nil, cmp.Or(context.Cause(ctx), describe(err))
	}
	defer resp.Body.Close()

	contentType = resp.Header.Get("Content-Type")
	known := extract.SupportedPage(contentType) || r.Files.NameFor(contentType) != ""
	unnamed := !known && (contentType == "" || strings.Contains(contentType, "octet-stream") || strings.Contains(contentType, "download") ||
		resp.Header.Get("Content-Disposition") != "")
	switch {
	case resp.StatusCode/100 != 2:
		return "", nil, fmt.Errorf("the site answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	case !known && !unnamed:
		return "", nil, extract.ErrOtherPage
	}
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxPage+1))
	switch {
	case err != nil:
		return "", nil, cmp.Or(context.Cause(ctx), errors.New("the page broke off"))
	case len(body) > maxPage:
		return "", nil, fmt.Errorf("the page is larger than %d MB", maxPage>>20)
	case unnamed:
		contentType, _, _ = strings.Cut(http.DetectContentType(body), ";") // it calls any text UTF-8
	}
	return contentType, body, nil
}

// describe leaves out the resolved addresses, which would map a private network.
func describe(err error) error {
	if errors.Is(err, ErrPrivate) {
		return ErrPrivate
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the site's name was not found")
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return errors.New("the site could not be reached")
	}
	return withoutURL(err)
}
