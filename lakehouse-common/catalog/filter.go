package catalog

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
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

// MayInclude is false only if no table in or under the namespace is to be collected.
func (f Filter) MayInclude(namespace []string) bool {
	if len(namespace) == 0 {
		return true
	}
	inside := strings.ReplaceAll(strings.Join(namespace, ".")+".", "/", slash)
	excludesAll := func(pattern string) bool {
		return strings.HasSuffix(pattern, "*") && !strings.HasSuffix(pattern, `\*`) && matches(pattern, inside)
	}
	last := len(namespace) - 1
	if covers(f.exclude, Name{namespace[:last], namespace[last]}) || slices.ContainsFunc(f.exclude, excludesAll) {
		return false
	}
	return len(f.include) == 0 || slices.ContainsFunc(f.include, func(pattern string) bool {
		literal := pattern + "."
		if i := strings.IndexAny(pattern, `*?[\`); i >= 0 {
			literal = pattern[:i]
		}
		return strings.HasPrefix(inside, literal) || strings.HasPrefix(literal, inside)
	})
}

type filterKey struct{}

// WithFilter tells List what the caller will discard. A driver then need not ask for
// it, and an excluded namespace that may not be read does not fail the listing.
func WithFilter(ctx context.Context, filter Filter) context.Context {
	return context.WithValue(ctx, filterKey{}, filter)
}

// FilterOf returns the filter that a listing was given, or one that picks all.
func FilterOf(ctx context.Context) Filter {
	filter, _ := ctx.Value(filterKey{}).(Filter)
	return filter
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
