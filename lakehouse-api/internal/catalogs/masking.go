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
	"lakehouse/common/catalog"
)

// Mask stands in for a secret wherever one would be shown.
const Mask = "********"

// Replacing a shorter secret would garble messages, and so spell it out.
const minRedactedLength = 4

var (
	// Each is what comes before a secret, the secret, and "@".
	secretsBeforeHost = []*regexp.Regexp{
		// It runs to the last "@", because people leave "@" and "/" in passwords unescaped.
		regexp.MustCompile(`(://[^/:\s]*:)(.+)@`),
		// A token in place of a user. Under other schemes, such as abfss, this part is no secret.
		regexp.MustCompile(`(?i)(https?://)([^/:\s]+)@`),
		// An address with its scheme left out or mistyped is saved all the same.
		regexp.MustCompile(`(?m)^(\s*(?:\w+:/)?[^/:\s]+:)([^/\\\s]+)@`),
		regexp.MustCompile(`(oracle:\w+:[^/@\s]+/)(.+)@`),
	}
	parameterInAddress = regexp.MustCompile(`((?:^|[?&;\s])([\w.-]+)=)([^&;\n]+)`)
	// Properties that decide where secrets are sent, or who is trusted to be there.
	addressKey = regexp.MustCompile(`(?i)(^|[._-])(ur[il]s?|endpoint|proxy|host|port|ssl|tls)($|[._-])`)
)

// mask returns a property's value as it may be shown, and the parts that it hid.
func mask(key, value string) (shown string, hidden []string) {
	if value != "" && catalog.IsSecret(key) {
		// An OAuth2 credential is id:secret, and a header may be "Bearer token".
		return Mask, []string{value, value[strings.LastIndexAny(value, ": ")+1:]}
	}
	return maskAddress(value)
}

func maskAddress(address string) (shown string, hidden []string) {
	for _, pattern := range secretsBeforeHost {
		address = pattern.ReplaceAllStringFunc(address, func(text string) string {
			parts := pattern.FindStringSubmatch(text)
			hidden = append(hidden, parts[2])
			return parts[1] + Mask + "@"
		})
	}
	var maskParameter func(text string) string
	maskParameter = func(text string) string {
		parts := parameterInAddress.FindStringSubmatch(text)
		if !catalog.IsSecret(parts[2]) {
			// Its value runs over any parameters that follow it after a space.
			return parts[1] + parameterInAddress.ReplaceAllStringFunc(parts[3], maskParameter)
		}
		hidden = append(hidden, parts[3])
		return parts[1] + Mask
	}
	shown = parameterInAddress.ReplaceAllStringFunc(address, maskParameter)
	return shown, hidden
}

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
		if _, hidden := mask(key, edit.Properties[key]); !slices.Contains(hidden, Mask) {
			continue
		}
		if edit.Properties[key] != saved.Properties[key] {
			return edit, secretRequired(key, "it holds the mask "+Mask+", which can only stand for a saved value that is not changed")
		}
		if moved != "" {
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
	shown, _ := splitSecrets(edit.Properties)
	keys := slices.Concat(slices.Sorted(maps.Keys(shown)), slices.Sorted(maps.Keys(saved.Properties)))
	for _, key := range keys {
		if addressKey.MatchString(key) && shown[key] != saved.Properties[key] {
			return key
		}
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
