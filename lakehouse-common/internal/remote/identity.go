package remote

import (
	"errors"
	"net/netip"
	"syscall"
)

// InstanceIdentity is the property that lets a catalog act as the machine it runs
// on. Without it no driver asks a cloud's instance metadata address.
const InstanceIdentity = "use-instance-identity"

var errInstanceMetadata = errors.New("an instance metadata address")

// refuseInstanceMetadata keeps an endpoint, which a REST catalog can vend, from
// leading to the machine's own credentials. It sees the address after any lookup.
func refuseInstanceMetadata(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	// The clouds' services are link-local, but for Alibaba's, and Amazon's and Google's on IPv6.
	switch ip := target.Addr().Unmap(); ip.String() {
	case "100.100.100.200", "fd00:ec2::254", "fd20:ce::254":
		return errInstanceMetadata
	default:
		if ip.IsLinkLocalUnicast() {
			return errInstanceMetadata
		}
	}
	return nil
}
