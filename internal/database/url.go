package database

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/switchboard/switchboard/internal/text/sheet"
)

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
		return errors.New("want postgres://, mysql://, clickhouse://, trino://, bigquery://, snowflake://, " +
			"or the path of a SQLite, .csv, .tsv or .xlsx file")
	}
	// The parser's own error would quote the URL.
	u, err := url.Parse(db.cfg.URL)
	if err != nil || splitsPassword(u) {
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

// splitsPassword reports whether a / ? or # in the password ended the host
// early, so that errors would repeat its parts as a port or a database.
func splitsPassword(u *url.URL) bool {
	for option := range strings.SplitSeq(u.RawQuery, "&") {
		if key, _, _ := strings.Cut(option, "="); strings.Contains(key, "@") {
			return true
		}
	}
	return u.Fragment != "" || strings.Contains(u.Path, "@")
}

func (db *DB) useFile(path string) error {
	var from source = &sqliteFile{path: path}
	switch {
	case strings.TrimSpace(path) == "":
		return errors.New("it is empty; give a file path or a server URL")
	case strings.Contains(path, "password=") || strings.Contains(path, "@tcp("):
		return errors.New("this looks like a driver's connection string; write it as postgres://… or mysql://user:password@host:port/database")
	case sheet.Supported(path):
		from = &spreadsheet{path: path, life: db.life, options: db.cfg.Sheet}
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
