package kerberos

import (
	"errors"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

var errUnknownService = errors.New("the KDC does not know the server's principal")

// explainKDC goes by the text, as that is all that the library keeps of a cause.
func explainKDC(err error, attempt string) error {
	says := func(words ...string) bool {
		for _, word := range words {
			if strings.Contains(err.Error(), word) {
				return true
			}
		}
		return false
	}
	refusal := func(cause, advice string) error {
		return fault.New(fault.Unauthenticated, advice, "%s: %s", attempt, cause)
	}
	switch {
	case says("no KDCs defined", "does not have any defined KDCs", "no KDC SRV records"):
		return refusal("no KDC is known for the realm", "add the realm and its kdc to krb5.conf, or set kerberos.krb5-conf")
	case says("Networking_Error"):
		detail := err.Error()[strings.LastIndex(err.Error(), "KDC: ")+len("KDC: "):]
		return fault.New(fault.Unreachable, "check the kdc lines of krb5.conf, and that the KDC can be reached over TCP",
			"%s: no KDC answers (%s)", attempt, settings.Quote(detail))
	case says("KDC_ERR_S_PRINCIPAL_UNKNOWN"):
		return fault.New(fault.Unauthenticated, "check the server's principal, and give its host by the name that is in that principal",
			"%s: %w", attempt, errUnknownService)
	case says("KDC_ERR_C_PRINCIPAL_UNKNOWN"):
		return refusal("the KDC does not know that principal", "check kerberos.principal and its realm")
	case says("KDC_ERR_CLIENT_REVOKED", "KDC_ERR_NAME_EXP", "KDC_ERR_KEY_EXPIRED"):
		return refusal("the principal is locked or has expired", "ask the KDC's administrator to restore it")
	case says("KRB_AP_ERR_SKEW", "clock skew"):
		return refusal("this machine's clock and the KDC's are too far apart", "set the clock")
	case says("KDC_ERR_ETYPE_NOSUPP"):
		return refusal("there is no encryption type in common", "give the principals AES keys, and export the keytab again")
	case says("KDC_ERR_PREAUTH_FAILED", "Decrypting_Error", "matching key not found"):
		return refusal("the keytab's key is not the one that the KDC has", "replace the keytab with a current one")
	}
	return refusal(settings.Quote(err.Error()), "check the settings with kinit and kvno")
}

func causeOf(err error) string {
	cause, _ := fault.Explain(err)
	return cause
}
