package azure

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage/internal/objectstore"
)

var (
	errNotAzure = errors.New("not Azure's reply")
	validHost   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)
)

// connection is a client for one account, with one credential.
type connection struct {
	client *service.Client
	server remote.Server
	// credential names the property to check after a refusal. It is empty for anonymous requests.
	credential string
	vended     bool
}

// connect uses a vended address only with vended credentials, and only if the user named none.
func (p *protocol) connect(request objectstore.Request) (*container.Client, connection, error) {
	read := settings.NewReader(p.properties)
	name, host, hasHost := strings.Cut(request.Bucket, "@")
	if !hasHost { // as PyIceberg writes it
		if host = strings.ToLower(accountName(read)); host == "" {
			return nil, connection{}, fault.New(fault.Misconfigured,
				"set adls.account-name, or write it as abfss://container@account.dfs."+publicSuffix+"/path", "the path names no storage account")
		}
	}
	if !validHost.MatchString(host) {
		return nil, connection{}, fault.New(fault.Misconfigured, "use only letters, digits, dots and dashes", "%q is not the name of a storage account", host)
	}
	if !strings.Contains(host, ".") {
		host += ".dfs." + publicSuffix
	}
	c, err := p.connectTo(read, host, request.Vended)
	if err != nil {
		return nil, c, err
	}
	return c.client.NewContainerClient(url.PathEscape(name)), c, nil
}

func (p *protocol) connectTo(read *settings.Reader, host string, vended map[string]string) (connection, error) {
	own := readAccount(read, host)
	if err := read.Err(); err != nil {
		return connection{}, err
	}
	readVended := settings.NewReader(vended)
	if theirs := readAccount(readVended, host); theirs.hasCredentials() {
		if err := readVended.Err(); err != nil {
			return connection{}, fault.New(fault.Other, objectstore.VendedAdvice, "the catalog vended settings that cannot be used (%s)", err.Error())
		}
		theirs.endpoint = cmp.Or(own.endpoint, theirs.endpoint)
		// Not kept, as it would outlive its SAS. It is cheap, and shares the pool of connections.
		c, err := p.newConnection(theirs)
		c.vended = true
		return c, err
	}
	if kept, ok := p.connections.Load(host); ok {
		c, _ := kept.(connection)
		return c, nil
	}
	c, err := p.newConnection(own)
	if err == nil {
		p.connections.Store(host, c)
	}
	return c, err
}

func (p *protocol) newConnection(a account) (c connection, err error) {
	if a.endpoint == nil {
		// Whoever writes a table chooses its paths, and must not choose where credentials go.
		if a.endpoint = (&url.URL{Scheme: "https", Host: a.blobHost}); !isMicrosofts(a.endpoint) {
			return c, fault.New(fault.Misconfigured, "set adls.endpoint to the account's Blob address if you trust that host", "%s is not one of Azure's hosts", a.blobHost)
		}
	}
	// The server would look for every file in a folder of the container's name, and find none.
	if accountAt(a.endpoint.String()) != "" && strings.Trim(a.endpoint.Path, "/") != "" {
		return c, fault.New(fault.Misconfigured, "remove the container from the address in adls.endpoint or adls.connection-string",
			"the address of the account %s goes on after its host", a.name)
	}
	address, sas := remote.NameOf(a.endpoint)+a.endpoint.EscapedPath(), strings.TrimPrefix(a.sas, "?")
	query, _ := url.ParseQuery(sas)
	c.server = p.network.Server(remote.NameOf(a.endpoint), "the account's name and adls.endpoint", a.key, a.token, sas, query.Get("sig"))
	options := &service.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: azureOnly{p.network.Transport.Client()}, Retry: policy.RetryOptions{MaxRetries: -1},
	}}
	switch {
	case sas != "":
		c.credential = "adls.sas-token"
		if query.Get("sig") == "" {
			err = errors.New("it has no sig=")
			break
		}
		c.client, err = service.NewClientWithNoCredential(address+"?"+sas, options)
	case a.key != "":
		c.credential = "adls.account-key"
		var key *service.SharedKeyCredential
		if key, err = service.NewSharedKeyCredential(a.name, a.key); err == nil {
			c.client, err = service.NewClientWithSharedKeyCredential(address, key, options)
		}
	case a.token == "" && p.anonymous:
		c.client, err = service.NewClientWithNoCredential(address, options)
	default:
		return p.withToken(c, a, address, options)
	}
	if err != nil {
		return c, fault.New(fault.Misconfigured, "copy it again, whole, from the portal", "%s cannot be used (%s)", c.credential, c.server.Quote(err.Error()))
	}
	return c, nil
}

func (p *protocol) withToken(c connection, a account, address string, options *service.ClientOptions) (_ connection, err error) {
	var credential azcore.TokenCredential = fixedToken(a.token)
	if c.credential = "adls.token"; a.token == "" {
		if err := p.identity.check(a); err != nil {
			return c, err
		}
		credential, c.credential = p.identity, "the identity's tenant"
	}
	if a.endpoint.Scheme != "https" {
		return c, fault.New(fault.Misconfigured, "use an https endpoint, or a key or a SAS", "a token is never sent over plain HTTP")
	}
	c.client, err = service.NewClient(address, credential, options)
	return c, err
}

// azureOnly keeps a web page from passing for a file, or for an empty listing.
type azureOnly struct{ client *http.Client }

func (a azureOnly) Do(request *http.Request) (*http.Response, error) {
	response, err := a.client.Do(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices && response.Header.Get("X-Ms-Request-Id") == "" {
		_ = response.Body.Close()
		return nil, errNotAzure
	}
	return response, err
}
