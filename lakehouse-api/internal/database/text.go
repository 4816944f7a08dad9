package database

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// Names and properties in a lake can hold any bytes. PostgreSQL refuses NUL and
// invalid UTF-8, and SQLite's LIKE and LENGTH stop at NUL. So on both, such a
// byte is stored as one of 256 private-use characters, and restored when read.
const firstEscape = 0x10FE00

// escapeLead is how the UTF-8 of each of those characters starts.
const escapeLead = "\xf4\x8f"

func isEscape(r rune) bool { return r >= firstEscape && r <= firstEscape+0xFF }

func escape(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 && !strings.Contains(text, escapeLead) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || isEscape(r) || r == utf8.RuneError && size == 1 {
			for _, b := range []byte(text[:size]) {
				escaped.WriteRune(firstEscape + rune(b))
			}
		} else {
			escaped.WriteRune(r)
		}
		text = text[size:]
	}
	return escaped.String()
}

func unescape(stored string) string {
	if !strings.Contains(stored, escapeLead) {
		return stored
	}
	var text strings.Builder
	for _, r := range stored {
		if isEscape(r) {
			text.WriteByte(byte(r - firstEscape))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// maxKeyBytes, escaped, still fits PostgreSQL's limit of about 2,700 bytes for an entry of an index.
const maxKeyBytes = 512

// Key returns a text of bounded length that is equal only for equal texts. Use
// it for an indexed column that is compared and never shown.
func Key(text string) string {
	if len(text) <= maxKeyBytes {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return text[:maxKeyBytes] + hex.EncodeToString(sum[:])
}
