package catalogs

import (
	"regexp"
	"strings"

	"lakehouse/common/catalog"
)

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
	// An address whose hosts are followed by parameters. An "@" in those, as in user=me@corp, ends no password.
	beforeParameters = regexp.MustCompile(`^\s*[\w:+]+://(?:[^/@\s]+@)?(?:(?:[\w.-]+|\[[\w:.]+\])(?::\d+)?,?)+(?:/[^?;@\s]*)?[?;][\w.-]+=`)
	parameterName    = regexp.MustCompile(`(^|[?&;,(\s])([\w.-]+)=`)
	quotedValue      = regexp.MustCompile(`^(?:\{(?:[^}]|\}\})*\}|'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*")`)
	// A key or a service account's file, in whichever field it was pasted.
	keyMaterial = regexp.MustCompile(`PRIVATE KEY-----|"(private_key|client_secret|refresh_token)"\s*:`)
	// The parts of a secret that a server may repeat by themselves.
	secretInJSON = regexp.MustCompile(`"(?:private_key|client_secret|refresh_token)"\s*:\s*"([^"]+)"`)
)

// mask returns a property's value as it may be shown, and the parts that it hid.
func mask(key, value string) (shown string, hidden []string) {
	if value == "" || !catalog.IsSecret(key) && !keyMaterial.MatchString(value) {
		return maskAddress(value)
	}
	// An OAuth2 credential is id:secret, and a header may be "Bearer token".
	hidden = []string{value, value[strings.LastIndexAny(value, ": ")+1:]}
	for _, match := range secretInJSON.FindAllStringSubmatch(value, -1) {
		hidden = append(hidden, match[1])
	}
	_, parts := maskParameters(value)
	return Mask, append(hidden, parts...)
}

func maskAddress(address string) (shown string, hidden []string) {
	head := address
	if start := beforeParameters.FindString(address); start != "" && !strings.Contains(address[len(start):], "://") {
		head = start
	}
	tail := address[len(head):]
	for _, pattern := range secretsBeforeHost {
		head = pattern.ReplaceAllStringFunc(head, func(text string) string {
			parts := pattern.FindStringSubmatch(text)
			hidden = append(hidden, parts[2])
			return parts[1] + Mask + "@"
		})
	}
	shown, parameters := maskParameters(head + tail)
	return shown, append(hidden, parameters...)
}

func maskParameters(text string) (shown string, hidden []string) {
	var masked strings.Builder
	for {
		match := parameterName.FindStringSubmatch(text)
		if match == nil {
			return masked.String() + text, hidden
		}
		before, after, _ := strings.Cut(text, match[0])
		masked.WriteString(before + match[0])
		text = after
		if end := valueEnd(match[1], after); end > 0 && catalog.IsSecret(match[2]) {
			masked.WriteString(Mask)
			hidden, text = append(hidden, after[:end]), after[end:]
		}
	}
}

// valueEnd goes by what came before the parameter: ";" is ordinary text after "?", and "&" after ";".
func valueEnd(separator, rest string) int {
	ends := "&;\n"
	switch separator {
	case "?", "&":
		ends = "&\n"
	case ";":
		ends = ";\n"
	case "(", ",":
		ends = ")\n"
	}
	start := len(quotedValue.FindString(rest))
	if end := strings.IndexAny(rest[start:], ends); end >= 0 {
		return start + end
	}
	return len(rest)
}
