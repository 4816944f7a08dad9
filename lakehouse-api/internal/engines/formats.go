package engines

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

type option struct{ key, value string }

// options keep the order in which they were set, which is the order to read them in.
type options []option

// set ignores an empty value, and a key that is set already.
func (o *options) set(key, value string) {
	if value != "" && !slices.ContainsFunc(*o, func(other option) bool { return other.key == key }) {
		*o = append(*o, option{key, value})
	}
}

func (o *options) add(prefix string, more options) {
	for _, option := range more {
		o.set(prefix+option.key, option.value)
	}
}

func (o options) keys() []string {
	keys := make([]string, len(o))
	for i, option := range o {
		keys[i] = option.key
	}
	return keys
}

func (o options) lines(format string, quote func(string) string) []string {
	lines := make([]string, len(o))
	for i, option := range o {
		lines[i] = fmt.Sprintf(format, quote(option.key), quote(option.value))
	}
	return lines
}

func joinLines(lines ...[]string) string {
	return strings.Join(slices.Concat(lines...), "\n") + "\n"
}

// propertiesText is in ASCII, because Spark reads such a file as UTF-8 and Trino as Latin-1.
func propertiesText(all options) string {
	var text strings.Builder
	for _, option := range all {
		text.WriteString(escapeProperty(option.key, " =:#!") + "=" + escapeProperty(option.value, "") + "\n")
	}
	return text.String()
}

func escapeProperty(text, special string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch r := rune(unit); {
		case r < ' ' || r >= unicode.MaxASCII:
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		case r == '\\' || strings.ContainsRune(special, r):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func sqlName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// jsonString is also a string in HOCON.
func jsonString(text string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}

// yamlLines quotes every value, so that whatever replaces a placeholder stays a string.
func yamlLines(indent string, all options) []string {
	lines := make([]string, len(all))
	for i, option := range all {
		lines[i] = indent + yamlKey(option.key) + ": " + strconv.Quote(option.value)
	}
	return lines
}

var plainYAMLKey = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// Go's escapes are all YAML's too, and cover the control characters that YAML forbids and JSON allows.
func yamlKey(key string) string {
	if plainYAMLKey.MatchString(key) {
		return key
	}
	return strconv.Quote(key)
}
