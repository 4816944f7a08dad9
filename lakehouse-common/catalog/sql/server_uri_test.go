package sql

import (
	"fmt"
	"testing"
)

func TestURIsOfServers(t *testing.T) {
	for uri, want := range map[string]string{
		"jdbc:postgresql://db/lake":                                       `postgresql [db:5432] "lake" "jdbc-user" "jdbc-password"`,
		"JDBC:PostgreSQL://a:1,b/my%20lake?user=u&password=p%26+q":        `postgresql [a:1 b:5432] "my lake" "u" "p& q"`,
		"jdbc:postgresql://[::1]:6432/lake?user=me@server&ssl":            `postgresql [[::1]:6432] "lake" "me@server" "jdbc-password"`,
		"jdbc:postgresql:lake":                                            `postgresql [localhost:5432] "lake" "jdbc-user" "jdbc-password"`,
		"jdbc:aws-wrapper:postgresql://db/lake":                           `postgresql [db:5432] "lake" "jdbc-user" "jdbc-password"`,
		"postgres://u:p%40ss@db:1/lake":                                   `postgresql [db:1] "lake" "u" "p@ss"`,
		"postgresql+psycopg2://u:p@s/s?w#o:rd@db/lake?options=-c%20a%3Db": `postgresql [db:5432] "lake" "u" "p@s/s?w#o:rd"`,
		"postgresql://u:p@ss+100%@db":                                     `postgresql [db:5432] "" "u" "p@ss+100%"`,
		"postgresql://u@db/lake?password=a@b":                             `postgresql [db:5432] "lake" "u" "a@b"`,
		"jdbc:mysql://db/lake?USER=u&password=a+b&useSSL=false":           `mysql [db:3306] "lake" "u" "a+b"`,
		"jdbc:mariadb:sequential://a,b:3307/lake":                         `mariadb [a:3306 b:3307] "lake" "jdbc-user" "jdbc-password"`,
		"mysql+pymysql://u:p@db/lake?charset=utf8mb4":                     `mysql [db:3306] "lake" "u" "p"`,
	} {
		address, isServer, err := parseServerURI(uri)
		if err != nil || !isServer {
			t.Errorf("%s: %t, %v", uri, isServer, err)
			continue
		}
		address = address.with(map[string]string{"jdbc.user": "jdbc-user", "jdbc.password": "jdbc-password"})
		if got := fmt.Sprintf("%s %v %q %q %q", address.kind, address.hosts, address.database, address.options["user"], address.options["password"]); got != want {
			t.Errorf("%s\n got %s\nwant %s", uri, got, want)
		}
	}
}

func TestNoDriversWayOfAskingForTLSIsWeakened(t *testing.T) {
	for uri, want := range map[string]string{
		"jdbc:mysql://db/x":                                           "preferred",
		"jdbc:mysql://db/x?useSSL=false":                              "disabled",
		"jdbc:mysql://db/x?useSSL=true&requireSSL=true":               "required",
		"jdbc:mysql://db/x?useSSL=true&verifyServerCertificate=true":  "verify_ca",
		"jdbc:mysql://db/x?useSSL=false&sslMode=VERIFY_IDENTITY":      "verify_identity",
		"jdbc:mariadb://db/x?useSsl=true":                             "verify_identity",
		"jdbc:mariadb://db/x?useSsl=true&trustServerCertificate=true": "required",
		"jdbc:mariadb://db/x?sslMode=verify-full":                     "verify_identity",
		"mysql+pymysql://db/x?ssl_ca=/ca.pem":                         "verify_ca",
	} {
		if address, _, _ := parseServerURI(uri); mysqlTLSMode(address) != want {
			t.Errorf("%s gives %s; want %s", uri, mysqlTLSMode(address), want)
		}
	}
}
