package catalog

import (
	"regexp"
	"strings"
)

var (
	secretWord = regexp.MustCompile(
		`secret|passw|pwd|passphrase|token|credential|authorization|bearer|jwt|connection.?string|(^|[._-])sas([._-]|$)|key($|\.)|private.?key`)
	// Such as token-refresh-enabled and oauth2.token-url, which only speak of a secret.
	settingAboutSecret = regexp.MustCompile(`[._-](enabled|uri|url|endpoint|ms|type|provider)$`)
)

// IsSecret reports whether a property's value must be encrypted and never
// shown. It errs towards yes: any header, for one, can carry a key.
func IsSecret(key string) bool {
	key = strings.ToLower(strings.TrimSpace(key))
	return strings.HasPrefix(key, "header.") || secretWord.MatchString(key) && !settingAboutSecret.MatchString(key)
}
