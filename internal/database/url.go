package database

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// A server is an engine reached by URL.
type server struct {
	dialect *dialect
	open    func(*url.URL, Config) (engine, error)
}

var servers = map[string]server{}

func (db *DB) chooseEngine() error {
	scheme, rest, isURL := strings.Cut(db.cfg.URL, "://")
	scheme = strings.ToLower(scheme)
	if !isURL {
		return db.useFile(strings.TrimPrefix(db.cfg.URL, "file:"))
	}
	if scheme == "sqlite" || scheme == "file" {
		return db.useFile(rest)
	}
	server, ok := servers[scheme]
	if !ok {
		return errors.New("want postgres://, mysql://, clickhouse://, or the path of a SQLite, .csv, .tsv or .xlsx file")
	}
	// The parser's own error quotes the URL. An @ after the host means that
	// part of a password was taken for the host, which errors would repeat.
	u, err := url.Parse(db.cfg.URL)
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") || u.User == nil && strings.Contains(u.Host, ":") && strings.Contains(rest, "@") && !u.Query().Has("user") {
		return fmt.Errorf("want %s://user:password@host:port/database, with any / ? # %% or space in the password percent-encoded", scheme)
	}
	password, _ := u.User.Password()
	for _, secret := range []string{password, u.Query().Get("password"), u.Query().Get("sslpassword")} {
		if secret != "" {
			db.secrets = append(db.secrets, secret, url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	db.dialect = server.dialect
	db.engine, err = server.open(u, db.cfg)
	return err
}

func (db *DB) useFile(path string) error {
	var from source = &sqliteFile{path: path}
	switch {
	case strings.TrimSpace(path) == "":
		return errors.New("it is empty; give a file path or a server URL")
	case strings.Contains(path, "password=") || strings.Contains(path, "@tcp("):
		return errors.New("this looks like a driver's connection string; write it as postgres://… or mysql://user:password@host:port/database")
	}
	db.useSQLite(from)
	return nil
}

// redact removes passwords from an error that is not about a statement. A
// statement's error cannot hold one, and masking a password that is also an
// ordinary word there would garble the message and give the word away.
func (db *DB) redact(err error) error {
	if db.engine != nil && !errors.Is(err, ErrUnavailable) || errors.Is(err, ErrPrivileged) {
		return err
	}
	text := err.Error()
	for _, secret := range db.secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return redacted{text, errors.Is(err, ErrUnavailable)}
}

// redacted does not wrap its cause, whose message is the one with the secret.
type redacted struct {
	text        string
	unavailable bool
}

func (e redacted) Error() string        { return e.text }
func (e redacted) Is(target error) bool { return e.unavailable && target == ErrUnavailable }

// privileged refuses an account, given what it can do and the SQL that makes
// a fitting one.
func privileged(power string, fix ...string) error {
	return fmt.Errorf("%w: %w (%s). Create a read-only account and put it in the url, or set allow_privileged = true:\n  %s",
		ErrUnavailable, ErrPrivileged, power, strings.Join(fix, "\n  "))
}
