package gcs

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"cloud.google.com/go/compute/metadata"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const (
	tokenSetting  = "gcs.oauth2.token"
	pathSetting   = "gcs.credentials-path"
	jsonSetting   = "gcs.credentials-json"
	issuerTimeout = 10 * time.Second
)

// tokens keeps one access token, from the first source that is set.
type tokens struct {
	anonymous           bool
	fixed, inline, path string
	instance, toGoogle  bool
	// lock is one that a cancelled request need not wait for.
	lock    remote.Slots
	current *oauth2.Token
}

func readTokens(read *settings.Reader, toGoogle bool) *tokens {
	t := &tokens{
		anonymous: read.Bool(false, "gcs.no-auth"), fixed: read.String(tokenSetting), inline: read.String(jsonSetting), path: read.String(pathSetting),
		instance: read.Bool(false, remote.InstanceIdentity), toGoogle: toGoogle, lock: make(remote.Slots, 1),
	}
	if !httpguts.ValidHeaderFieldValue(t.fixed) {
		read.Problemf("%s holds a line break or another control character; paste it again", tokenSetting)
	}
	return t
}

// get returns "" if requests are to be anonymous.
func (t *tokens) get(ctx context.Context) (string, error) {
	if t.anonymous {
		return "", nil
	}
	if t.fixed != "" {
		return t.fixed, nil
	}
	if err := t.lock.Take(ctx); err != nil {
		return "", err
	}
	defer t.lock.Release()
	if !t.current.Valid() {
		ctx, cancel := context.WithTimeout(ctx, issuerTimeout)
		defer cancel()
		token, err := t.fetch(ctx)
		if err != nil {
			return "", err
		}
		t.current = token
	}
	return t.current.AccessToken, nil
}

// refused forgets a token, and reports whether another can be had.
func (t *tokens) refused(token string) bool {
	t.lock <- struct{}{}
	defer t.lock.Release()
	if t.current != nil && t.current.AccessToken == token {
		t.current = nil
	}
	return !t.anonymous && t.fixed == ""
}

// fetch reads a file each time, so that a rotated key is picked up. It does not
// use the library's search for credentials, which probes the metadata address.
func (t *tokens) fetch(ctx context.Context) (*oauth2.Token, error) {
	switch ambient := ambientFile(); {
	case t.inline != "":
		return t.exchange(ctx, []byte(t.inline), jsonSetting)
	case t.path != "":
		return t.exchangeFile(ctx, t.path, pathSetting)
	case !t.toGoogle && !t.instance:
		return nil, fault.New(fault.Unauthenticated,
			"set "+pathSetting+" or gcs.no-auth=true, or "+remote.InstanceIdentity+"=true to send it this machine's token",
			"no Google credentials are set, and the machine's own go only to Google, not to %s", hostSetting)
	case ambient != "":
		return t.exchangeFile(ctx, ambient, "GOOGLE_APPLICATION_CREDENTIALS")
	case t.instance:
		return instanceToken(ctx)
	}
	return nil, fault.New(fault.Unauthenticated,
		"set "+pathSetting+" or "+jsonSetting+", or "+remote.InstanceIdentity+"=true to use this machine's service account",
		"no Google credentials are set, in the catalog or in the environment")
}

func ambientFile() string {
	if path := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"); path != "" {
		return path
	}
	home, err := os.UserHomeDir()
	path := filepath.Join(home, ".config", "gcloud", "application_default_credentials.json")
	if _, statErr := os.Stat(path); errors.Join(err, statErr) != nil {
		return ""
	}
	return path
}

func instanceToken(ctx context.Context) (*oauth2.Token, error) {
	// Never through a proxy, which would answer with its own machine's token.
	client := metadata.NewClient(&http.Client{Transport: &http.Transport{DisableKeepAlives: true}})
	reply, err := client.GetWithContext(ctx, "instance/service-accounts/default/token")
	var token oauth2.Token
	if err == nil && (json.Unmarshal([]byte(reply), &token) != nil || token.AccessToken == "") {
		err = errors.New("the reply holds no token")
	}
	if err != nil {
		return nil, fault.New(fault.Unauthenticated, "attach a service account to this machine, or set "+pathSetting,
			"cannot get a token from the instance metadata server (%s)", settings.Quote(err.Error()))
	}
	token.Expiry = time.Now().Add(time.Duration(token.ExpiresIn) * time.Second)
	return &token, nil
}
