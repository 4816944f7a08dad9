package kerberos

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func newLogin(principal, keytab, conf string) *Login {
	return NewLogin(settings.NewReader(map[string]string{"kerberos.principal": principal, "kerberos.keytab": keytab, "kerberos.krb5-conf": conf}))
}

const shipped = `includedir conf.d/
includedir /no/such/folder/
[logging]
  default = FILE:/var/log/krb5libs.log
[libdefaults]
  dns_canonicalize_hostname = fallback
  dns_lookup_kdc = off
  default_realm = EXAMPLE.COM # ours
; default_realm = OLD.COM
[realms]
  EXAMPLE.COM = {
    kdc = one
    auth_to_local_names = {
      kdc = not-one
    }
    kdc = [::1]:750
  }*
[domain_realm]
  .Example.com = EXAMPLE.COM
`

func TestProfilesAsPeopleSaveThem(t *testing.T) {
	folder := t.TempDir()
	write(t, folder+"/conf.d/realm", "[realms]\nEXAMPLE.COM =\n{\nkdc = tcp/zero:89\n}")
	write(t, folder+"/conf.d/realm.rpmsave", "[libdefaults]\ndefault_realm = STALE")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(shipped)
	require.NoError(t, err)
	for _, content := range []string{shipped, "\uFEFF" + shipped, strings.ReplaceAll(shipped, "\n", "\r\n"), utf16} {
		parsed := profile{}
		require.NoError(t, parsed.read(write(t, folder+"/krb5.conf", content), 0))
		conf := parsed.config()
		assert.Equal(t, []config.Realm{{Realm: "EXAMPLE.COM", KDC: []string{"zero:89", "one:88", "[::1]:750"}}}, conf.Realms)
		assert.Equal(t, []string{"EXAMPLE.COM", "EXAMPLE.COM"}, []string{conf.LibDefaults.DefaultRealm, conf.ResolveRealm("nn.example.com")})
		assert.False(t, conf.LibDefaults.DNSLookupKDC)
	}
	err = profile{}.read(write(t, folder+"/krb5.conf", "[libdefaults]\na secret"), 0)
	require.ErrorContains(t, err, "line 2 of")
	assert.NotContains(t, err.Error(), "secret")
	assert.ErrorContains(t, profile{}.read(write(t, folder+"/krb5.conf", "include krb5.conf"), 0), "includes itself")
}

func keytabOf(t *testing.T, principals ...string) *keytab.Keytab {
	keys := keytab.New()
	for _, principal := range principals {
		name, realm := splitPrincipal(principal)
		require.NoError(t, keys.AddEntry(name, realm, "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96))
	}
	return keys
}

func TestPrincipalIsFoundInTheKeytab(t *testing.T) {
	keys := keytabOf(t, "app/host.example.com@A", "ann@A", "ann@B", "bob@B")
	for written, want := range map[string]string{"app/_HOST@A": "app/host.example.com@A", "ann": "ann@A", "ann@B": "ann@B", "bob": "bob@B"} {
		found, err := newLogin(written, "", "").pickPrincipal(keys, "A")
		require.NoError(t, err)
		assert.Equal(t, want, found)
	}
	for _, written := range []string{"", "bob@A", "ann@a"} {
		_, err := newLogin(written, "", "").pickPrincipal(keys, "A")
		assert.ErrorContains(t, err, "one of: ann@A, ann@B, app/host.example.com@A, bob@B")
	}
}

func TestFailuresBeforeTheKDC(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	folder := t.TempDir()
	conf := write(t, folder+"/krb5.conf", fmt.Sprintf("[libdefaults]\ndns_lookup_kdc = false\n[realms]\nA = {\nkdc = %s\n}", listener.Addr()))
	t.Setenv("KRB5CCNAME", folder+"/no-cache")
	t.Setenv("KRB5_CLIENT_KTNAME", "")
	content, err := keytabOf(t, "ann@A", "ann@B").Marshal()
	require.NoError(t, err)
	whole := write(t, folder+"/whole", string(content))
	for _, c := range []struct {
		login *Login
		kind  fault.Kind
		words string
	}{
		{newLogin("ann@A", whole, conf), fault.Unreachable, listener.Addr().String()},
		{newLogin("ann@B", whole, conf), fault.Unauthenticated, "no KDC is known"},
		{newLogin("ann@A", folder+"/none", conf), fault.Unauthenticated, "cannot read the keytab"},
		{newLogin("ann@A", write(t, folder+"/cut", string(content[:30])), conf), fault.Unauthenticated, "is not a keytab, or is damaged; copy"},
		{newLogin("ann@A", "", conf), fault.Unauthenticated, "neither a keytab nor a ticket cache"},
		{newLogin("ann@A", whole, folder), fault.Misconfigured, "not a regular file"},
	} {
		_, err := c.login.Start(t.Context(), "hive/_HOST", "localhost", nil)
		assert.ErrorContains(t, err, c.words)
		assert.Equal(t, c.kind, fault.KindOf(err), c.words)
	}
}
