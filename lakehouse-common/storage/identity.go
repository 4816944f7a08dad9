package storage

import (
	"cmp"
	"slices"
	"strings"
)

// Identity returns the one spelling of a path under which it is counted:
// s3a and s3n become s3, Azure's four schemes become abfss, HDFS loses its
// default port, and file:/x and file:///x become /x.
func Identity(path string) string {
	scheme, rest, found := strings.Cut(path, ":")
	if !found || len(scheme) > len("viewfs") || !strings.HasPrefix(rest, "/") {
		return path
	}
	switch strings.ToLower(scheme) {
	case "s3", "s3a", "s3n":
		if scheme == "s3" {
			return path
		}
		return "s3:" + rest
	case "gs", "gcs":
		if scheme == "gs" {
			return path
		}
		return "gs:" + rest
	case "oss":
		return respell(path, "oss", ossBucket)
	case "abfs", "abfss", "wasb", "wasbs":
		return respell(path, "abfss", azureContainer)
	case "file":
		// Writers that are given a relative warehouse record file://relative/path.
		if afterSlashes, ok := strings.CutPrefix(rest, "//"); ok {
			if local, ok := strings.CutPrefix(afterSlashes, "localhost/"); ok {
				return "/" + local
			}
			return afterSlashes
		}
		return rest
	case "hdfs", "viewfs":
		return hadoopIdentity(path, strings.ToLower(scheme), rest)
	}
	return path
}

// Holds reports whether path lies inside folder. Both must be identities.
func Holds(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimRight(folder, "/"))
	return ok && folder != "" && strings.HasPrefix(rest, "/")
}

// PathMap rewrites the prefixes of tables that were moved. The zero value
// rewrites nothing.
type PathMap struct {
	rules []prefixRule
}

type prefixRule struct{ from, to string }

// NewPathMap builds a map from old prefixes to new ones. Prefixes are whole
// folders, with or without the final slash, and the longest match wins.
func NewPathMap(prefixes map[string]string) PathMap {
	var rules []prefixRule
	for from, to := range prefixes {
		rules = append(rules, prefixRule{folderPrefix(from), folderPrefix(to)})
	}
	slices.SortFunc(rules, func(a, b prefixRule) int {
		return cmp.Or(len(b.from)-len(a.from), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	return PathMap{slices.Compact(rules)}
}

func folderPrefix(folder string) string {
	folder = Identity(folder)
	if folder == "" || strings.HasSuffix(folder, "/") {
		return folder
	}
	return folder + "/"
}

// Resolve returns the identity of the place where a recorded path is now.
func (m PathMap) Resolve(recorded string) string {
	path := Identity(recorded)
	for _, rule := range m.rules {
		if path+"/" == rule.from {
			return strings.TrimSuffix(rule.to, "/")
		}
		rest, ok := strings.CutPrefix(path, rule.from)
		if !ok {
			continue
		}
		// A table moved into its own subfolder: a listing already gives the new path.
		if len(rule.to) > len(rule.from) && strings.HasPrefix(path, rule.to) {
			return path
		}
		return rule.to + rest
	}
	return path
}

// Prefixes returns the rules in the form that NewPathMap takes.
func (m PathMap) Prefixes() map[string]string {
	prefixes := make(map[string]string, len(m.rules))
	for _, rule := range m.rules {
		prefixes[rule.from] = rule.to
	}
	return prefixes
}
