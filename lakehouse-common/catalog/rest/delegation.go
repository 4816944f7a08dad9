package rest

import (
	"net/http"
	"regexp"
	"strings"

	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const (
	delegationHeader  = "X-Iceberg-Access-Delegation"
	vendedCredentials = "vended-credentials"
)

// delegation says whether tables are read with the credentials that the catalog vends.
type delegation int

const (
	delegationOff delegation = iota
	// delegationIfOffered is the default for a catalog with no storage credentials of its own.
	delegationIfOffered
	// delegationAsked means that the user set the header, which then goes with every request.
	delegationAsked
)

var (
	storageCredential = regexp.MustCompile(`^(s3\.(access-key-id|role-arn|profile-name)|oss\.access-key-id|client\.access-key-secret|` +
		`(hadoop\.)?fs\.(s3a\.access\.key|oss\.accessKeyId|azure\.account\.key\..+)|gcs\.(oauth2\.token|credentials-(path|json))|` +
		`adls\.((sas-token|connection-string)(\..+)?|account-key|auth\.shared-key\.account\.key|client-secret|token))$`)
	clientCredential = regexp.MustCompile(`^client\.(access-key-id|role-arn|assume-role\.arn|profile-name)$`)
)

// readDelegation lets the user's own storage credentials win, unless the header asks for the catalog's.
func readDelegation(read *settings.Reader, properties map[string]string, headers http.Header, signs bool) delegation {
	if asked := headers.Get(delegationHeader); asked != "" {
		// Remote signing is not spoken, and a server that is offered it may vend nothing.
		if headers.Del(delegationHeader); !strings.Contains(strings.ToLower(asked), vendedCredentials) {
			return delegationOff
		}
		headers.Set(delegationHeader, vendedCredentials)
		return delegationAsked
	}
	for key := range properties {
		// With SigV4, what is under client. and the machine's identity are there to sign.
		own := storageCredential.MatchString(key) || !signs && clientCredential.MatchString(key)
		if own && read.String(key) != "" {
			return delegationOff
		}
	}
	if !signs && read.Bool(false, remote.InstanceIdentity) {
		return delegationOff
	}
	return delegationIfOffered
}
