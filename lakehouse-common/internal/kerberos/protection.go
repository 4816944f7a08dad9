package kerberos

import (
	"slices"
	"strings"

	"lakehouse/common/internal/settings"
)

// Protection is a set of SASL's security layers, with the bits of RFC 4752.
type Protection byte

// The layers, which Hadoop calls authentication, integrity and privacy.
const (
	Plain Protection = 1 << iota
	Signed
	Encrypted
)

func protectionNames() []string { return []string{"authentication", "integrity", "privacy"} }

// ParseProtection reads a setting such as hadoop.rpc.protection, and returns the layers that will do in order
// of preference: those named, then any that are stronger. With none named, all will do.
func ParseProtection(problems *settings.Reader, key string, names []string) (accepted []Protection) {
	for _, name := range names {
		if bit := slices.Index(protectionNames(), strings.ToLower(name)); bit >= 0 {
			accepted = append(accepted, 1<<bit)
		} else {
			problems.Problemf("%s holds %q; use authentication, integrity or privacy", key, name)
		}
	}
	if len(accepted) == 0 {
		accepted = []Protection{Plain}
	}
	for _, layer := range []Protection{Signed, Encrypted} {
		if layer > slices.Min(accepted) && !slices.Contains(accepted, layer) {
			accepted = append(accepted, layer)
		}
	}
	return accepted
}

func (p Protection) String() string {
	var names []string
	for bit, name := range protectionNames() {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}
