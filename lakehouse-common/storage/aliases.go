package storage

import "strings"

// NewAliasedPathMap is NewPathMap for stores that have several names. aliases maps each other prefix to
// the usual one, and a move applies under every name of the place that it is from.
func NewAliasedPathMap(moves, aliases map[string]string) PathMap {
	usual := NewPathMap(aliases)
	prefixes := usual.Prefixes()
	for _, move := range NewPathMap(moves).rules {
		from, to := usual.Resolve(move.from), usual.Resolve(move.to)
		prefixes[from] = to
		for _, alias := range usual.rules {
			if rest, ok := strings.CutPrefix(from, alias.to); ok {
				prefixes[alias.from+rest] = to
			}
		}
	}
	return NewPathMap(prefixes)
}
