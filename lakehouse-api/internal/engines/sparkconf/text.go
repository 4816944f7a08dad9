package sparkconf

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/kballard/go-shellquote"
	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lakehouse/common/catalog"
)

// setting is a value, and the name under which the text gave it.
type setting struct {
	key, value string
	// variable is a part of the value that stands for something the text does not hold.
	variable string
	// tidied is set if quotes or a comment were removed, which Spark would have kept.
	tidied bool
}

var (
	// What editors and web pages leave in pasted text.
	plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ", "\u200b", "", "\ufeff", "", "\x1a", "")

	commandOption   = regexp.MustCompile(`(^|\s)(--conf|-c|--keytab|--principal|--proxy-user)[\s=]`)
	trailingComment = regexp.MustCompile(`\s+#(\s.*)?$`)
	commentLine     = regexp.MustCompile(`(?m)^[ \t]*#.*\n`)
	surrogatePair   = regexp.MustCompile(`(?i)\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})`)
	quoted          = regexp.MustCompile(`(?s)^(?:"(.*)"|'(.*)'|“(.*)”|‘(.*)’)$`)
	shellVariable   = regexp.MustCompile("\\$\\{[^}]*\\}|\\$[A-Za-z_]\\w*|\\$\\([^)]*\\)?|`[^`]*`?")
	// Spark's variables, the usual ways to write a blank, and what Spark's own pages show for a secret.
	blank     = regexp.MustCompile(`\$\{[^}]*\}|\{\{[^}]*\}\}|<[A-Za-z][\w .:-]*>|^\*{4,}(\(redacted\))?$`)
	reference = regexp.MustCompile(`\$\{(spark\.[^}]+)\}`)

	keyOfOption = map[string]string{"--keytab": "spark.kerberos.keytab", "--principal": "spark.kerberos.principal", "--proxy-user": proxyUserKey}
)

const proxyUserKey = "--proxy-user"

// read returns the settings by name. Of two with one name the later wins, as in Spark.
// Its errors give a line's number and never its text, which can hold a secret.
func read(content []byte) (map[string]setting, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil || strings.ContainsRune(string(content), 0) {
		return nil, errors.New("this is not text that can be read; save it as UTF-8")
	}
	settings := map[string]setting{}
	lines := strings.Split(plainText.Replace(string(content)), "\n")
	for first := 0; first < len(lines); {
		statement, count := statementAt(lines[first:])
		readStatement := readProperty
		if isCommand(statement) {
			readStatement = readCommand
		}
		found, err := readStatement(statement)
		if err != nil {
			return nil, fmt.Errorf("line %d %w", first+1, err)
		}
		for _, one := range found {
			settings[one.key] = one
		}
		first += count
	}
	return withReferences(settings), nil
}

// statementAt returns the first line with those that continue it, and how many there are.
func statementAt(lines []string) (statement string, count int) {
	if first := strings.TrimSpace(lines[0]); strings.HasPrefix(first, "#") || strings.HasPrefix(first, "!") {
		return "", 1
	}
	var joined []string
	for _, line := range lines {
		// A space after the backslash cannot be seen, and is never meant.
		line = strings.TrimRight(line, " \t")
		joined = append(joined, line)
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 0 {
			break
		}
	}
	return strings.TrimSpace(strings.Join(joined, "\n")) + "\n", len(joined)
}

func isCommand(statement string) bool {
	return commandOption.MatchString(statement) && !strings.HasPrefix(strings.TrimLeft(statement, `"'`), "spark.")
}

func readProperty(statement string) ([]setting, error) {
	if !strings.HasPrefix(strings.TrimLeft(statement, `"'`), "spark.") {
		return nil, nil
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes([]byte(surrogatePair.ReplaceAllStringFunc(statement, joinSurrogates)))
	if err != nil {
		return nil, errors.New(`has a backslash that starts no escape, as in C:\users; write each backslash twice`)
	}
	var found []setting
	for key, value := range parsed.Map() {
		value = strings.TrimSpace(value)
		plainKey := unquote(key)
		if plainKey != key { // A line of JSON, as EMR and Livy take their settings.
			value = unquote(strings.TrimSuffix(value, ","))
		}
		tidy := value
		// A secret is taken at its word, unless quotes show where it ends.
		if bare := trailingComment.ReplaceAllString(value, ""); !catalog.IsSecret(plainKey) && !quoted.MatchString(value) || quoted.MatchString(bare) {
			tidy = bare
		}
		tidy = unquote(tidy)
		found = append(found, setting{key: plainKey, value: tidy, tidied: tidy != value})
	}
	return found, nil
}

// The library decodes each half of a pair by itself, and so loses the character.
func joinSurrogates(escape string) string {
	if escape == `\\` {
		return escape
	}
	high, _ := strconv.ParseUint(escape[2:6], 16, 16)
	low, _ := strconv.ParseUint(escape[8:], 16, 16)
	return string(utf16.DecodeRune(rune(high), rune(low)))
}

func unquote(text string) string {
	if match := quoted.FindStringSubmatch(text); match != nil {
		return strings.Join(match[1:], "")
	}
	return text
}

func readCommand(statement string) (found []setting, err error) {
	// People switch off one option of many this way, and mean the rest to stay.
	statement = commentLine.ReplaceAllString(statement, "")
	words, err := shellquote.Split(statement)
	if err != nil {
		// The quote may be an apostrophe in a comment.
		words, err = shellquote.Split(trailingComment.ReplaceAllString(strings.TrimSpace(statement), ""))
	}
	if err != nil {
		return nil, errors.New("starts a command with a quote that is not closed; close it")
	}
	for i := 0; i < len(words) && !strings.HasPrefix(words[i], "#"); i++ {
		option, value, attached := strings.Cut(words[i], "=")
		key := keyOfOption[option]
		if key == "" && option != "--conf" && option != "-c" {
			continue
		}
		if !attached && i+1 < len(words) {
			i++
			value = words[i]
		}
		if key == "" {
			if key, value, _ = strings.Cut(value, "="); !strings.HasPrefix(key, "spark.") {
				continue
			}
		}
		found = append(found, setting{key: key, value: strings.TrimSpace(value), variable: expandedIn(statement, value)})
	}
	return found, nil
}

// expandedIn returns a part of the value that the shell would have replaced.
func expandedIn(command, value string) string {
	expanding := literalSpans.ReplaceAllStringFunc(command, func(span string) string {
		if span[0] == '"' {
			return strings.ReplaceAll(span, `\$`, "")
		}
		return " "
	})
	for _, variable := range shellVariable.FindAllString(value, -1) {
		if strings.Contains(expanding, variable) {
			return variable
		}
	}
	return ""
}

var literalSpans = regexp.MustCompile(`(?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"`)

// maxReferenced keeps a few references to a long value from filling the memory.
const maxReferenced = 4096

// withReferences fills in ${spark.x} from the text itself. Nothing is ever taken from
// this server's environment, which is not Spark's and holds the server's own secrets.
func withReferences(settings map[string]setting) map[string]setting {
	resolved := make(map[string]setting, len(settings))
	for key, one := range settings {
		room := maxReferenced
		one.value = reference.ReplaceAllStringFunc(one.value, func(text string) string {
			other, ok := settings[text[2:len(text)-1]]
			if room -= len(other.value); !ok || room < 0 {
				return text
			}
			return other.value
		})
		if !strings.Contains(one.value, one.variable) || one.variable == "" {
			one.variable = blank.FindString(one.value)
		}
		resolved[key] = one
	}
	return resolved
}
