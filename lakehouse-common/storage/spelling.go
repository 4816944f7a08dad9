package storage

import "strings"

// respell gives a path another scheme and authority. One that is spelled so already is returned as it is, with no copy.
func respell(path, scheme string, authorityOf func(string) string) string {
	oldScheme, rest, found := strings.Cut(path, "://")
	if !found {
		return path
	}
	old, _, _ := strings.Cut(rest, "/")
	authority := authorityOf(old)
	if oldScheme == scheme && authority == old {
		return path
	}
	return scheme + "://" + authority + rest[len(old):]
}

// ossBucket drops the endpoint that Hadoop lets follow a bucket's name. OSS-HDFS
// (bucket.region.oss-dls.aliyuncs.com) keeps it, as that is another file system.
func ossBucket(authority string) string {
	if bucket, endpoint, _ := strings.Cut(authority, "."); strings.HasPrefix(endpoint, "oss-") && strings.HasSuffix(endpoint, ".aliyuncs.com") {
		return bucket
	}
	return authority
}

// azureContainer names an account by its dfs host. Its blob host serves the same files, and a bare name is in the public cloud.
func azureContainer(authority string) string {
	container, host, found := strings.Cut(authority, "@")
	respelled := strings.Replace(strings.ToLower(host), ".blob.", ".dfs.", 1)
	if host != "" && !strings.ContainsAny(authority, ".:") {
		respelled += ".dfs.core.windows.net"
	}
	if found && respelled != host {
		return container + "@" + respelled
	}
	return authority
}
