package database

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	exampleAddress = "postgres://USER:PASSWORD@HOST:5432/DATABASE"
	escapeAdvice   = "in the user and the password write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25, or give the password in PGPASSWORD"

	defaultConnectTimeout   = 10 * time.Second
	defaultStatementTimeout = 2 * time.Minute
	defaultConnections      = 20
	minConnections          = briefConnections + 4
)

// Address is where a PostgreSQL database is, and how to use it. It prints without its password.
type Address struct {
	config           *pgx.ConnConfig
	statementTimeout time.Duration
	connections      int
}

// ParseAddress reads a postgres:// URL. Its errors never repeat the text.
func ParseAddress(text string) (*Address, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	if scheme = strings.ToLower(scheme); scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("this is not a PostgreSQL address; write " + exampleAddress)
	}
	// Part of such a password would be taken for the host or the database, and printed.
	hostEnd := strings.IndexAny(rest, "/?#")
	if strings.Count(rest, "@") > 1 || hostEnd >= 0 && strings.Contains(rest[hostEnd:], "@") {
		return nil, errors.New("the address has an @ that does not end the password; " + escapeAdvice)
	}
	if _, err := url.PathUnescape(rest); err != nil {
		return nil, errors.New("the address has a % that starts no escape; " + escapeAdvice)
	}
	config, err := pgx.ParseConfig(scheme + "://" + rest)
	if err != nil {
		return nil, fmt.Errorf("the address cannot be used%s; write %s, and %s", parseFailure(err), exampleAddress, escapeAdvice)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = defaultConnectTimeout
	}
	address := &Address{config: config, statementTimeout: defaultStatementTimeout, connections: defaultConnections}
	return address, address.takeOwnParameters()
}

// parseFailure returns the cause only where it is about a parameter: others can quote the password.
func parseFailure(err error) string {
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		for _, parameter := range []string{"TLS", "connect_timeout", "target_session_attrs"} {
			if cause := failure.Unwrap(); cause != nil && strings.Contains(failure.Error()[strings.LastIndex(failure.Error(), "`")+1:], parameter) {
				return fmt.Sprintf(" (%s: %v)", parameter, cause)
			}
		}
	}
	return ""
}

// takeOwnParameters removes the parameters that are not for the server as they stand.
func (a *Address) takeOwnParameters() (err error) {
	parameters := a.config.RuntimeParams
	if text, given := parameters["statement_timeout"]; given {
		if _, err := strconv.Atoi(text); err == nil {
			text += "ms"
		}
		if a.statementTimeout, err = time.ParseDuration(strings.TrimSuffix(text, "in")); err != nil || a.statementTimeout < time.Millisecond {
			return errors.New("statement_timeout in the address must be a time above zero, such as 30s or 10min")
		}
	}
	if text, given := parameters["pool_max_conns"]; given {
		if a.connections, err = strconv.Atoi(text); err != nil || a.connections < minConnections {
			return fmt.Errorf("pool_max_conns in the address must be a number of at least %d", minConnections)
		}
	}
	delete(parameters, "statement_timeout")
	delete(parameters, "pool_max_conns")
	if parameters["application_name"] == "" {
		parameters["application_name"] = "lakehouse"
	}
	return nil
}

func (a Address) String() string {
	host := net.JoinHostPort(a.config.Host, strconv.Itoa(int(a.config.Port)))
	return "postgres://" + a.config.User + "@" + host + "/" + a.config.Database
}
