package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// Table metadata with a long history reaches hundreds of megabytes.
	maxReplyBytes   = 1 << 30
	firstRetryWait  = 200 * time.Millisecond
	maxRetryingTime = 2 * time.Minute
	maxRedirects    = 5
	idleConnections = 16
	// statusTokenExpired is the REST specification's own code.
	statusTokenExpired = 419
)

// client makes authenticated GET requests, the only kind sent to a catalog.
type client struct {
	config    config
	transport *http.Transport
	http      *http.Client
	tokens    *tokens
}

type reply struct {
	notModified bool
	etag        string
	body        []byte
}

func newClient(config config) *client {
	c := &client{config: config, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     time.Minute,
	}}
	c.http = &http.Client{Transport: c, Timeout: config.timeout, CheckRedirect: stayOnServer}
	if config.oauth != nil {
		c.tokens = &tokens{config: config.oauth, client: c.http}
	}
	return c
}

// RoundTrip adds the header.* properties to requests for the catalog's own
// server, its token endpoint included, and to no other's.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	if sameServer(request.URL, c.config.address) {
		request = request.Clone(request.Context())
		for name, values := range c.config.headers {
			if request.Header.Get(name) == "" {
				request.Header[name] = values
			}
		}
	}
	return c.transport.RoundTrip(request)
}

func sameServer(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

func stayOnServer(request *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects || !sameServer(request.URL, via[0].URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// get retries what may pass: a busy server or a broken connection.
func (c *client) get(ctx context.Context, address, etag string) (reply, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstRetryWait, 2
	var last *failure
	result, err := backoff.Retry(ctx, func() (reply, error) {
		var result reply
		result, last = c.getAuthenticated(ctx, address, etag)
		switch {
		case last == nil:
			return result, nil
		case !last.transient:
			return result, backoff.Permanent(last)
		case last.retryAfter > 0:
			return result, &backoff.RetryAfterError{Duration: last.retryAfter}
		}
		return result, last
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(uint(c.config.retries)+1), backoff.WithMaxElapsedTime(maxRetryingTime))
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	}
	return reply{}, last
}

// getAuthenticated signs in again, once, if the server refuses a token before its time.
func (c *client) getAuthenticated(ctx context.Context, address, etag string) (reply, *failure) {
	if c.tokens == nil {
		return c.getOnce(ctx, address, etag, c.config.token)
	}
	for renewed := false; ; renewed = true {
		token, err := c.tokens.get(ctx)
		if err != nil {
			return reply{}, c.signInFailure(err)
		}
		result, failed := c.getOnce(ctx, address, etag, token)
		if failed == nil || renewed || (failed.status != http.StatusUnauthorized && failed.status != statusTokenExpired) {
			return result, failed
		}
		c.tokens.discard(token)
	}
}

func (c *client) getOnce(ctx context.Context, address, etag, token string) (reply, *failure) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return reply{}, &failure{message: err.Error()}
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, c.networkFailure(c.config.root, "uri", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return reply{}, c.networkFailure(c.config.root, "uri", fmt.Errorf("the reply was cut short: %w", err))
	case len(body) > maxReplyBytes:
		return reply{}, &failure{message: "the reply to " + request.URL.Path + " is over 1 GiB; expire the table's old snapshots"}
	case response.StatusCode == http.StatusNotModified && etag != "":
		return reply{notModified: true}, nil
	case response.StatusCode != http.StatusOK:
		return reply{}, c.refusal(response, body, token)
	}
	return reply{etag: response.Header.Get("ETag"), body: body}, nil
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// refusedWith returns the failure if the server answered with one of the statuses.
func refusedWith(err error, statuses ...int) (*failure, bool) {
	var failed *failure
	return failed, errors.As(err, &failed) && slices.Contains(statuses, failed.status)
}
