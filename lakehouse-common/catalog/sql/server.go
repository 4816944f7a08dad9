package sql

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

const (
	defaultConnectTimeout = 10 * time.Second
	defaultQueryTimeout   = time.Minute
	// One query lists a whole catalog, so few connections are ever needed.
	maxConnections = 4
	// Each retry can meet another pooled connection that the server has closed.
	idleConnections = 2
	attempts        = idleConnections + 2
	firstRetryWait  = 50 * time.Millisecond

	signInAdvice = "check jdbc.user and jdbc.password, and that the server admits this user from this host"
	grantAdvice  = "grant the user SELECT on iceberg_tables and iceberg_namespace_properties"
	busyAdvice   = "it is busy or restarting, so try again later"
)

// vendor is what differs between the kinds of server.
type vendor struct {
	dialect
	name string
	// timeoutUnit is that of the JDBC driver's connectTimeout and socketTimeout.
	timeoutUnit time.Duration
	// identityQuery gives the server's product and version, and the user.
	identityQuery string
	connector     func(address serverAddress, connectTimeout time.Duration) (driver.Connector, error)
	// refusal classifies an error that the server sent, and returns nil for any other.
	refusal func(err error) *fault.Error
}

// server is a database that is reached over the network.
type server struct {
	vendor
	address serverAddress
	pool    *sql.DB
	timeout time.Duration
}

func openServer(address serverAddress, properties map[string]string) (*server, error) {
	s := &server{vendor: mysqlVendor(), address: address}
	if address.kind == postgresKind {
		s.vendor = postgresVendor()
	}
	if address.options["user"] == "" {
		return nil, errors.New("uri names no user; set jdbc.user and jdbc.password")
	}
	read := settings.NewReader(properties)
	connections := read.Count(maxConnections, "max-concurrent-requests")
	connectTimeout := s.timeoutOption(read, "connectTimeout", defaultConnectTimeout)
	s.timeout = s.timeoutOption(read, "socketTimeout", defaultQueryTimeout)
	connector, err := s.connector(address, connectTimeout)
	if err := errors.Join(read.Err(), err); err != nil {
		return nil, err
	}
	s.pool = sql.OpenDB(connector)
	s.pool.SetMaxOpenConns(min(max(connections, 1), maxConnections))
	s.pool.SetMaxIdleConns(idleConnections)
	s.pool.SetConnMaxIdleTime(time.Minute)
	return s, nil
}

// timeoutOption takes 0, which to a JDBC driver is no limit, as the default.
func (s *server) timeoutOption(read *settings.Reader, name string, fallback time.Duration) time.Duration {
	text := strings.TrimSpace(s.address.options[strings.ToLower(name)])
	if text == "" || text == "0" {
		return fallback
	}
	count, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		read.Problemf("the option %s is %q; use a whole number, in units of %s", name, text, s.timeoutUnit)
	}
	return time.Duration(count) * s.timeoutUnit
}

func (s *server) close() error { return s.pool.Close() }

func (s *server) hosts() string { return strings.Join(s.address.hosts, ",") }

func (s *server) probe(ctx context.Context) (contact catalog.Contact, err error) {
	err = s.read(ctx, func(session session) error {
		_, err := queryAll(session, func(rows *sql.Rows) (bool, error) {
			var product, user string
			err := rows.Scan(&product, &user)
			contact = catalog.Contact{Server: product + " at " + s.hosts(), Identity: "the database user " + user}
			return true, err
		}, s.identityQuery)
		return err
	})
	if kind := fault.KindOf(err); err != nil && ctx.Err() == nil && kind != fault.Unreachable {
		contact.Server = s.name + " at " + s.hosts()
	}
	return contact, err
}

func (s *server) read(ctx context.Context, query func(session) error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstRetryWait, 3
	_, err := backoff.Retry(ctx, func() (bool, error) {
		attempt, cancel := context.WithTimeout(ctx, s.timeout)
		defer cancel()
		err := query(s.session(attempt, s.pool))
		if err == nil {
			return true, nil
		}
		failure, transient := s.classify(err, attempt.Err() != nil)
		if !transient {
			return false, backoff.Permanent(failure)
		}
		return false, failure
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(attempts))
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// classify wraps no driver's error, as those can quote the settings.
func (s *server) classify(err error, timedOut bool) (failure error, transient bool) {
	where := fmt.Sprintf("the %s database %s at %s", s.name, s.address.database, s.hosts())
	quote := func(err error) string { return settings.Quote(err.Error(), s.address.options["password"]) }
	if _, ours := errors.AsType[*fault.Error](err); ours {
		return fmt.Errorf("%s: %w", where, err), false
	}
	if refused := s.refusal(err); refused != nil {
		return fault.New(refused.Kind, refused.Advice, "%s answered: %s", where, quote(refused.Cause)), refused.Kind == fault.Busy
	}
	if isUntrusted(err) {
		return fault.New(fault.Unreachable, "name its certificate authority in the option sslrootcert", "%s is not trusted (%s)", where, quote(err)), false
	}
	// A timeout is not retried: a server that hangs would hold the sweep several times over.
	if network, ok := errors.AsType[net.Error](err); timedOut || ok && network.Timeout() {
		return fault.New(fault.Unreachable, "check uri, or raise the options connectTimeout and socketTimeout", "%s did not answer in time", where), false
	}
	return fault.New(fault.Unreachable, "check the host, port and TLS options in uri, and that the server is running", "cannot reach %s (%s)", where, quote(err)), true
}

func isUntrusted(err error) bool {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknown := errors.AsType[x509.UnknownAuthorityError](err)
	return unverified || unknown
}
