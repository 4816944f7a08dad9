package settings

import (
	"net/url"
	"slices"
	"strings"
)

const maxQuoteLength = 300

// Quote prepares a server's words for an error message: on one line, short,
// and without the secrets, which some servers echo.
func Quote(text string, secrets ...string) string {
	var spellings []string
	for _, secret := range secrets {
		if secret != "" {
			spellings = append(spellings, secret, url.QueryEscape(secret))
		}
	}
	// Longest first, so that a secret that starts with another is removed whole.
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	for _, spelling := range spellings {
		text = strings.ReplaceAll(text, spelling, "[redacted]")
	}
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > maxQuoteLength {
		return string(runes[:maxQuoteLength]) + "…"
	}
	return text
}
