package hdfs_test

import (
	"io"
	"net"
	"testing"

	"lakehouse/common/fault"
	"lakehouse/common/internal/failover"
	"lakehouse/common/storage/hdfs/internal/wire"
	"lakehouse/common/storage/storagetest"
)

// claiming is a name node that offers Kerberos, and says that it is the host.
func claiming(t *testing.T, host string) string {
	return serve(t, func(conn net.Conn) {
		_, _ = io.ReadFull(conn, make([]byte, len("hrpc")+3))
		_, _ = failover.ReadFrame(conn, 1<<20)
		method := wire.Message{}.WithText(1, "KERBEROS").WithText(2, "GSSAPI").WithText(3, "hdfs").WithText(4, host)
		_, _ = conn.Write(wire.Packet(wire.Message{}.WithNumber(2, 0), wire.Message{}.WithNumber(2, 1).WithBytes(4, method)))
		_, _ = io.Copy(io.Discard, conn)
	})
}

// It could pass the ticket on to that host, and be taken there for the console.
func TestAServerThatOnlyAPathNamesGetsNoOtherHostsTicket(t *testing.T) {
	// The first step towards a ticket fails, so that no KDC is needed.
	const triedToLogIn = "cannot read Kerberos's settings"
	kerberos := map[string]string{"kerberos.principal": "lakehouse", "kerberos.krb5-conf": t.TempDir() + "/absent"}
	stranger := claiming(t, "127.0.0.2")
	path := "hdfs://" + stranger + "/t/file"
	storagetest.ExpectFault(t, open(t, kerberos), path, fault.Unauthenticated, "which is another host")

	storagetest.ExpectFault(t, open(t, kerberos), "hdfs://"+claiming(t, "127.0.0.1")+"/t/file", fault.Misconfigured, triedToLogIn)
	for _, naming := range [][]string{
		{"hadoop.fs.defaultFS", "hdfs://" + stranger},
		{"warehouse", "hdfs://" + stranger + "/t"},
		{"locations", "/local/t\ndb.t=hdfs://" + stranger + "/t"},
		{"hadoop.fs.viewfs.mounttable.all.link./t", "hdfs://" + stranger + "/t"},
		{"hadoop.dfs.nameservices", "lake", "hadoop.dfs.namenode.rpc-address.lake", stranger},
	} {
		storagetest.ExpectFault(t, open(t, kerberos, naming...), path, fault.Misconfigured, triedToLogIn)
	}
}
