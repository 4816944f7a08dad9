package teams

import (
	"cmp"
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
			globs = append(globs, strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob)))
		} else if glob != "" {
			p.literals = append(p.literals, glob)
		}
	}
	if len(globs) > 0 {
		p.globs = regexp.MustCompile("(?is)^(?:" + strings.Join(globs, "|") + ")$")
	}
	return p
}

// compileNamespaces reads sales.* as sales, as a catalog's include does.
func compileNamespaces(text string) pattern {
	globs := strings.Split(text, ",")
	for i, glob := range globs {
		globs[i] = cmp.Or(strings.TrimSuffix(strings.TrimSpace(glob), ".*"), glob)
	}
	return compilePattern(strings.Join(globs, ","))
}

// namePattern holds the globs with a dot apart, so that tmp_* does not match a table in the namespace tmp_1.
type namePattern struct{ bare, dotted pattern }

func compileNames(text string) namePattern {
	dotted := slices.DeleteFunc(strings.Split(text, ","), func(glob string) bool { return !strings.Contains(glob, ".") })
	return namePattern{compilePattern(text), compilePattern(strings.Join(dotted, ","))}
}

func (p namePattern) allows(table place) bool {
	return p.bare.allows(table.name) ||
		!p.dotted.isEmpty() && (p.dotted.allows(table.inCatalog()) || p.dotted.allows(table.catalog+"."+table.inCatalog()))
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
