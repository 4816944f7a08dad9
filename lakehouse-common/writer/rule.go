package writer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxNameLength bounds, in characters, a name that a user gives.
const MaxNameLength = 200

// CheckName says why a user cannot give a writer this name.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("the name is empty")
	case utf8.RuneCountInString(name) > MaxNameLength:
		return fmt.Errorf("the name is over %d characters", MaxNameLength)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the name %q holds a line break or another control character", name)
	case strings.EqualFold(name, Unknown):
		return fmt.Errorf("%q stands for commits with no known writer; choose another name", name)
	}
	return nil
}

// Rule names the writer of the commits that it matches.
type Rule struct {
	key, engine, name string
	pattern           *regexp.Regexp
}

// RuleError is a fault in one field of a rule.
type RuleError struct{ Field, Reason string }

func (e *RuleError) Error() string { return e.Field + ": " + e.Reason }

var capture = regexp.MustCompile(`\$(?:\$|\{(\w+)\}|([\pL\d_]+))`)

// NewRule checks and compiles a rule. The pattern must match the whole value of
// the key; with no key, the job's name; with a key that ends in *, the rest of
// such a key's own name. The name can use the pattern's groups as $1 or ${job}.
func NewRule(key, pattern, engine, name string) (Rule, *RuleError) {
	refuse := func(field, format string, args ...any) (Rule, *RuleError) {
		return Rule{}, &RuleError{field, fmt.Sprintf(format, args...)}
	}
	switch {
	case strings.Contains(strings.TrimSuffix(key, "*"), "*"):
		return refuse("key", "%q has a * that is not at its end", key)
	case startsWithAny(key, figures), startsWithAny(key, counters) && !strings.HasSuffix(key, "*"):
		return refuse("key", "%q changes from commit to commit, so it cannot name a writer", key)
	case pattern == "":
		return refuse("pattern", "the pattern is empty; .+ matches any value")
	}
	// By itself first, so that an unbalanced bracket cannot escape the anchors.
	compiled, err := regexp.Compile(pattern)
	if err == nil {
		compiled, err = regexp.Compile(`^(?s:` + pattern + `)$`)
	}
	if err != nil {
		return refuse("pattern", "that is not a regular expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	if err := CheckName(name); err != nil {
		return refuse("name", "%v", err)
	}
	for _, used := range capture.FindAllStringSubmatch(name, -1) {
		group := used[1] + used[2]
		number, err := strconv.Atoi(group)
		if group != "" && compiled.SubexpIndex(group) < 0 && (err != nil || number > compiled.NumSubexp()) {
			return refuse("name", "the pattern has no group %s; write ${1} where a letter, a digit or _ follows, and $$ for a dollar sign", used[0])
		}
	}
	return Rule{key: key, engine: strings.ToLower(engine), name: name, pattern: compiled}, nil
}

// nameFor returns "" unless the rule matches and gives a usable name.
func (r Rule) nameFor(summary map[string]string, engine, job string) string {
	if r.engine != "" && r.engine != engine {
		return ""
	}
	for _, subject := range r.subjects(summary, job) {
		if match := r.pattern.FindStringSubmatchIndex(subject); match != nil && subject != "" {
			if name := strings.TrimSpace(string(r.pattern.ExpandString(nil, r.name, subject, match))); CheckName(name) == nil {
				return name
			}
		}
	}
	return ""
}

func (r Rule) subjects(summary map[string]string, job string) (subjects []string) {
	if r.key == "" {
		return []string{job}
	}
	prefix, ofKeys := strings.CutSuffix(r.key, "*")
	if !ofKeys {
		return []string{strings.TrimSpace(summary[r.key])}
	}
	for _, key := range slices.Sorted(maps.Keys(summary)) {
		if rest, found := strings.CutPrefix(key, prefix); found && !startsWithAny(key, figures) {
			subjects = append(subjects, rest)
		}
	}
	return subjects
}
