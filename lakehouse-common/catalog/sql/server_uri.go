package sql

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const serverExamples = "jdbc:postgresql://host:5432/database or jdbc:mysql://host:3306/database"

// The kinds of server.
const (
	postgresKind = "postgresql"
	mysqlKind    = "mysql"
	mariadbKind  = "mariadb"
)

var (
	// After the kind comes SQLAlchemy's driver, or the way in which a JDBC driver picks a host.
	serverScheme = regexp.MustCompile(`^(?i)(jdbc:(?:aws-wrapper:)?)?(postgres(?:ql)?|mysql|mariadb)(?:\+\w+|:(?:aurora|aws|failover|loadbalance|replication|sequential))?:(//)?`)
	hostAndPort  = regexp.MustCompile(`^(\[[0-9a-fA-F:.]+\]|[\w.-]*)(?::(\d{1,5}))?$`)
	// An "@" in the options, as in ?user=me@server, does not end a password.
	withoutUser = regexp.MustCompile(`^[^@/?]*/[^@?]*(\?([\w.-]+(=[^&]*)?(&|$))*)?$`)
)

// serverAddress is a database server, from a JDBC or an SQLAlchemy URL.
type serverAddress struct {
	kind     string
	hosts    []string
	database string
	// options have their names in lower case. They include user and password.
	options map[string]string
}

// parseServerURI quotes none of the URI in its errors, as any part may be a misplaced password.
func parseServerURI(uri string) (address serverAddress, isServer bool, err error) {
	scheme := serverScheme.FindStringSubmatch(uri)
	if scheme == nil {
		return address, false, nil
	}
	address = serverAddress{kind: strings.ToLower(scheme[2]), options: map[string]string{}}
	if address.kind == "postgres" {
		address.kind = postgresKind
	}
	rest := uri[len(scheme[0]):]
	if scheme[3] == "" { // jdbc:postgresql:database
		rest = "/" + strings.TrimPrefix(rest, "/")
	}
	rest, query, _ := strings.Cut(address.cutUser(rest), "?")
	hosts, database, _ := strings.Cut(rest, "/")
	address.database = unescape(database)
	address.readOptions(query, scheme[1] != "" && address.kind != postgresKind)
	if address.hosts, err = parseHosts(hosts, address.defaultPort()); err != nil {
		return address, true, err
	}
	if strings.ContainsAny(database, ";&=@") {
		return address, true, errors.New("uri has more than a name after the host; start its options with ?, and join them with &")
	}
	return address, true, nil
}

func (a serverAddress) defaultPort() string {
	if a.kind == postgresKind {
		return cmp.Or(a.options["port"], "5432")
	}
	return "3306"
}

// cutUser takes a password as people paste it, with any of @ / ? # left unescaped.
func (a serverAddress) cutUser(rest string) string {
	if withoutUser.MatchString(rest) {
		return rest
	}
	for at := range rest {
		if after := rest[at+1:]; rest[at] == '@' && (withoutUser.MatchString(after) || !strings.Contains(after, "@")) {
			user, password, _ := strings.Cut(rest[:at], ":")
			a.options["user"], a.options["password"] = unescape(user), unescape(password)
			return after
		}
	}
	return rest
}

// readOptions follows each driver: only MySQL's and MariaDB's leave a "+" as it is.
func (a serverAddress) readOptions(query string, literalPlus bool) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, hasValue := strings.Cut(pair, "=")
		if !hasValue {
			value = "true"
		}
		if !literalPlus {
			value = strings.ReplaceAll(value, "+", " ")
		}
		a.options[strings.ToLower(name)] = unescape(value)
	}
}

func parseHosts(list, defaultPort string) (hosts []string, err error) {
	for host := range strings.SplitSeq(list, ",") {
		parts := hostAndPort.FindStringSubmatch(host)
		if parts == nil {
			return nil, errors.New("uri does not name a host and a port; write it as " + serverExamples)
		}
		port := cmp.Or(parts[2], defaultPort)
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return nil, errors.New("the port in uri is not a number from 1 to 65535")
		}
		hosts = append(hosts, net.JoinHostPort(cmp.Or(strings.Trim(parts[1], "[]"), "localhost"), port))
	}
	return hosts, nil
}

func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// with adds the jdbc.* properties, which Java hands to its driver. As there, the URI's own options win.
func (a serverAddress) with(properties map[string]string) serverAddress {
	for key, value := range properties {
		if name, isOption := strings.CutPrefix(strings.ToLower(key), "jdbc."); isOption && a.options[name] == "" {
			a.options[name] = value
		}
	}
	return a
}

func (a serverAddress) isOn(option string) bool { return strings.EqualFold(a.options[option], "true") }
func (a serverAddress) isOff(option string) bool {
	return strings.EqualFold(a.options[option], "false")
}
