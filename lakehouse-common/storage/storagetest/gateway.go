package storagetest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"lakehouse/common/fault/faulttest"
)

// Gateway stands before a real HTTP server, to throttle and to break the network.
type Gateway struct {
	Network   *faulttest.Proxy
	throttled atomic.Int64
}

// NewGateway forwards to the server at an address. Requests keep their Host and
// their spelling, so that their signatures stay good.
func NewGateway(t *testing.T, address string) *Gateway {
	t.Helper()
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	g, transport := &Gateway{}, &http.Transport{DisableCompression: true}
	forward := &httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = target.Scheme, target.Host, r.In.URL.RawQuery
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch left := g.throttled.Add(-1); {
		case left < 0:
			forward.ServeHTTP(w, r)
		case left%2 == 0:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(transport.CloseIdleConnections)
	t.Cleanup(server.Close)
	g.Network = faulttest.NewProxy(t, server.Listener.Addr().String())
	return g
}

// URL is the address to give to the store.
func (g *Gateway) URL() string { return "http://" + g.Network.Address() }

// Throttle answers that many requests with 429 and 503 by turns.
func (g *Gateway) Throttle(requests int) { g.throttled.Store(int64(requests)) }
