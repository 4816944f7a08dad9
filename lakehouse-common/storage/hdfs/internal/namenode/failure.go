package namenode

import (
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
	"lakehouse/common/storage/hdfs/internal/wire"
)

// explain classifies the exception in a reply's header.
func explain(server string, header wire.Message) error {
	class := header.Text(4)[strings.LastIndexByte(header.Text(4), '.')+1:]
	message, _, _ := strings.Cut(header.Text(5), "\n") // The rest is a stack trace.
	says := func(words string) bool { return strings.Contains(message, words) }
	quoted := settings.Quote(message)
	switch {
	case class == "FileNotFoundException" && says("Path is not a file"):
		return fault.New(fault.Other, "", "it is a folder, not a file")
	case class == "FileNotFoundException", class == "ParentNotDirectoryException",
		class == "AccessControlException" && !says("Permission denied") && says("not a directory"):
		return &fault.Error{Cause: storage.ErrNotFound}
	case class == "StandbyException", class == "ObserverRetryOnActiveException":
		return fault.New(fault.Busy, "check that a name node is active, and use the name service, with hadoop-conf-dir, so that all are tried",
			"%s is a standby", server)
	case class == "RetriableException", class == "SafeModeException", class == "NoNamenodesAvailableException":
		return fault.New(fault.Busy, "check that it has finished starting, and lower max-concurrent-requests if it is overloaded",
			"%s is not ready: %s", server, quoted)
	case says("SIMPLE authentication is not enabled"):
		return fault.New(fault.Unauthenticated, "set kerberos.keytab and kerberos.principal", "%s asks for Kerberos", server)
	case class == "AuthorizationException" && (says("impersonate") || says("super-user")):
		return fault.New(fault.Denied, "allow it with hadoop.proxyuser.* in the cluster's core-site.xml, or remove hdfs.proxy-user",
			"%s refused: %s", server, quoted)
	case class == "AccessControlException", class == "AuthorizationException":
		return fault.New(fault.Denied, "give that user read access, or choose another with hdfs.user, hdfs.proxy-user or kerberos.principal",
			"%s refused: %s", server, quoted)
	case class == "RpcNoSuchProtocolException":
		return fault.New(fault.Unreachable, "use the port of dfs.namenode.rpc-address", "%s is another of Hadoop's services", server)
	}
	return fault.New(fault.Other, "check the name node's log", "%s failed with %s: %s", server, settings.Quote(class), quoted)
}
