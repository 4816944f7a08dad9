package sql

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"lakehouse/common/storage"
)

const sqliteExamples = "sqlite:////srv/catalog.db or jdbc:sqlite:/srv/catalog.db"

var (
	// SQLAlchemy's form: three slashes, then a path that is absolute if it adds a fourth.
	sqlAlchemyPrefix = regexp.MustCompile(`^(?i)sqlite(\+\w+)?:///`)
	jdbcPrefix       = regexp.MustCompile(`^(?i)jdbc:sqlite:`)
	anyScheme        = regexp.MustCompile(`^(?i)(jdbc:)?[a-z][a-z0-9+]+:`)
)

// parseSQLiteURI finds the database file. Its errors quote no more of the URI than
// the scheme or the file's path, as the rest can hold a password.
func parseSQLiteURI(uri string) (sqliteFile, error) {
	path, _, _ := strings.Cut(uri, "?")
	switch scheme := anyScheme.FindString(path); {
	case path == "":
		return "", errors.New("an sql catalog needs the property uri, such as " + serverExamples + ", or " + sqliteExamples)
	case sqlAlchemyPrefix.MatchString(path):
		path = sqlAlchemyPrefix.ReplaceAllString(path, "")
	case jdbcPrefix.MatchString(path):
		path = jdbcPrefix.ReplaceAllString(path, "")
	case scheme != "" && scheme != "file:":
		return "", fmt.Errorf("uri starts with %q, but only SQLite, PostgreSQL, MySQL and MariaDB can be read; write it as %s", scheme, serverExamples)
	}
	if rest, isFileURI := strings.CutPrefix(storage.Identity(path), "file:"); isFileURI {
		path = rest
	} else {
		path = storage.Identity(path)
	}
	if path == "" || path == ":memory:" {
		return "", errors.New("uri names an in-memory database, which no other program can read; give a file, such as " + sqliteExamples)
	}
	// Drivers differ over whether the path is percent-encoded.
	if decoded := unescape(path); !exists(path) && exists(decoded) {
		path = decoded
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	_, err = sqliteFile(absolute).resolve()
	return sqliteFile(absolute), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
