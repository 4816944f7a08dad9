package kerberos

import (
	"crypto/rand"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
)

// The realms are those of interop/harness/kdc.py, whose programs are on PATH.
const service = "hive/_HOST@LAKE.TEST"

func run(t *testing.T, command ...string) {
	t.Helper()
	output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// newUser adds a principal to the real KDC, and returns it with its keytab.
func newUser(t *testing.T, realm string, options ...string) (principal, keytab string) {
	t.Helper()
	if os.Getenv("LAKEHOUSE_TEST_KDC") == "" {
		t.Skip("LAKEHOUSE_TEST_KDC is not set")
	}
	principal, keytab = rand.Text()+"@"+realm, t.TempDir()+"/keytab"
	run(t, append(append([]string{"kadmin.local", "-r", realm, "add_principal", "-randkey"}, options...), principal)...)
	run(t, "kadmin.local", "-r", realm, "ktadd", "-k", keytab, principal)
	return principal, keytab
}

func TestServerTicketsAreKeptUntilTheyNearTheirEnd(t *testing.T) {
	_, keytab := newUser(t, "LAKE.TEST")
	login := newLogin("", keytab, "")
	first, err := login.Start(t.Context(), service, "LOCALHOST", nil)
	require.NoError(t, err)
	second, err := login.Start(t.Context(), service, "127.0.0.1", nil)
	require.NoError(t, err)
	assert.Equal(t, first.ticket.key, second.ticket.key)

	require.Error(t, second.Refused("the server", "its key has changed"))
	third, err := login.Start(t.Context(), service, "localhost", nil)
	require.NoError(t, err)
	assert.NotEqual(t, first.ticket.key, third.ticket.key)
}

func TestServerExpiryAndRotation(t *testing.T) {
	principal, keytab := newUser(t, "LAKE.TEST", "-maxlife", "4s")
	login := newLogin(principal, keytab, "")
	_, err := login.Start(t.Context(), service, "localhost", nil)
	require.NoError(t, err)

	// The KDC's key changes first, and the keytab follows only later.
	run(t, "kadmin.local", "change_password", "-randkey", principal)
	require.Eventually(t, func() bool {
		_, err = login.Start(t.Context(), service, "localhost", nil)
		return err != nil
	}, time.Minute, 50*time.Millisecond, "the ticket never ended")
	assert.ErrorContains(t, err, "replace the keytab")
	assert.Equal(t, fault.Unauthenticated, fault.KindOf(err))

	run(t, "kadmin.local", "ktadd", "-k", keytab, principal)
	_, err = login.Start(t.Context(), service, "localhost", nil)
	assert.NoError(t, err)
}

func TestServerOtherWaysToLogIn(t *testing.T) {
	visitor, keytab := newUser(t, "OFFICE.TEST")
	session, err := newLogin(visitor, keytab, "").Start(t.Context(), service, "localhost", nil)
	require.NoError(t, err, "from another realm")
	assert.Equal(t, visitor, session.Client())

	for _, keyType := range []string{"aes128-cts-hmac-sha1-96", "aes256-cts-hmac-sha384-192"} {
		principal, _ := newUser(t, "LAKE.TEST")
		keytab = t.TempDir() + "/keytab"
		run(t, "kadmin.local", "ktadd", "-e", keyType+":normal", "-k", keytab, principal)
		_, err = newLogin("", keytab, "").Start(t.Context(), service, "localhost", nil)
		require.NoError(t, err, keyType)
	}

	principal, keytab := newUser(t, "LAKE.TEST")
	t.Setenv("KRB5CCNAME", "FILE:"+t.TempDir()+"/cache")
	run(t, "kinit", "-k", "-t", keytab, principal)
	session, err = newLogin("", "", "").Start(t.Context(), service, "localhost", nil)
	require.NoError(t, err, "after kinit")
	assert.Equal(t, principal, session.Client())
	_, err = newLogin("someone-else", "", "").Start(t.Context(), service, "localhost", nil)
	assert.ErrorContains(t, err, "not that of someone-else")
}

func TestServerRefusals(t *testing.T) {
	for words, order := range map[string][]string{
		"does not know that principal": {"delete_principal"}, "is locked": {"modify_principal", "-allow_tix"},
	} {
		principal, keytab := newUser(t, "LAKE.TEST")
		run(t, append(append([]string{"kadmin.local"}, order...), principal)...)
		_, err := newLogin(principal, keytab, "").Start(t.Context(), service, "localhost", nil)
		assert.ErrorContains(t, err, words)
	}
	_, keytab := newUser(t, "LAKE.TEST")
	session, err := newLogin("", keytab, "").Start(t.Context(), service, "localhost", nil)
	require.NoError(t, err)
	own, err := session.Open()
	require.NoError(t, err)
	_, err = session.Answer(own)
	assert.ErrorContains(t, err, "did not prove")
}
