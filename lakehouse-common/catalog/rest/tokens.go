package rest

import (
	"context"
	"net/http"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokens keeps one OAuth2 access token. Unlike oauth2.ReuseTokenSource, it
// fetches under the caller's context and can drop a token that was refused.
type tokens struct {
	config *clientcredentials.Config
	client *http.Client

	mu      sync.Mutex
	current *oauth2.Token
}

func (t *tokens) get(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.current.Valid() {
		token, err := t.config.Token(context.WithValue(ctx, oauth2.HTTPClient, t.client))
		if err != nil {
			return "", err
		}
		t.current = token
	}
	return t.current.AccessToken, nil
}

// discard forgets a token, unless a concurrent request has replaced it already.
func (t *tokens) discard(refused string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current != nil && t.current.AccessToken == refused {
		t.current = nil
	}
}
