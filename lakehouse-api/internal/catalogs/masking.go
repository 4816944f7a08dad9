package catalogs

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lakehouse/api/internal/server"
)

// Mask stands in for a secret wherever one would be shown.
const Mask = "********"

// Replacing a shorter secret would garble messages, and so spell it out.
const minRedactedLength = 4

var (
	// Properties that decide where secrets are sent, or who is trusted to be there. A database
	// driver has too many of those to name, so all of its settings but the login count.
	addressKey = regexp.MustCompile(`(?i)(ur[il]s?|port)($|[._-])|endpoint|proxy|host|ssl|tls|address|authority|scheme|conf-dir|krb5|` +
		`fs\.default|nameservices|namenodes|connection.?string|account[.-]name|tenant|^jdbc\.`)
	jdbcLogin = regexp.MustCompile(`^jdbc\.(user|password|schema-version)$`)
	// An Azure path names the server that it is on.
	azureKey = regexp.MustCompile(`^(adls|hadoop\.fs\.azure)\.`)
)

// CutName returns a key up to where it runs on into a value, as token=abc
// does. Keys are shown and stored in the clear, and the rest may be a secret.
func CutName(key string) (name string, runsOn bool) {
	key = strings.TrimSpace(key)
	if end := strings.IndexFunc(key, func(r rune) bool { return r == ':' || r == '=' || unicode.IsSpace(r) }); end >= 0 {
		return key[:end], true
	}
	return key, false
}

// splitSecrets returns the properties as they may be shown, and the full
// values of those that had something to hide.
func splitSecrets(properties map[string]string) (shown, secret map[string]string) {
	shown, secret = map[string]string{}, map[string]string{}
	for key, value := range properties {
		if shown[key], _ = mask(key, value); shown[key] != value {
			secret[key] = value
		}
	}
	return shown, secret
}

// keepSecrets fills in the secrets that an edit left masked. It refuses if an
// address changed: anyone who can edit could otherwise have a secret sent to them.
func (s *Service) keepSecrets(edit Definition, saved record) (Definition, error) {
	edit.Properties = maps.Clone(edit.Properties)
	moved := changedAddress(edit, saved)
	for _, key := range slices.Sorted(maps.Keys(edit.Properties)) {
		if _, hidden := mask(key, edit.Properties[key]); !slices.Contains(hidden, Mask) && edit.Properties[key] != Mask {
			continue
		}
		if edit.Properties[key] != saved.Properties[key] {
			return edit, secretRequired(key, "it holds the mask "+Mask+", which can only stand for a saved value that is not changed")
		}
		if moved := cmp.Or(moved, changedAzurePath(key, edit, saved)); moved != "" {
			return edit, secretRequired(key, moved+" has changed, and a saved secret is never sent to a new address")
		}
		known, err := s.definitionOf(saved)
		if err != nil {
			return edit, secretRequired(key, err.Error())
		}
		edit.Properties[key] = known.Properties[key]
	}
	return edit, nil
}

func secretRequired(key, reason string) error {
	return &server.Error{Code: server.CodeSecretRequired, Location: propertyLocation(key), Message: "enter " + key + " in full: " + reason}
}

// changedAddress names a setting that now points somewhere else, or returns "".
func changedAddress(edit Definition, saved record) string {
	if driverName(edit.Type) != driverName(saved.Type) {
		return "the type"
	}
	keys := slices.Concat(slices.Sorted(maps.Keys(edit.Properties)), slices.Sorted(maps.Keys(saved.Properties)))
	for _, key := range keys {
		// Compared unmasked: a connection string that is typed anew holds its address behind the mask.
		if addressKey.MatchString(key) && !jdbcLogin.MatchString(key) && edit.Properties[key] != saved.Properties[key] {
			return key
		}
	}
	return ""
}

func changedAzurePath(secret string, edit Definition, saved record) string {
	if !azureKey.MatchString(secret) {
		return ""
	}
	for _, key := range []string{"warehouse", "locations", scanLocations} {
		if edit.Properties[key] != saved.Properties[key] {
			return key
		}
	}
	if !maps.Equal(edit.PathMap, saved.PathMap) {
		return "path_map"
	}
	return ""
}

// newRedactor returns a replacer that takes a catalog's secrets out of a message.
func newRedactor(properties map[string]string) *strings.Replacer {
	var spellings []string
	for key, value := range properties {
		_, hidden := mask(key, strings.TrimSpace(value))
		for _, secret := range hidden {
			if len(secret) < minRedactedLength {
				continue
			}
			decoded, _ := url.PathUnescape(secret)
			spellings = append(spellings, secret, url.QueryEscape(secret), cmp.Or(decoded, secret))
		}
	}
	// Longest first, so that a secret that holds another is replaced whole.
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, Mask)
	}
	return strings.NewReplacer(pairs...)
}
