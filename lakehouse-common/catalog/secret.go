package catalog

import (
	"regexp"
	"strings"
)

var (
	secretWord = regexp.MustCompile(
		`secret|passw|pwd|passphrase|token|credential|authorization|bearer|jwt|connection.?string|(^|[._-])sas([._-]|$)|key($|\.)|private.?key`)
	// Names that no driver reads, and that come along with pasted settings and signed addresses.
	secretName = regexp.MustCompile(`(^|[._-])(pass|sig|signature|auth|cookie)$|(^|\.)headers?\.`)
	// Such as token-refresh-enabled and oauth2.token-url, which only speak of a secret.
	settingAboutSecret = regexp.MustCompile(`[._-](enabled|uri|url|endpoint|ms|type|provider)$`)
	// Names that only look like a secret's. The form and the engines' settings need their values.
	publicName = regexp.MustCompile(`^(header\.x-iceberg-access-delegation|gcs\.(no-auth|credentials-path|oauth2\.token-expires-at)|` +
		`adls\.auth\.shared-key\.account\.name)$`)
)

// IsSecret reports whether a property's value must be encrypted and never
// shown. It errs towards yes: any header, for one, can carry a key.
func IsSecret(key string) bool {
	key = strings.ToLower(strings.TrimSpace(key))
	if publicName.MatchString(key) {
		return false
	}
	return secretName.MatchString(key) || secretWord.MatchString(key) && !settingAboutSecret.MatchString(key)
}
