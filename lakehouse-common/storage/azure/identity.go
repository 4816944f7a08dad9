package azure

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const issuerTimeout = 20 * time.Second

var entraExplanation = regexp.MustCompile(`AADSTS\d+: [^"\\]*`)

// identity is who the catalog is to Microsoft Entra, for accounts that it has no key or SAS for.
type identity struct {
	tenant, client, secret, authority string
	instance                          bool
	credential                        func() (azcore.TokenCredential, error)
}

func readIdentity(read *settings.Reader, transport *remote.Transport) *identity {
	i := &identity{
		tenant: read.String("adls.tenant-id"), client: read.String("adls.client-id"), secret: read.String("adls.client-secret"),
		instance: read.Bool(false, remote.InstanceIdentity),
	}
	if authority := read.Address("adls.authority-host"); authority != nil {
		i.authority = authority.String()
	}
	if i.secret != "" && (i.tenant == "" || i.client == "") {
		read.Problemf("adls.tenant-id, adls.client-id and adls.client-secret go together; set all three")
	}
	i.credential = sync.OnceValues(func() (azcore.TokenCredential, error) { return i.choose(transport) })
	return i
}

// choose does not use the library's default chain, which probes the metadata address and runs programs.
func (i *identity) choose(transport *remote.Transport) (azcore.TokenCredential, error) {
	options := azcore.ClientOptions{Transport: transport.Client(), Retry: policy.RetryOptions{MaxRetries: 1}}
	switch {
	case i.secret != "":
		// The catalog's authority gets only the catalog's secret, never the machine's.
		options.Cloud.ActiveDirectoryAuthorityHost = i.authority
		return azidentity.NewClientSecretCredential(i.tenant, i.client, i.secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case os.Getenv("AZURE_CLIENT_SECRET")+os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH") != "":
		return azidentity.NewEnvironmentCredential(&azidentity.EnvironmentCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case !i.instance:
		return nil, nil
	}
	// Never through a proxy, which would answer with its own machine's token.
	options.Transport = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
	if i.client != "" {
		managed.ID = azidentity.ClientID(i.client)
	}
	return azidentity.NewManagedIdentityCredential(managed)
}

// check says whether there is a token that may go to the account.
func (i *identity) check(a account) error {
	const own = "set adls.account-key, adls.sas-token or adls.client-secret, or " + remote.InstanceIdentity + "=true to use this machine's identity"
	if i.secret == "" && !i.instance && !isMicrosofts(a.endpoint) {
		return fault.New(fault.Unauthenticated, own,
			"no credentials are set for the account %s, and the machine's own go only to Azure, not to %s", a.name, remote.NameOf(a.endpoint))
	}
	credential, err := i.credential()
	switch {
	case err != nil:
		return fault.New(fault.Misconfigured, "check adls.tenant-id, adls.authority-host and the AZURE_* variables", "%s", i.quote(err))
	case credential == nil:
		return fault.New(fault.Unauthenticated, own, "no credentials are set for the account %s, in the catalog or in the environment", a.name)
	}
	return nil
}

// GetToken may be called only after check.
func (i *identity) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	ctx, cancel := context.WithTimeout(ctx, issuerTimeout)
	defer cancel()
	credential, _ := i.credential()
	token, err := credential.GetToken(ctx, options)
	if err == nil {
		return token, nil
	}
	advice := "check the AZURE_* variables and the identity that is assigned to this machine"
	if i.secret != "" {
		advice = "check adls.tenant-id, adls.client-id and adls.client-secret, which is the secret's value and not its id"
	}
	return token, fault.New(fault.Unauthenticated, advice, "cannot get a token from Microsoft Entra (%s)", i.quote(err))
}

// quote keeps Entra's own explanation, which the library buries in a long report.
func (i *identity) quote(err error) string {
	return settings.Quote(cmp.Or(entraExplanation.FindString(err.Error()), err.Error()), i.secret, os.Getenv("AZURE_CLIENT_SECRET"))
}

// fixedToken is adls.token, which nothing renews.
type fixedToken string

func (t fixedToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: string(t), ExpiresOn: time.Now().Add(time.Hour)}, nil
}
