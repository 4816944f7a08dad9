package catalog

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// slash stands in for "/", which path.Match treats as a separator and a name does not.
const slash = "\x00"

// Filter picks tables by glob patterns on namespace.table. A pattern that
// matches a namespace covers everything under it. The zero value picks all.
type Filter struct {
	include, exclude []string
}

// NewFilter picks the tables that match some include pattern, or all if there
// is none, and no exclude pattern.
func NewFilter(include, exclude []string) (Filter, error) {
	include, includeErr := compilePatterns("include", include)
	exclude, excludeErr := compilePatterns("exclude", exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return Filter{}, err
	}
	return Filter{include, exclude}, nil
}

func compilePatterns(list string, patterns []string) ([]string, error) {
	// Shells negate a class with "[!", and Go with "[^".
	toGo := strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^", "/", slash)
	compiled := make([]string, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = toGo.Replace(strings.TrimSpace(pattern))
		if compiled[i] == "" {
			return nil, fmt.Errorf("an %s pattern is empty; remove it, or write one such as sales.*", list)
		}
		if _, err := path.Match(compiled[i], ""); err != nil {
			return nil, fmt.Errorf(`%s pattern %q is not a valid glob; use *, ? and [a-z], and \ before a literal one`, list, pattern)
		}
	}
	return compiled, nil
}

// Includes reports whether the table is to be collected.
func (f Filter) Includes(name Name) bool {
	return (len(f.include) == 0 || covers(f.include, name)) && !covers(f.exclude, name)
}

func covers(patterns []string, name Name) bool {
	for _, pattern := range patterns {
		if matches(pattern, name.String()) {
			return true
		}
		for depth := range name.Namespace {
			if matches(pattern, strings.Join(name.Namespace[:depth+1], ".")) {
				return true
			}
		}
	}
	return false
}

func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, strings.ReplaceAll(text, "/", slash)) // NewFilter checked the pattern
	return matched
}
