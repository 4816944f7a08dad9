package teams

import (
	"regexp"
	"slices"
	"strings"
)

// pattern is globs separated by commas, of which one must match a whole text, in any letter case.
type pattern struct {
	literals []string
	globs    *regexp.Regexp
}

func compilePattern(text string) (p pattern) {
	var globs []string
	for glob := range strings.SplitSeq(strings.ToValidUTF8(text, "?"), ",") {
		if glob = strings.TrimSpace(glob); strings.ContainsAny(glob, "*?") {
			globs = append(globs, strings.NewReplacer(`\*`, ".*", `\?`, ".", `\\`, `\\`).Replace(regexp.QuoteMeta(glob)))
		} else if glob != "" {
			p.literals = append(p.literals, glob)
		}
	}
	if len(globs) > 0 {
		p.globs = regexp.MustCompile("(?is)^(?:" + strings.Join(globs, "|") + ")$")
	}
	return p
}

func (p pattern) isEmpty() bool { return p.literals == nil && p.globs == nil }

// allows is true of an empty pattern, which sets no condition.
func (p pattern) allows(text string) bool {
	return p.isEmpty() || slices.ContainsFunc(p.literals, func(literal string) bool { return strings.EqualFold(literal, text) }) ||
		p.globs != nil && p.globs.MatchString(text)
}

// allowsNamespace takes in the namespaces under one that matches.
func (p pattern) allowsNamespace(dotted string) bool {
	for !p.allows(dotted) {
		dot := strings.LastIndexByte(dotted, '.')
		if dot < 0 {
			return false
		}
		dotted = dotted[:dot]
	}
	return true
}
