package sql

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

func postgresVendor() vendor {
	return vendor{
		name: "PostgreSQL", timeoutUnit: time.Second, connector: postgresConnector, refusal: postgresRefusal,
		identityQuery: "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1), current_user::text",
		dialect: dialect{
			numberedParameters: true,
			columnsQuery:       "SELECT lower(attname) FROM pg_catalog.pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped",
			noTableAdvice:      "set uri to the database that your engines use, with currentSchema if the table is in another schema, and grant the user USAGE on that schema",
		},
	}
}

// postgresConnector sets every key that PG* variables or ~/.pgpass could supply:
// those are the governance database's, and must not be sent to another server.
func postgresConnector(address serverAddress, connectTimeout time.Duration) (driver.Connector, error) {
	options := address.options
	var hosts, ports []string
	for _, hostAndPort := range address.hosts {
		host, port, _ := net.SplitHostPort(hostAndPort)
		hosts, ports = append(hosts, host), append(ports, port)
	}
	sslMode := "prefer"
	if address.isOn("ssl") && !strings.HasSuffix(options["sslfactory"], "NonValidatingFactory") {
		sslMode = "verify-full"
	} else if address.isOn("ssl") {
		sslMode = "require"
	}
	serverType := map[string]string{
		"primary": "read-write", "master": "read-write", "secondary": "read-only", "slave": "read-only", "prefersecondary": "prefer-standby",
	}[strings.ToLower(options["targetservertype"])]

	var text strings.Builder
	for key, value := range map[string]string{
		"host": cmp.Or(options["host"], strings.Join(hosts, ",")), "port": strings.Join(ports, ","),
		"dbname": cmp.Or(address.database, options["user"]), "user": options["user"], "password": options["password"], "passfile": os.DevNull,
		"sslmode": cmp.Or(options["sslmode"], sslMode), "sslrootcert": options["sslrootcert"],
		"sslcert": options["sslcert"], "sslkey": options["sslkey"], "sslpassword": options["sslpassword"], "sslnegotiation": "postgres",
		"target_session_attrs": cmp.Or(options["target_session_attrs"], serverType, "any"),
	} {
		fmt.Fprintf(&text, "%s='%s' ", key, strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value))
	}
	config, err := pgx.ParseConfig(text.String())
	if err != nil {
		// Its own text quotes the settings.
		_, reason, _ := strings.Cut(err.Error()[max(0, strings.LastIndex(err.Error(), "`")):], ": ")
		return nil, fmt.Errorf("the options in uri cannot be used: %s", settings.Quote(reason, options["password"], options["sslpassword"]))
	}
	config.ConnectTimeout = connectTimeout
	// No prepared statement outlives its query, so that a pooler such as PgBouncer can stand between.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams = map[string]string{"application_name": "lakehouse", "client_encoding": "UTF8"}
	for parameter, option := range map[string]string{"search_path": "currentschema", "options": "options"} {
		if options[option] != "" {
			config.RuntimeParams[parameter] = options[option]
		}
	}
	return stdlib.GetConnector(*config), nil
}

func postgresRefusal(err error) *fault.Error {
	said, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return nil
	}
	refused := &fault.Error{Cause: errors.New(said.Message)}
	switch code := said.Code; {
	case strings.HasPrefix(code, "28"):
		refused.Kind, refused.Advice = fault.Unauthenticated, signInAdvice
	case code == "42501":
		refused.Kind, refused.Advice = fault.Denied, grantAdvice
	case code == "3D000":
		refused.Advice = "check the database's name in uri"
	// Out of resources, shutting down, a failed connection behind a pooler, or a standby's replay.
	case strings.HasPrefix(code, "53"), strings.HasPrefix(code, "57"), strings.HasPrefix(code, "08"), code == "40001":
		refused.Kind, refused.Advice = fault.Busy, busyAdvice
	}
	return refused
}
