package kerberos

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

const keytabAdvice = "set kerberos.keytab to a keytab that the user that runs lakehouse can read"

// logInWithKeytab gets a ticket-granting ticket. The caller destroys the client.
func (l *Login) logInWithKeytab(conf *config.Config) (*client.Client, ticket, error) {
	keys, err := readKeytab(l.keytab)
	if err != nil {
		return nil, ticket{}, err
	}
	principal, err := l.pickPrincipal(keys, conf.LibDefaults.DefaultRealm)
	if err != nil {
		return nil, ticket{}, err
	}
	conf.LibDefaults.DefaultTktEnctypeIDs = keepNewest(keys, principal)
	name, realm := splitPrincipal(principal)
	// Active Directory does not answer the negotiation of FAST.
	user := client.NewWithKeytab(name, realm, keys, conf, client.DisablePAFXFAST(true))
	request, err := messages.NewASReqForTGT(realm, conf, user.Credentials.CName())
	if err != nil {
		return nil, ticket{}, err
	}
	reply, err := user.ASExchange(realm, request, 0)
	if err != nil {
		return nil, ticket{}, explainKDC(err, "cannot log in to Kerberos as "+principal)
	}
	return user, ticket{ticket: reply.Ticket, key: reply.DecryptedEncPart.Key}, nil
}

func readKeytab(path string) (*keytab.Keytab, error) {
	content, err := settings.ReadFile(path)
	if err != nil {
		return nil, fault.New(fault.Unauthenticated, keytabAdvice, "cannot read the keytab: %w", err)
	}
	keys := keytab.New()
	if !parses(func() error { return keys.Unmarshal(content) }) || len(keys.Entries) == 0 {
		return nil, fault.New(fault.Unauthenticated, "copy it again as a binary file, not in base64", "%s is not a keytab, or is damaged", path)
	}
	return keys, nil
}

// parses drops the library's error, which quotes the keys, and survives its panics at a file cut short.
func parses(parse func() error) (ok bool) {
	defer func() { _ = recover() }()
	return parse() == nil
}

// pickPrincipal finds the configured principal in the keytab, which fills in a missing realm and _HOST.
func (l *Login) pickPrincipal(keys *keytab.Keytab, defaultRealm string) (string, error) {
	var held []string
	for _, entry := range keys.Entries {
		held = append(held, entry.Principal.String())
	}
	slices.Sort(held)
	held = slices.Compact(held)
	name, realm := splitPrincipal(l.principal)
	if exact := name + "@" + cmp.Or(realm, defaultRealm); slices.Contains(held, exact) {
		return exact, nil
	}
	service, anyHost := strings.CutSuffix(name, hostWildcard)
	fitting := slices.DeleteFunc(slices.Clone(held), func(candidate string) bool {
		heldName, heldRealm := splitPrincipal(candidate)
		fits := name == "" || heldName == name || anyHost && strings.HasPrefix(heldName, service)
		return !fits || realm != "" && realm != heldRealm
	})
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	advice := "set kerberos.principal to one of: " + strings.Join(held, ", ")
	if len(fitting) == 0 {
		return "", fault.New(fault.Unauthenticated, advice, "the keytab %s has no key for %s", l.keytab, l.principal)
	}
	return "", fault.New(fault.Unauthenticated, advice, "the keytab %s has keys for several principals", l.keytab)
}

// keepNewest leaves the principal's latest keys, as a rotation adds to a keytab, and returns the types to ask for.
func keepNewest(keys *keytab.Keytab, principal string) (keyTypes []int32) {
	var newest uint32
	for _, entry := range keys.Entries {
		if entry.Principal.String() == principal {
			newest = max(newest, entry.KVNO)
		}
	}
	kept := keys.Entries[:0]
	for _, entry := range keys.Entries {
		if _, err := crypto.GetEtype(entry.Key.KeyType); err == nil && entry.Principal.String() == principal && entry.KVNO == newest {
			kept, keyTypes = append(kept, entry), append(keyTypes, entry.Key.KeyType)
		}
	}
	keys.Entries = kept
	// The KDC takes the first that it can: AES goes before RC4, and types that we have no key of can only serve the session.
	isOld := func(keyType int32) bool { return !slices.Contains(sessionKeyTypes(), keyType) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(keyTypes), isOld), keyTypes, sessionKeyTypes())
}

// logInWithCache takes the ticket-granting ticket that kinit left.
func (l *Login) logInWithCache(conf *config.Config) (*client.Client, ticket, error) {
	const advice = "set kerberos.keytab, or run kinit with KRB5CCNAME naming a file"
	path := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid())), "FILE:")
	content, err := settings.ReadFile(path)
	cache := new(credentials.CCache)
	if err != nil || !parses(func() error { return cache.Unmarshal(content) }) {
		return nil, ticket{}, fault.New(fault.Unauthenticated, advice, "Kerberos is needed, and there is neither a keytab nor a ticket cache at %s", path)
	}
	name, realm := cache.GetClientPrincipalName().PrincipalNameString(), cache.GetClientRealm()
	if l.principal != "" && l.principal != name && l.principal != name+"@"+realm {
		return nil, ticket{}, fault.New(fault.Unauthenticated, advice, "there is no keytab, and the ticket cache is not that of %s", l.principal)
	}
	var granting ticket
	entry, found := cache.GetEntry(grantingService(realm))
	if !found || time.Now().After(entry.EndTime) || granting.ticket.Unmarshal(entry.Ticket) != nil {
		return nil, ticket{}, fault.New(fault.Unauthenticated, advice, "the ticket of %s@%s in %s has expired", name, realm, path)
	}
	granting.key = entry.Key
	return client.NewWithKeytab(name, realm, keytab.New(), conf), granting, nil
}

func splitPrincipal(principal string) (name, realm string) {
	if at := strings.LastIndexByte(principal, '@'); at >= 0 {
		return principal[:at], principal[at+1:]
	}
	return principal, ""
}
