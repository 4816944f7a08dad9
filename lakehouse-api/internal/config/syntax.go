package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// It comes with text that is copied from a web page, and is not a space to YAML.
const (
	noBreakSpace       = '\u00a0'
	noBreakSpaceAdvice = "replace the no-break spaces on this line with plain ones"
)

var (
	errorLine       = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAlias    = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	indentedWithTab = regexp.MustCompile(`^ *\t`)
	needsQuotes     = regexp.MustCompile("(?:: |- |[\\[,]) *[*@%`]")
	windowsPath     = regexp.MustCompile(`"[A-Za-z]:\\`)
)

// decode returns the file as UTF-8 with plain line ends, however an editor saved it.
func (d *document) decode(content []byte) (string, error) {
	fallback := encoding.Nop
	// UTF-16 with no byte order mark shows by the zero half of its first character.
	if len(content) > 1 && content[1] == 0 {
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if len(content) > 1 && content[0] == 0 {
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), content)
	if err != nil {
		return "", fmt.Errorf("%s: %w; save the file as UTF-8", d.path, err)
	}
	content = bytes.TrimRight(content, "\x1a") // The end-of-file mark of old Windows tools.
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), "\n")
	for i, line := range lines {
		switch {
		case utf8.ValidString(line):
		case strings.HasPrefix(strings.TrimSpace(line), "#"):
			lines[i] = strings.ToValidUTF8(line, "?")
		default:
			return "", fmt.Errorf("%s:%d: this line is not UTF-8; save the file as UTF-8", d.path, i+1)
		}
	}
	return strings.Join(lines, "\n"), nil
}

// parse returns the file's top node, or nil if it has none.
func (d *document) parse(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(d.hideReferences(text)))
	var root *yaml.Node
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(err, strings.Split(text, "\n"))
		case len(next.Content) == 0 || isEmpty(next.Content[0]):
		case root != nil:
			return nil, fmt.Errorf(`%s: a second YAML document begins here; remove the "---" before it`, d.place(next.Content[0]))
		case isCircular(next.Content[0], map[*yaml.Node]bool{}):
			return nil, fmt.Errorf("%s: an alias refers to the value that holds it; write that value out", d.path)
		default:
			root = next.Content[0]
		}
	}
}

// isCircular marks a node true while it is inside it, and false once it is known to be sound.
func isCircular(node *yaml.Node, inside map[*yaml.Node]bool) bool {
	node = resolve(node)
	if entered, seen := inside[node]; seen {
		return entered
	}
	inside[node] = true
	for _, child := range node.Content {
		if isCircular(child, inside) {
			return true
		}
	}
	inside[node] = false
	return false
}

// syntaxError adds the likely fix to the parser's message. It quotes nothing
// from the file, where the line at fault may hold a secret.
func (d *document) syntaxError(err error, lines []string) error {
	cause, line := err.Error(), 1
	if match := errorLine.FindStringSubmatch(cause); match != nil {
		cause = cause[len(match[0]):]
		if number, err := strconv.Atoi(match[1]); err == nil {
			line = number
		}
	}
	if match := unknownAlias.FindStringSubmatch(cause); match != nil {
		cause = "a value starts with *"
		for line < len(lines) && !strings.Contains(lines[line-1], "*"+match[1]) {
			line++
		}
	}
	// The parser can name a line next to the one at fault.
	for _, number := range []int{line, line + 1, line - 1} {
		if number < 1 || number > len(lines) {
			continue
		}
		if advice := adviceFor(lines[number-1]); advice != "" {
			return fmt.Errorf("%s:%d: not valid YAML: %s; %s", d.path, number, cause, advice)
		}
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s; check the indentation and the quotes here and in the lines nearby", d.path, line, cause)
}

func adviceFor(line string) string {
	switch {
	case indentedWithTab.MatchString(line):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "remove the ``` lines, which belong to the page that this was copied from"
	case strings.ContainsRune(line, noBreakSpace):
		return noBreakSpaceAdvice
	case needsQuotes.MatchString(line):
		return `put a value that starts with * or @ in quotes, as in schedule: "*/5 * * * *"`
	case windowsPath.MatchString(line):
		return "put a path with backslashes in single quotes"
	default:
		return ""
	}
}
