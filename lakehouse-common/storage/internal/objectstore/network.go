package objectstore

import (
	"net/http"
	"strings"
	"time"

	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const (
	defaultConnectTimeout = 10 * time.Second
	defaultRequestTimeout = 15 * time.Second
	defaultRetries        = 5
	defaultMaxRetryWait   = 2 * time.Second
)

// VendedAdvice is the cure for a refusal of credentials that the user never typed.
const VendedAdvice = "check the role that the catalog vends credentials from, or give the catalog storage credentials of its own"

// Network is a store's connections, and its patience with them.
type Network struct {
	Transport *remote.Transport
	Retries   remote.Retries

	timeout        time.Duration
	timeoutSetting string
}

// ReadNetwork reads the timeouts and retries under a prefix such as "s3.".
func ReadNetwork(read *settings.Reader, prefix string) Network {
	connect := read.Duration(defaultConnectTimeout,
		prefix+"connect-timeout", "http-client.apache.connection-timeout-ms", "http-client.urlconnection.connection-timeout-ms")
	n := Network{
		timeoutSetting: prefix + "request-timeout",
		timeout: read.Duration(defaultRequestTimeout,
			prefix+"request-timeout", "http-client.apache.socket-timeout-ms", "http-client.urlconnection.socket-timeout-ms"),
		Retries: remote.Retries{
			Count:   read.Count(defaultRetries, prefix+"retry.num-retries"),
			MaxWait: read.Duration(defaultMaxRetryWait, prefix+"retry.max-wait-ms"),
			// One stalled connection is everyday life on a large store. Two are an outage.
			AfterTimeout: 1,
		},
	}
	n.Transport = remote.NewTransport(connect, n.timeout)
	// A file that was stored with Content-Encoding: gzip must arrive as it is.
	n.Transport.DisableCompression = true
	return n
}

// Server describes one of the store's servers for errors.
func (n Network) Server(name, setting string, secrets ...string) remote.Server {
	return remote.Server{Name: name, Setting: setting, Timeout: n.timeout, TimeoutSetting: n.timeoutSetting, Secrets: secrets}
}

// IsWebPage reports whether a reply is HTML, as a console or a sign-in page sends for any path.
func IsWebPage(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "text/html")
}
