package sql

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"lakehouse/common/fault"
)

func mysqlVendor() vendor {
	return vendor{
		name: "MySQL or MariaDB", timeoutUnit: time.Millisecond, connector: mysqlConnector, refusal: mysqlRefusal,
		identityQuery: "SELECT CONCAT(IF(VERSION() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '), SUBSTRING_INDEX(VERSION(), '-', 1)), CURRENT_USER()",
		dialect: dialect{
			columnsQuery:  "SELECT LOWER(column_name) FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ?",
			noTableAdvice: "set uri to the database that your engines use, and " + grantAdvice,
		},
	}
}

func mysqlConnector(address serverAddress, connectTimeout time.Duration) (driver.Connector, error) {
	if address.database == "" {
		return nil, errors.New("uri names no database; write it as jdbc:mysql://host:3306/database")
	}
	hosts := firstToAnswer{timeout: connectTimeout}
	for _, host := range address.hosts {
		config := mysql.NewConfig()
		config.Net, config.Addr, config.DBName = "tcp", host, address.database
		config.User, config.Passwd, config.Logger = address.options["user"], address.options["password"], &mysql.NopLogger{}
		if socket := address.options["unix_socket"]; socket != "" {
			config.Net, config.Addr = "unix", socket
		}
		if err := setMySQLTLS(config, address); err != nil {
			return nil, err
		}
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		hosts.connectors = append(hosts.connectors, connector)
	}
	return hosts, nil
}

// mysqlTLSMode gives Connector/J's name for what the options of any of the drivers ask.
func mysqlTLSMode(address serverAddress) string {
	mode := strings.ToLower(cmp.Or(address.options["sslmode"], address.options["ssl_mode"], address.options["ssl-mode"]))
	switch {
	case mode != "":
		return cmp.Or(map[string]string{"disable": "disabled", "trust": "required", "verify-ca": "verify_ca", "verify-full": "verify_identity"}[mode], mode)
	case address.isOff("usessl"), address.isOn("ssl_disabled"):
		return "disabled"
	case address.isOn("trustservercertificate"):
		return "required"
	case address.isOn("ssl_verify_identity"), address.isOn("usessl") && address.kind == mariadbKind:
		return "verify_identity"
	case address.isOn("verifyservercertificate"), address.isOn("ssl_verify_cert"), address.options["ssl_ca"] != "":
		return "verify_ca"
	case address.isOn("requiressl"):
		return "required"
	}
	return "preferred"
}

func setMySQLTLS(config *mysql.Config, address serverAddress) error {
	host, _, _ := net.SplitHostPort(config.Addr)
	secured := &tls.Config{ServerName: host}
	if path := cmp.Or(address.options["sslrootcert"], address.options["serversslcert"], address.options["ssl_ca"]); path != "" {
		content, err := os.ReadFile(path)
		if secured.RootCAs = x509.NewCertPool(); err != nil || !secured.RootCAs.AppendCertsFromPEM(content) {
			return fmt.Errorf("cannot read a PEM certificate from %s; check the path in uri, and that this user may read it", path)
		}
	}
	switch mode := mysqlTLSMode(address); mode {
	case "disabled":
		return nil
	case "preferred", "required":
		secured.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, mode == "preferred"
	case "verify_ca":
		secured.InsecureSkipVerify = true // Go has no switch for the chain without the name.
		secured.VerifyConnection = func(state tls.ConnectionState) error {
			chain := x509.VerifyOptions{Roots: secured.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				chain.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(chain)
			return err
		}
	case "verify_identity":
	default:
		return errors.New("sslMode in uri is none of DISABLED, PREFERRED, REQUIRED, VERIFY_CA and VERIFY_IDENTITY")
	}
	config.TLS = secured
	return nil
}

// firstToAnswer tries the hosts in order, and gives each the timeout for its whole handshake.
type firstToAnswer struct {
	connectors []driver.Connector
	timeout    time.Duration
}

func (f firstToAnswer) Driver() driver.Driver { return f.connectors[0].Driver() }

func (f firstToAnswer) Connect(ctx context.Context) (driver.Conn, error) {
	var failures error
	for _, connector := range f.connectors {
		attempt, cancel := context.WithTimeout(ctx, f.timeout)
		connection, err := connector.Connect(attempt)
		cancel()
		if err == nil {
			return connection, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}

func mysqlRefusal(err error) *fault.Error {
	if errors.Is(err, mysql.ErrUnknownPlugin) || errors.Is(err, mysql.ErrCleartextPassword) || errors.Is(err, mysql.ErrOldPassword) {
		return &fault.Error{
			Kind: fault.Unauthenticated, Cause: errors.New("the user signs in by a method that is not supported"),
			Advice: "use one with caching_sha2_password, mysql_native_password or ed25519",
		}
	}
	said, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return nil
	}
	refused := &fault.Error{Cause: errors.New(said.Message)}
	switch said.Number {
	case 1045, 1130, 1698, 1820, 1862, 3118, 4151: // A wrong or expired password, a wrong host, a locked account.
		refused.Kind, refused.Advice = fault.Unauthenticated, signInAdvice
	case 3159:
		refused.Kind, refused.Advice = fault.Unauthenticated, "add sslMode=REQUIRED to uri"
	case 1044, 1142, 1143: // The server says the same of a database that does not exist.
		refused.Kind, refused.Advice = fault.Denied, "check the database's name in uri, and "+grantAdvice
	case 1049:
		refused.Advice = "check the database's name in uri"
	case 1040, 1053, 1203, 1205, 1226, 1317, 1927: // Too many connections, a shutdown, a lock, a killed query.
		refused.Kind, refused.Advice = fault.Busy, busyAdvice
	}
	return refused
}
