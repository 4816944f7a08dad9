package remote

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"
)

const idleConnections = 32

var (
	errWantsTLS = errors.New("the server wants TLS")
	// As Go's server, nginx and Apache put it.
	wantsTLSPage = regexp.MustCompile(`HTTP request to an HTTPS server|plain HTTP request was sent to HTTPS|speaking plain HTTP to an SSL`)
)

// Transport gives up on a server that falls silent. A limit on the whole request
// would instead cut off a large file on a slow link. It speaks HTTP/1.1 only,
// where a request that timed out takes its dead connection with it.
type Transport struct {
	*http.Transport
	silence time.Duration
}

// NewTransport allows so long to connect, and so long between any two parts of a reply.
func NewTransport(connect, silence time.Duration) *Transport {
	return &Transport{silence: silence, Transport: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dialWithin(connect),
		TLSHandshakeTimeout:   connect,
		ResponseHeaderTimeout: silence,
		MaxIdleConnsPerHost:   idleConnections,
		IdleConnTimeout:       time.Minute,
	}}
}

// dialWithin takes any name under .localhost for this machine, as RFC 6761 has it and Go's resolver does not.
// A local emulator is addressed so when the bucket goes in the host name.
func dialWithin(timeout time.Duration) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, port, err := net.SplitHostPort(address); err == nil && strings.HasSuffix(host, ".localhost") {
			address = net.JoinHostPort("localhost", port)
		}
		return (&net.Dialer{Timeout: timeout, Control: RefuseInstanceMetadata}).DialContext(ctx, network, address)
	}
}

// Client returns a client that follows no redirect, so that credentials go only where they were sent.
func (t *Transport) Client() *http.Client {
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// Through a proxy, the dialer sees only the proxy's address.
	if isInstanceMetadata(request.URL.Hostname()) {
		return nil, errInstanceMetadata
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	response, err := t.Transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel(nil)
		// Java's servers answer plain text with a TLS alert, which starts with these bytes.
		if strings.Contains(err.Error(), `malformed HTTP response "\x15\x03`) {
			return nil, errWantsTLS
		}
		return nil, err
	}
	body := &impatientBody{Reader: response.Body, closer: response.Body, ctx: ctx, cancel: cancel, silence: t.silence}
	response.Body = body
	if response.StatusCode == http.StatusBadRequest && request.URL.Scheme == "http" {
		buffered := bufio.NewReader(body)
		if start, _ := buffered.Peek(buffered.Size()); wantsTLSPage.Match(start) {
			_ = body.Close()
			return nil, errWantsTLS
		}
		response.Body = struct {
			io.Reader
			io.Closer
		}{buffered, body}
	}
	return response, nil
}

type impatientBody struct {
	io.Reader
	closer  io.Closer
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence time.Duration
}

// Read counts only the time spent waiting, so a caller may take its time between reads.
func (b *impatientBody) Read(buffer []byte) (int, error) {
	timer := time.AfterFunc(b.silence, func() { b.cancel(os.ErrDeadlineExceeded) })
	defer timer.Stop()
	n, err := b.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) && b.ctx.Err() != nil {
		err = context.Cause(b.ctx)
	}
	return n, err
}

func (b *impatientBody) Close() error {
	defer b.cancel(nil)
	return b.closer.Close()
}
