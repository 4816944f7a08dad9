package rest

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const (
	defaultTimeout = 30 * time.Second
	defaultRetries = 4
)

// config is what the user's properties alone decide: a server's reply cannot
// change where requests and credentials go.
type config struct {
	// root is the address up to, and without, "/v1".
	root       string
	address    *url.URL
	warehouse  string
	headers    http.Header
	token      string
	oauth      *clientcredentials.Config
	timeout    time.Duration
	retries    int
	signer     *signer
	delegation delegation
	slots      remote.Slots
}

func readConfig(properties map[string]string) (config, error) {
	read := settings.NewReader(properties)
	c := config{
		address:   read.Address("uri"),
		warehouse: read.String("warehouse"),
		headers:   readHeaders(read, properties),
		token:     strings.TrimPrefix(read.String("token"), "Bearer "),
		timeout:   read.Duration(defaultTimeout, "rest.client.socket-timeout-ms"),
		retries:   read.Count(defaultRetries, "rest.client.max-retries"),
		slots:     remote.ReadSlots(read),
	}
	if read.String("uri") == "" {
		read.Problemf("a rest catalog needs the property uri, such as https://catalog.example.com/api/catalog")
	}
	if !httpguts.ValidHeaderFieldValue(c.token) {
		read.Problemf("token holds a line break or another control character; paste it again")
	}
	signs := read.Bool(false, "rest.sigv4-enabled")
	switch kind := strings.ToLower(read.String("rest.auth.type")); kind {
	case "sigv4":
		signs = true
	case "", "oauth2", "none":
	default:
		read.Problemf("rest.auth.type is %q, which is not supported; use oauth2, sigv4 or header.Authorization", kind)
	}
	c.delegation = readDelegation(read, properties, c.headers, signs)
	if c.address != nil {
		if c.address.RawQuery != "" || c.address.Fragment != "" {
			read.Problemf("uri has a part after ? or #; remove it, and use properties such as warehouse and token")
		}
		// Vendors' pages often show the address with the version on it.
		c.root = strings.TrimSuffix(strings.TrimRight(c.address.String(), "/"), "/v1")
		c.oauth = readOAuth(read, c.root)
		if signs {
			c.signer = readSigner(read, c.address)
		}
	}
	return c, read.Err()
}

func readHeaders(read *settings.Reader, properties map[string]string) http.Header {
	headers := http.Header{"Accept": {"application/json"}, "User-Agent": {"lakehouse-console"}}
	for key := range properties {
		name, isHeader := strings.CutPrefix(key, "header.")
		value := read.String(key)
		switch {
		case !isHeader || value == "":
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			read.Problemf("%q is not a valid HTTP header; remove spaces from its name and line breaks from its value", key)
		default:
			headers.Set(name, value)
		}
	}
	return headers
}

func readOAuth(read *settings.Reader, root string) *clientcredentials.Config {
	credential := read.String("credential")
	if credential == "" {
		return nil
	}
	id, secret, hasID := strings.Cut(credential, ":")
	if !hasID {
		id, secret = "", credential
	}
	oauth := &clientcredentials.Config{
		ClientID:       id,
		ClientSecret:   secret,
		TokenURL:       root + "/v1/oauth/tokens",
		Scopes:         strings.Fields(cmp.Or(read.String("scope"), "catalog")),
		EndpointParams: url.Values{},
		AuthStyle:      oauth2.AuthStyleInParams, // as Java and PyIceberg send it
	}
	if server := read.Address("oauth2-server-uri"); server != nil {
		oauth.TokenURL = server.String()
	}
	for _, key := range []string{"audience", "resource"} {
		if value := read.String(key); value != "" {
			oauth.EndpointParams.Set(key, value)
		}
	}
	return oauth
}

// identity says how requests are authenticated, for people.
func (c config) identity(ctx context.Context) string {
	var ways []string
	if c.signer != nil {
		if keys, err := c.signer.credentials.Retrieve(ctx); err == nil {
			ways = append(ways, "SigV4, with "+c.signer.credentials.Describe(keys))
		}
	}
	switch {
	case c.oauth != nil && c.oauth.ClientID != "":
		ways = append(ways, "OAuth2, as "+c.oauth.ClientID)
	case c.oauth != nil:
		ways = append(ways, "OAuth2")
	case c.token != "":
		ways = append(ways, "a bearer token")
	case c.headers.Get("Authorization") != "":
		ways = append(ways, "the Authorization header")
	}
	return strings.Join(ways, ", and ")
}

// credentialProperty names what to check after a refusal, or is empty if no credentials are set.
func (c config) credentialProperty() string {
	switch {
	case c.oauth != nil:
		return "credential and scope"
	case c.token != "":
		return "token, which may have expired"
	case c.headers.Get("Authorization") != "":
		return "header.Authorization"
	case c.signer != nil:
		return "the AWS identity that signs"
	}
	return ""
}

// secrets returns what must not appear in an error.
func (c config) secrets() []string {
	secrets := []string{c.token}
	if c.oauth != nil {
		secrets = append(secrets, c.oauth.ClientSecret)
	}
	for name, values := range c.headers {
		if name != "Accept" && name != "User-Agent" && name != delegationHeader {
			// The last word leaves off "Bearer" or "Basic".
			secrets = append(secrets, values[0][strings.LastIndexByte(values[0], ' ')+1:])
		}
	}
	return secrets
}
