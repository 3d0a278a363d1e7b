package database

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/switchboard/switchboard/internal/text/clip"
)

// bigqueryScope is the narrowest that may cancel a job. The account's roles are what keeps it to reading.
const bigqueryScope = "https://www.googleapis.com/auth/bigquery"

// errJobExists is the reply to a job that is sent again, after the reply to the first was lost.
var errJobExists = errors.New("the job exists")

// A bigqueryAPI calls BigQuery's REST API.
type bigqueryAPI struct {
	base        string
	credentials string // as in Config; empty for an emulator
	transport   *http.Transport

	mu     sync.Mutex
	client *http.Client // made on first use
}

func newBigQueryAPI(u *url.URL, credentials string) (*bigqueryAPI, error) {
	api := &bigqueryAPI{base: "https://bigquery.googleapis.com", credentials: credentials, transport: newTransport()}
	endpoint, err := endpointOf(u)
	switch {
	case err != nil:
		return nil, err
	case endpoint != nil:
		api.base = strings.TrimSuffix(endpoint.String(), "/")
	case credentials == "":
		return nil, errors.New(`BigQuery needs credentials: the path of a key file, or "default" to let Google's library look for some`)
	}
	return api, nil
}

func (a *bigqueryAPI) authorized() (*http.Client, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.client != nil {
		return a.client, nil
	}
	if a.credentials == "" {
		a.client = &http.Client{Transport: a.transport}
		return a.client, nil
	}
	// The library keeps this context, to renew the token with.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: a.transport, Timeout: 2 * connectTimeout})
	found, err := googleCredentials(ctx, a.credentials)
	if err != nil {
		return nil, fmt.Errorf("credentials: %w", err)
	}
	a.client = &http.Client{Transport: &oauth2.Transport{Source: found.TokenSource, Base: a.transport}}
	return a.client, nil
}

// googleCredentials takes only the kinds of file that hold their own secret. The
// others, and the search for a default, may ask a cloud's metadata address.
func googleCredentials(ctx context.Context, source string) (*google.Credentials, error) {
	if source == "default" {
		return google.FindDefaultCredentials(ctx, bigqueryScope)
	}
	key, err := os.ReadFile(source)
	if err != nil {
		return nil, err
	}
	key = bytes.TrimPrefix(key, []byte("\ufeff"))
	kind := google.CredentialsType(gjson.GetBytes(key, "type").Str)
	if kind != google.ServiceAccount && kind != google.AuthorizedUser {
		return nil, fmt.Errorf(`%s is not the JSON key of a service account or a user; for any other kind, set credentials = "default"`, source)
	}
	return google.CredentialsFromJSONWithType(ctx, key, kind, bigqueryScope)
}

func resource(parts ...string) string { return "/" + strings.Join(mapped(parts, url.PathEscape), "/") }

// call makes a request, and makes it again after a failure that should pass.
func (a *bigqueryAPI) call(ctx context.Context, method, path string, options url.Values, body object) (gjson.Result, error) {
	client, err := a.authorized()
	if err != nil {
		return gjson.Result{}, unavailable(err)
	}
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // it holds only texts and truths
	}
	return backoff.Retry(ctx, func() (gjson.Result, error) {
		request, err := http.NewRequestWithContext(ctx, method, a.base+"/bigquery/v2"+path+"?"+options.Encode(), bytes.NewReader(payload))
		if err != nil {
			return gjson.Result{}, backoff.Permanent(unavailable(err))
		}
		request.Header.Set("Content-Type", "application/json")
		reply, status, err := send(client, request)
		if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		if _, denied := errors.AsType[*oauth2.RetrieveError](err); denied {
			return reply, backoff.Permanent(unavailable(err))
		}
		if err != nil {
			return reply, unavailable(err)
		}
		return reply, bigqueryError(status, reply)
	}, backoff.WithMaxTries(3))
}

func send(client *http.Client, request *http.Request) (reply gjson.Result, status int, err error) {
	response, err := client.Do(request)
	if err != nil {
		return reply, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode == http.StatusOK && !gjson.ValidBytes(body) {
		err = errors.New("the reply is not JSON")
	}
	return gjson.ParseBytes(body), response.StatusCode, err
}

// bigqueryError returns a reply's error, which is permanent unless the request is worth making again.
func bigqueryError(status int, reply gjson.Result) error {
	failure := reply.Get("status.errorResult") // a job's comes with the status 200
	if status != http.StatusOK {
		failure = reply.Get("error.errors.0")
	} else if !failure.Exists() {
		return nil
	}
	reason := failure.Get("reason").Str
	err := errors.New(clip.Line(cmp.Or(failure.Get("message").Str, reply.Get("error.message").Str, http.StatusText(status)), maxMessage))
	switch {
	case reason == "bytesBilledLimitExceeded":
		err = errScanStopped
	case status == http.StatusConflict:
		err = errJobExists
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, reason == "rateLimitExceeded":
		return unavailable(err)
	case status == http.StatusUnauthorized, reason == "quotaExceeded", reason == "billingNotEnabled",
		strings.Contains(err.Error(), "bigquery.jobs.create"):
		err = unavailable(err)
	}
	return backoff.Permanent(err)
}

// each calls fn for the items of a listing, on every page of it.
func (a *bigqueryAPI) each(ctx context.Context, path, items string, fn func(gjson.Result)) error {
	options := url.Values{"maxResults": {"1000"}}
	for {
		page, err := a.call(ctx, http.MethodGet, path, options, nil)
		if err != nil {
			return unavailable(err)
		}
		for _, item := range page.Get(items).Array() {
			fn(item)
		}
		if options.Set("pageToken", page.Get("nextPageToken").Str); options.Get("pageToken") == "" {
			return nil
		}
	}
}
