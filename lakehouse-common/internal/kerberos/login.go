// Package kerberos logs in with a keytab, and speaks SASL's GSSAPI mechanism to Hadoop's and Hive's servers.
package kerberos

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
	"golang.org/x/sync/singleflight"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

const hostWildcard = "_HOST"

// sessionKeyTypes are those for which RFC 4121 defines the tokens, best first.
func sessionKeyTypes() []int32 {
	return []int32{
		etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
		etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
	}
}

// Login gets tickets for one principal. It renews nothing: when a ticket nears its end it reads the
// files again and logs in anew, which also takes up a rotated keytab.
type Login struct {
	principal, keytab string
	profiles          []string

	fetches singleflight.Group
	tickets sync.Map // by the service's principal
}

type ticket struct {
	ticket messages.Ticket
	key    types.EncryptionKey
	client *credentials.Credentials
	// goodUntil is somewhat before the end, for the sake of slow requests and of other clocks.
	goodUntil time.Time
}

// NewLogin reads the kerberos.* properties, and no file yet.
func NewLogin(read *settings.Reader) *Login {
	login := &Login{
		principal: read.String("kerberos.principal"),
		keytab:    strings.TrimPrefix(cmp.Or(read.String("kerberos.keytab"), os.Getenv("KRB5_CLIENT_KTNAME")), "FILE:"),
		profiles:  filepath.SplitList(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")),
	}
	if path := read.String("kerberos.krb5-conf"); path != "" {
		login.profiles = []string{path}
	}
	return login
}

// IsConfigured reports whether the properties ask for Kerberos.
func IsConfigured(read *settings.Reader) bool {
	return read.String("kerberos.principal", "kerberos.keytab") != ""
}

// Start begins to authenticate to a service on a host, which stands in for _HOST in its principal.
// The server must offer one of the protections.
func (l *Login) Start(ctx context.Context, principal, host string, accepted []Protection) (*Session, error) {
	host = strings.ToLower(host)
	hasWildcard, isAddress := strings.Contains(principal, hostWildcard), net.ParseIP(host) != nil
	if hasWildcard && isAddress {
		host = canonicalName(ctx, host)
	}
	service := strings.Replace(principal, hostWildcard, host, 1)
	found, err := l.ticketFor(ctx, service)
	// The host may be a short name or an alias.
	if errors.Is(err, errUnknownService) && hasWildcard && !isAddress {
		if canonical := canonicalName(ctx, host); canonical != host {
			service = strings.Replace(principal, hostWildcard, canonical, 1)
			found, err = l.ticketFor(ctx, service)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Session{ticket: found, accepted: accepted, service: service, forget: func() { l.tickets.Delete(service) }}, nil
}

func canonicalName(ctx context.Context, host string) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupHost(ctx, host)
	for _, address := range addresses {
		if names, _ := net.DefaultResolver.LookupAddr(ctx, address); len(names) > 0 {
			return strings.ToLower(strings.TrimSuffix(names[0], "."))
		}
	}
	return host
}

func (l *Login) ticketFor(ctx context.Context, service string) (ticket, error) {
	if kept, ok := l.tickets.Load(service); ok && time.Now().Before(kept.(ticket).goodUntil) {
		return kept.(ticket), nil
	}
	// The library cannot be cancelled, but gives each KDC only five seconds.
	select {
	case result := <-l.fetches.DoChan(service, func() (any, error) { return l.fetch(service) }):
		return result.Val.(ticket), result.Err
	case <-ctx.Done():
		return ticket{}, ctx.Err()
	}
}

func (l *Login) fetch(service string) (ticket, error) {
	parsed := profile{}
	for _, path := range l.profiles {
		if err := parsed.read(path, 0); err != nil {
			return ticket{}, err
		}
	}
	conf, logIn := parsed.config(), l.logInWithKeytab
	if l.keytab == "" {
		logIn = l.logInWithCache
	}
	user, granting, err := logIn(conf)
	if err != nil {
		return ticket{}, err
	}
	defer user.Destroy()
	home := user.Credentials.Domain()
	name, realm := splitPrincipal(service)
	realm = cmp.Or(realm, conf.ResolveRealm(name[strings.IndexByte(name, '/')+1:]), home)
	if realm != home {
		if granting, err = exchange(user, granting, grantingService(realm), home); err != nil {
			return ticket{}, fault.New(fault.KindOf(err), "check that the realms trust each other, and the realm in the server's principal",
				"cannot go from the realm %s to %s: %s", home, realm, causeOf(err))
		}
	}
	found, err := exchange(user, granting, types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, name), realm)
	if err == nil {
		l.tickets.Store(service, found)
	}
	return found, err
}

func exchange(user *client.Client, granting ticket, service types.PrincipalName, realm string) (ticket, error) {
	_, reply, err := user.TGSREQGenerateAndExchange(service, realm, granting.ticket, granting.key, false)
	if err != nil {
		return ticket{}, explainKDC(err, "cannot get a Kerberos ticket for "+service.PrincipalNameString()+"@"+realm)
	}
	granted := reply.DecryptedEncPart
	life := granted.EndTime.Sub(cmp.Or(granted.StartTime, granted.AuthTime))
	return ticket{reply.Ticket, granted.Key, user.Credentials, time.Now().Add(life * 4 / 5)}, nil
}

func grantingService(realm string) types.PrincipalName {
	return types.PrincipalName{NameType: nametype.KRB_NT_SRV_INST, NameString: []string{"krbtgt", realm}}
}
