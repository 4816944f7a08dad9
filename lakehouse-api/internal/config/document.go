package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"lakehouse/api/internal/catalogs"
)

// document reads values from YAML nodes, and gathers mistakes with their
// lines. Scalars stay the text that was written: 0.10 and 007 are not numbers.
type document struct {
	path        string
	environment Environment
	references  map[string]string
	problems    []error
}

type entry struct {
	key         string
	name, value *yaml.Node
}

func (d *document) place(node *yaml.Node) string {
	return fmt.Sprintf("%s:%d", d.path, node.Line)
}

func (d *document) problemf(node *yaml.Node, format string, args ...any) {
	d.problems = append(d.problems, fmt.Errorf("%s: %s", d.place(node), fmt.Sprintf(format, args...)))
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isEmpty(node *yaml.Node) bool {
	return node == nil || node.Tag == "!!null" && node.Anchor == ""
}

// entries returns a mapping's keys and values, with those that << merges in.
func (d *document) entries(node *yaml.Node, what string) []entry {
	if isEmpty(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		d.problemf(node, `%s must be lines of "key: value", with a space after each colon`, what)
		return nil
	}
	var own, merged []entry
	find := func(key string) int { return slices.IndexFunc(own, func(e entry) bool { return e.key == key }) }
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := resolve(pair[0]), resolve(pair[1])
		if name.Tag == "!!merge" {
			for _, source := range itemsOf(value) {
				merged = append(merged, d.entries(resolve(source), "what << merges")...)
			}
			continue
		}
		key := d.text(name, "a key of "+what)
		if earlier := find(key); earlier >= 0 {
			shown, _ := catalogs.CutName(key)
			d.problemf(name, "%q is already set on line %d; remove one of the two", shown, own[earlier].name.Line)
			continue
		}
		own = append(own, entry{key, name, value})
	}
	for _, inherited := range merged {
		if find(inherited.key) < 0 {
			own = append(own, inherited)
		}
	}
	return own
}

// itemsOf takes a single value for a list of one.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// fields returns the values of a mapping that takes only the valid keys.
func (d *document) fields(node *yaml.Node, what string, valid ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for _, entry := range d.entries(node, what) {
		if slices.Contains(valid, entry.key) {
			fields[entry.key] = entry.value
		} else if d.isName(node, entry, what) {
			d.problemf(entry.name, "unknown key %q in %s; %s (the keys are %s)", entry.key, what, suggest(entry.key, valid), strings.Join(valid, ", "))
		}
	}
	return fields
}

// isName refuses, without repeating it, a key that a slip has made out of a
// value, which may be a secret: {token:abc} has one key, and {token: a,bc} two.
func (d *document) isName(mapping *yaml.Node, e entry, what string) bool {
	switch name, runsOn := catalogs.CutName(e.key); {
	case strings.ContainsRune(e.key, noBreakSpace):
		d.problemf(e.name, "the key %q in %s is not valid; %s", name, what, noBreakSpaceAdvice)
	case runsOn:
		d.problemf(e.name, `the key %q in %s runs on into its value; write "key: value", with no space in the key and one after the colon`, name, what)
	case mapping.Style&yaml.FlowStyle != 0 && isEmpty(e.value):
		d.problemf(e.name, `%s has a key with no value; put a value that holds a comma in quotes, and write an empty one as ""`, what)
	default:
		return true
	}
	return false
}

func suggest(key string, valid []string) string {
	isProperty := strings.Contains(key, ".") || slices.Contains([]string{"uri", "warehouse", "locations", "token", "credential", "catalog-name"}, key)
	if isProperty && slices.Contains(valid, "properties") {
		return `move it under "properties"`
	}
	distance := func(to string) int { return levenshtein.ComputeDistance(strings.ToLower(key), to) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(len(key), len(nearest))/2 {
		return "remove it, or check its indentation"
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

func (d *document) text(node *yaml.Node, what string) string {
	switch {
	case isEmpty(node):
		return ""
	case node.Kind != yaml.ScalarNode:
		d.problemf(node, "%s must be a single value; if it starts with [ or {, put it in quotes", what)
		return ""
	case !strings.HasPrefix(node.Tag, "!!") || node.Tag == "!!null":
		// YAML has taken the first word for a tag or an anchor, and would drop it.
		d.problemf(node, "%s starts with ! or &; put it in quotes", what)
		return ""
	case node.Style == 0 && strings.IndexAny(node.Value, "“”‘’„") == 0:
		d.problemf(node, `%s is in curly quotes, which would become part of it; use plain ones: "`, what)
		return ""
	default:
		return d.expand(node)
	}
}

func (d *document) list(node *yaml.Node, what string) []string {
	if isEmpty(node) {
		return nil
	}
	var items []string
	for _, item := range itemsOf(node) {
		items = append(items, d.text(resolve(item), "each item of "+what))
	}
	return items
}

func (d *document) boolean(node *yaml.Node, what string) bool {
	switch text := d.text(node, what); strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
		return false
	default:
		d.problemf(node, "%s is %q; use true or false", what, text)
		return false
	}
}
