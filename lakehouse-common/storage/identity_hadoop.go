package storage

import (
	"path"
	"strings"
)

// hadoopIdentity spells what follows the scheme's colon as Hadoop resolves it: without the default
// port, and without empty or dotted segments. Only a cluster's settings say which names are its own.
func hadoopIdentity(whole, scheme, rest string) string {
	authority, inner := "", rest
	if afterSlashes, ok := strings.CutPrefix(rest, "//"); ok {
		authority, _, _ = strings.Cut(afterSlashes, "/")
		inner = afterSlashes[len(authority):]
	}
	cleaned, host := inner, strings.TrimSuffix(authority, ":8020")
	if strings.Contains(inner, "//") || strings.Contains(inner, "/.") {
		if cleaned = path.Clean(inner); cleaned != "/" && strings.HasSuffix(inner, "/") {
			cleaned += "/"
		}
	}
	if cleaned == inner && host == authority && inner != rest && strings.HasPrefix(whole, scheme) {
		return whole
	}
	return scheme + "://" + host + cleaned
}
