package config

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Private-use characters, which mean nothing to YAML or to a user.
const markerStart, markerEnd = "\ue000", "\ue001"

var (
	reference     = regexp.MustCompile(`\$?\$\{[^{}\n"']*\}`)
	referenceBody = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)(:-(.*))?\}$`)
	marker        = regexp.MustCompile(markerStart + `\d+` + markerEnd)
)

// hideReferences swaps each ${NAME} for a marker before parsing. Its braces
// would otherwise break a {key: value} mapping; and because values go in only
// after parsing, nothing in one can be taken for YAML.
func (d *document) hideReferences(text string) string {
	d.references = map[string]string{}
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		key := markerStart + strconv.Itoa(len(d.references)) + markerEnd
		d.references[key] = written
		return key
	})
}

// expand returns a scalar's text with its variables filled in.
func (d *document) expand(node *yaml.Node) string {
	return marker.ReplaceAllStringFunc(node.Value, func(key string) string {
		written := d.references[key]
		if strings.HasPrefix(written, "$$") {
			return written[1:]
		}
		match := referenceBody.FindStringSubmatch(written)
		if match == nil {
			d.problemf(node, "a ${…} here does not name a variable; write ${NAME} or ${NAME:-default}, or $${ for the text ${")
			return ""
		}
		name, hasDefault, fallback := match[1], match[2] != "", match[3]
		value, set := d.environment(name)
		if value == "" && hasDefault {
			return fallback
		}
		if !set {
			d.problemf(node, "the environment variable %s is not set; set it, or write ${%s:-default}", name, name)
		}
		return value
	})
}
