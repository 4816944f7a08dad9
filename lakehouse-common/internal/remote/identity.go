package remote

import (
	"errors"
	"net"
	"net/netip"
	"syscall"
)

// InstanceIdentity is the property that lets a catalog act as the machine it runs
// on. Without it no driver asks a cloud's instance metadata address.
const InstanceIdentity = "use-instance-identity"

var errInstanceMetadata = errors.New("an instance metadata address")

// RefuseInstanceMetadata is a dialer's Control. It keeps an address, which a REST catalog or a table's
// path can name, from leading to the machine's own credentials. It sees the address after any lookup.
func RefuseInstanceMetadata(_, address string, _ syscall.RawConn) error {
	host, _, err := net.SplitHostPort(address)
	if err == nil && isInstanceMetadata(host) {
		return errInstanceMetadata
	}
	return err
}

func isInstanceMetadata(host string) bool {
	ip, _ := netip.ParseAddr(host) // A name gives the zero address, which is none of these.
	// The clouds' services are link-local, but for Alibaba's, and Amazon's and Google's on IPv6.
	switch ip = ip.Unmap().WithZone(""); ip.String() {
	case "100.100.100.200", "fd00:ec2::254", "fd20:ce::254":
		return true
	}
	return ip.IsLinkLocalUnicast()
}
