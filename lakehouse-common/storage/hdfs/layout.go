package hdfs

import (
	"cmp"
	"net"
	"path"
	"regexp"
	"slices"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/internal/hadoopconf"
	"lakehouse/common/storage"
)

const (
	defaultPort = "8020"
	rpcAddress  = "dfs.namenode.rpc-address."
	mountTables = "fs.viewfs.mounttable."
)

// layout says which cluster holds a path.
type layout struct{ conf hadoopconf.Conf }

// place is a path within a cluster.
type place struct {
	// nameNodes is empty for a folder that only a mount table has.
	nameNodes []string
	path      string
	// mounts are the names of the mount points directly under it.
	mounts []string
}

func split(location string) (scheme, authority, inner string) {
	scheme, rest, _ := strings.Cut(location, ":")
	if afterSlashes, ok := strings.CutPrefix(rest, "//"); ok {
		authority, rest, _ = strings.Cut(afterSlashes, "/")
	}
	return strings.ToLower(scheme), authority, path.Clean("/" + rest)
}

func (l layout) locate(location string) (place, error) {
	scheme, authority, inner := split(location)
	if defaultScheme, defaultAuthority, _ := split(l.defaultFS()); authority == "" && scheme == defaultScheme {
		authority = defaultAuthority
	}
	switch {
	case scheme == "viewfs":
		return l.locateMounted(cmp.Or(authority, "default"), inner)
	case scheme != "hdfs":
		return place{}, fault.New(fault.Misconfigured, "map it to its own address with path_map", "it leads to %s, which is not on HDFS", location)
	case authority == "":
		return place{}, fault.New(fault.Misconfigured, "set hadoop-conf-dir, or hadoop.fs.defaultFS to the cluster's hdfs:// address",
			"the path names no cluster, and fs.defaultFS is not on HDFS")
	}
	nameNodes, err := l.nameNodes(authority)
	return place{nameNodes: nameNodes, path: inner}, err
}

func (l layout) defaultFS() string { return l.conf.Get("fs.defaultFS", "fs.default.name") }

// nameNodes returns a name service's addresses. One name node's address stands for its whole
// service, since paths from before a cluster had a standby still name it.
func (l layout) nameNodes(authority string) ([]string, error) {
	address := withPort(authority)
	host, _, _ := net.SplitHostPort(address)
	services := l.services()
	for _, service := range services {
		if service != host && !slices.Contains(l.addressesOf(service), address) {
			continue
		}
		if addresses := l.addressesOf(service); len(addresses) > 0 {
			return addresses, nil
		}
		return nil, fault.New(fault.Misconfigured, "set dfs.ha.namenodes."+service+", and "+rpcAddress+service+".ID for each",
			"the name service %s has no name node's address", service)
	}
	return []string{address}, nil
}

var clusterInText = regexp.MustCompile(`(?i)hdfs://([^/\s,]+)`)

// names reports whether the settings name a name node's address.
func (l layout) names(address string) bool {
	texts := []string{l.defaultFS(), l.conf.Get("warehouse"), l.conf.Get("locations"), l.conf.Get("scan.locations")}
	for _, link := range l.conf.Under(mountTables) {
		texts = append(texts, l.conf.Get(mountTables+link))
	}
	for _, match := range clusterInText.FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		if strings.EqualFold(withPort(match[1]), address) {
			return true
		}
	}
	return slices.ContainsFunc(l.services(), func(service string) bool { return slices.Contains(l.addressesOf(service), address) })
}

func (l layout) services() []string {
	return slices.Concat(l.conf.List("dfs.nameservices"), l.conf.Under("dfs.ha.namenodes."))
}

func (l layout) addressesOf(service string) (addresses []string) {
	keys := []string{rpcAddress + service}
	for _, id := range l.conf.List("dfs.ha.namenodes." + service) {
		keys = append(keys, rpcAddress+service+"."+id)
	}
	for _, key := range keys {
		if address := l.conf.Get(key); address != "" {
			addresses = append(addresses, withPort(strings.TrimPrefix(address, "hdfs://")))
		}
	}
	return addresses
}

func withPort(authority string) string {
	if host, port, err := net.SplitHostPort(authority); err == nil {
		return net.JoinHostPort(host, cmp.Or(port, defaultPort))
	}
	return net.JoinHostPort(strings.Trim(authority, "[]"), defaultPort)
}

func (l layout) locateMounted(table, inner string) (place, error) {
	prefix := mountTables + table + "."
	var longest, target string
	var mounts []string
	for _, link := range l.conf.Under(prefix + "link.") {
		point := path.Clean(link)
		if (point == inner || storage.Holds(point, inner)) && len(point) > len(longest) {
			longest, target = point, l.conf.Get(prefix+"link."+link)
		} else if storage.Holds(inner, point) && point != inner {
			name, _, _ := strings.Cut(strings.TrimPrefix(point[len(inner):], "/"), "/")
			mounts = append(mounts, name)
		}
	}
	slices.Sort(mounts)
	mounts = slices.Compact(mounts)
	if target = cmp.Or(target, l.conf.Get(prefix+"linkFallback", prefix+"linkMergeSlash")); target == "" && len(mounts) > 0 {
		return place{path: inner, mounts: mounts}, nil
	}
	if scheme, _, _ := split(target); target == "" || scheme == "viewfs" {
		return place{}, fault.New(fault.Misconfigured, "set hadoop-conf-dir to the cluster's settings, with their "+prefix+"link.* entries",
			"the mount table %s does not lead from it to a cluster", table)
	}
	found, err := l.locate(storage.Join(target, strings.TrimPrefix(inner[len(longest):], "/")))
	found.mounts = mounts
	return found, err
}

// Aliases maps the other ways to write a cluster's paths to the one by its name service,
// as prefixes for a storage.PathMap. With wrong settings there are none, and the store says why.
func Aliases(properties map[string]string) map[string]string {
	conf, err := hadoopconf.Load(properties, hadoopconf.Hadoop())
	if err != nil {
		return nil
	}
	l, aliases := layout{conf}, map[string]string{}
	for _, service := range slices.Backward(l.services()) { // The first that has an address keeps it, as in nameNodes.
		for _, address := range l.addressesOf(service) {
			aliases[storage.Identity("hdfs://"+address+"/")] = "hdfs://" + service + "/"
		}
	}
	if scheme, authority, _ := split(l.defaultFS()); authority != "" && (scheme == "hdfs" || scheme == "viewfs") {
		root := storage.Identity(scheme + "://" + authority + "/")
		aliases[scheme+":///"] = cmp.Or(aliases[root], root)
	}
	return aliases
}
