package gcs

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const (
	readOnlyScope   = "https://www.googleapis.com/auth/devstorage.read_only"
	maxKeyFileBytes = 1 << 20
)

func (t *tokens) exchangeFile(ctx context.Context, path, setting string) (*oauth2.Token, error) {
	if strings.Contains(path, "{") {
		return nil, fault.New(fault.Misconfigured, "put the key itself in "+jsonSetting, "%s holds JSON and not a path", setting)
	}
	// Checked before reading: a named pipe would block, and a device never ends.
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxKeyFileBytes) {
		err = errors.New(path + " is not a small, regular file")
	}
	var content []byte
	if err == nil {
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fault.New(fault.Misconfigured, "point "+setting+" at a key file that the server can read", "%w", err)
	}
	return t.exchange(ctx, content, setting)
}

// exchange trades a key for a token. Its errors never quote the key.
func (t *tokens) exchange(ctx context.Context, content []byte, setting string) (*oauth2.Token, error) {
	// PowerShell's ">" saves UTF-16, and Notepad adds a byte order mark.
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	var key keyFile
	if err != nil || json.Unmarshal(content, &key) != nil || key.Type == "" {
		return nil, fault.New(fault.Misconfigured, "use the JSON key of a service account, whole, as it was downloaded", "%s is not a Google credentials file", setting)
	}
	if err := key.check(setting, t.instance); err != nil {
		return nil, err
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, t.issuerClient())
	credentials, err := google.CredentialsFromJSONWithType(ctx, content, key.Type, readOnlyScope)
	var token *oauth2.Token
	if err == nil {
		token, err = credentials.TokenSource.Token()
	}
	if err != nil {
		return nil, fault.New(fault.Unauthenticated, "check that the key in "+setting+" is whole and not revoked, and that this machine's clock is right",
			"cannot get a Google access token (%s)", settings.Quote(err.Error(), key.PrivateKey, key.ClientSecret, key.RefreshToken))
	}
	return token, nil
}

// issuerClient follows no redirect, which would take the key along.
func (t *tokens) issuerClient() *http.Client {
	transport := remote.NewTransport(issuerTimeout, issuerTimeout)
	transport.DisableKeepAlives = true
	client := transport.Client()
	client.Timeout = issuerTimeout
	if t.instance {
		client.Transport = http.DefaultTransport // Federated credentials may ask the metadata address.
	}
	return client
}

type keyFile struct {
	Type         google.CredentialsType `json:"type"`
	PrivateKey   string                 `json:"private_key"`
	ClientSecret string                 `json:"client_secret"`
	RefreshToken string                 `json:"refresh_token"`
	Source       struct {
		URL           string `json:"url"`
		EnvironmentID string `json:"environment_id"`
	} `json:"credential_source"`
	Inner *keyFile `json:"source_credentials"`
}

// check holds back federated credentials, which name a file, a program or an address to take a token from.
func (k keyFile) check(setting string, mayAskInstance bool) error {
	switch {
	case k.Type == google.ServiceAccount, k.Type == google.AuthorizedUser:
		return nil
	case setting == jsonSetting:
		return fault.New(fault.Misconfigured, "save it on the server, and name the file in "+pathSetting,
			"%s takes only the key of a service account or a user", jsonSetting)
	case k.Source.URL+k.Source.EnvironmentID != "" && !mayAskInstance:
		return fault.New(fault.Unauthenticated, "set "+remote.InstanceIdentity+"=true to allow that",
			"the credentials in %s take their token from this machine's metadata address", setting)
	case k.Inner != nil:
		return k.Inner.check(setting, mayAskInstance)
	}
	return nil
}
