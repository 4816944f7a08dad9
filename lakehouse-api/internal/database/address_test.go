package database_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/database"
)

func TestAnAddressPrintsWithoutItsPassword(t *testing.T) {
	for _, text := range []string{
		"postgres://lake:hunter2@127.0.0.1/console",
		" PostgreSQL://lake:hunter2%40%2F@127.0.0.1:5432/console?sslmode=disable&statement_timeout=10min&pool_max_conns=8\r\n",
		"postgres://127.0.0.1/console?user=lake&password=hunter2&statement_timeout=500",
	} {
		address, err := database.ParseAddress(text)
		require.NoError(t, err)
		assert.Equal(t, "postgres://lake@127.0.0.1:5432/console", fmt.Sprintf("%+v", address))
	}
}

func TestABadAddressIsExplainedAndNotRepeated(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "write postgres://",
		"jdbc:postgresql://h/db?pass=hunter2":  "write postgres://",
		"host=h password=hunter2":              "write postgres://",
		"postgres://u:hunter2@x@h/db":          "%40",
		"postgres://u:12/hunter2@h/db":         "%2F",
		"postgres://u:a#hunter2@h/db":          "%23",
		"postgres://u:a?hunter2@h/db":          "%3F",
		"postgres://u:100%hunter2@h/db":        "%25",
		"postgres://u:hunter2/db":              "write postgres://",
		"postgres://u:hunter2@h:port/db":       "write postgres://",
		"postgres://u:hunter2@h/db?sslmode=on": "sslmode",
		"postgres://h/db?password=hunter2&sslmode=verify-full&sslrootcert=/missing.pem": "missing.pem",
		"postgres://u:hunter2@h/db?statement_timeout=0":                                 "statement_timeout",
		"postgres://u:hunter2@h/db?pool_max_conns=2":                                    "at least 8",
	} {
		_, err := database.ParseAddress(text)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
