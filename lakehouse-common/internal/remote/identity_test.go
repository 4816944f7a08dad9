package remote

import (
	"errors"
	"testing"
)

// Only the rule is called: no connection is made.
func TestLinkLocalAddressesAreRefused(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.0.7:80": true, "[::ffff:169.254.0.7]:80": true, "[fe80::7%eth0]:80": true, "[fd00:ec2::254%eth0]:80": true,
		"127.0.0.1:80": false, "[::1]:80": false, "192.0.2.1:443": false,
	} {
		if err := RefuseInstanceMetadata("tcp", address, nil); errors.Is(err, errInstanceMetadata) != refused || (err != nil) != refused {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
