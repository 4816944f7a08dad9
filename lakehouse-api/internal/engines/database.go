package engines

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

var (
	serverURI   = regexp.MustCompile(`^(?i)(jdbc:)?(postgres(?:ql)?|mysql|mariadb)(\+\w+|(?::\w+)?)://(?:([^/?]*)@)?([^/?]*)/?([^?]*)\??(.*)$`)
	sqlitePath  = regexp.MustCompile(`^(?i)(?:jdbc:sqlite:|sqlite(?:\+\w+)?:///)?(?:file:(?://)?)?([^?]*)`)
	otherScheme = regexp.MustCompile(`^(?i)(jdbc:)?[a-z][a-z0-9+]+:`)

	// PostgreSQL's parameters, as its JDBC driver and as libpq name them.
	postgresParameters = options{
		{"sslmode", "sslmode"}, {"sslrootcert", "sslrootcert"}, {"sslcert", "sslcert"}, {"sslkey", "sslkey"}, {"sslpassword", "sslpassword"},
		{"options", "options"}, {"connectTimeout", "connect_timeout"}, {"ApplicationName", "application_name"},
	}
	javaDrivers = map[string]struct{ class, jar string }{
		"sqlite":     {"org.sqlite.JDBC", "sqlite-jdbc"},
		"postgresql": {"org.postgresql.Driver", "postgresql"},
		"mysql":      {"com.mysql.cj.jdbc.Driver", "mysql-connector-j"},
		"mariadb":    {"org.mariadb.jdbc.Driver", "mariadb-java-client"},
	}
)

// database is a JDBC catalog's address, from a JDBC URL or from SQLAlchemy's.
type database struct {
	// dialect is empty for an address that is not understood, which is passed on as it is.
	dialect, uri   string
	isJDBC         bool
	pythonDriver   string
	hosts, name    string
	user, password string
	// parameters are still percent-encoded.
	parameters options
}

func (s *source) database() database {
	d := database{uri: s.take("uri")}
	d.isJDBC = strings.HasPrefix(strings.ToLower(d.uri), "jdbc:")
	if match := serverURI.FindStringSubmatch(d.uri); match != nil {
		d.dialect = strings.ToLower(match[2])
		if d.dialect == "postgres" {
			d.dialect = "postgresql"
		}
		if !d.isJDBC {
			d.pythonDriver = match[3]
		}
		d.user, d.password, _ = strings.Cut(match[4], ":")
		d.hosts, d.name = match[5], match[6]
		for parameter := range strings.SplitSeq(match[7], "&") {
			switch key, value, _ := strings.Cut(parameter, "="); key {
			case "user":
				d.user = value
			case "password":
				d.password = value
			default:
				d.parameters.set(key, value)
			}
		}
	} else if path := sqlitePath.FindStringSubmatch(d.uri)[1]; !otherScheme.MatchString(path) {
		d.dialect, d.name = "sqlite", path
		s.note(sharedFilesNote, "")
	}
	user, err := url.PathUnescape(d.user)
	if err != nil {
		user = d.user
	}
	d.user, d.password = cmp.Or(user, s.take("jdbc.user")), cmp.Or(d.password, s.take("jdbc.password"))
	return d
}

// jdbcURL holds neither the user nor the password, which then need no encoding.
func (s *source) jdbcURL(d database) string {
	switch {
	case d.dialect == "", d.isJDBC && d.dialect == "sqlite":
		return d.uri
	case d.dialect == "sqlite":
		return "jdbc:sqlite:" + d.name
	case d.isJDBC:
		scheme, _, _ := strings.Cut(d.uri, "://")
		return scheme + "://" + d.hosts + "/" + d.name + query(d.parameters)
	}
	parameters := s.translate(d, func(names option) (string, string) { return names.value, names.key })
	return "jdbc:" + d.dialect + "://" + d.hosts + "/" + d.name + query(parameters)
}

func (s *source) sqlAlchemyURL(d database) string {
	switch d.dialect {
	case "":
		return d.uri
	case "sqlite":
		return "sqlite:///" + d.name
	}
	parameters, hosts, driver := d.parameters, d.hosts, "+pymysql"
	if d.isJDBC {
		parameters = s.translate(d, func(names option) (string, string) { return names.key, names.value })
	}
	if d.dialect == "postgresql" {
		driver = "+psycopg2"
	}
	if first, others, several := strings.Cut(hosts, ","); several && d.dialect == "postgresql" {
		for host := range strings.SplitSeq(hosts, ",") {
			parameters = append(parameters, option{"host", host})
		}
		hosts = ""
	} else if several {
		hosts, s.dropped = first, append(s.dropped, others)
	}
	login := strings.ReplaceAll(url.QueryEscape(d.user), "+", "%20")
	if d.password != "" {
		login += ":" + d.password
		s.note(percentEncodeNote, d.password)
	}
	if login != "" {
		login += "@"
	}
	return d.dialect + cmp.Or(d.pythonDriver, driver) + "://" + login + hosts + "/" + d.name + query(parameters)
}

// translate keeps the parameters that the other driver has too. It would refuse the rest.
func (s *source) translate(d database, direction func(option) (from, to string)) (translated options) {
	names := map[string]string{}
	for _, pair := range postgresParameters {
		from, to := direction(pair)
		names[from] = to
	}
	var implied options
	for _, parameter := range d.parameters {
		switch {
		case d.dialect != "postgresql":
			s.dropped = append(s.dropped, parameter.key)
		case names[parameter.key] != "":
			translated.set(names[parameter.key], parameter.value)
		case parameter.key == "ssl" && isTrue(parameter.value):
			implied.set("sslmode", "verify-full")
		case parameter.key == "currentSchema":
			implied.set("options", "-csearch_path%3D"+parameter.value)
		default:
			s.dropped = append(s.dropped, parameter.key)
		}
	}
	translated.add("", implied)
	return translated
}

func query(parameters options) string {
	if len(parameters) == 0 {
		return ""
	}
	return "?" + strings.Join(parameters.lines("%s=%s", func(text string) string { return text }), "&")
}
