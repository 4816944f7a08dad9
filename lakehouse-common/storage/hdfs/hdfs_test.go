package hdfs_test

import (
	"context"
	"io"
	"maps"
	"math"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/common/fault"
	"lakehouse/common/fault/faulttest"
	"lakehouse/common/storage"
	"lakehouse/common/storage/hdfs"
	"lakehouse/common/storage/storagetest"
)

const (
	standby   = "org.apache.hadoop.ipc.StandbyException"
	retriable = "org.apache.hadoop.ipc.RetriableException"
)

func open(t *testing.T, base map[string]string, more ...string) storage.Store {
	t.Helper()
	t.Setenv("HADOOP_CONF_DIR", "")
	properties := map[string]string{"hadoop.dfs.client.failover.sleep.base.millis": "1"}
	maps.Copy(properties, base)
	for i := 0; i < len(more); i += 2 {
		properties[more[i]] = more[i+1]
	}
	store, err := hdfs.New(t.Context(), properties)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, storage.Close(store)) })
	return store
}

func service(first, second string) map[string]string {
	return map[string]string{
		"hadoop.dfs.nameservices": "lake", "hadoop.dfs.ha.namenodes.lake": "a, b",
		"hadoop.dfs.namenode.rpc-address.lake.a": first, "hadoop.dfs.namenode.rpc-address.lake.b": second,
		"hadoop.ipc.client.rpc-timeout.ms": "2000", "hadoop.dfs.client.socket-timeout": "2000",
	}
}

func deadAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func expectContent(t *testing.T, store storage.Store, path, want string) {
	t.Helper()
	content, err := storage.ReadAll(t.Context(), store, path)
	require.NoError(t, err)
	require.True(t, string(content) == want, "%s has %d bytes that are not the %d written", path, len(content), len(want))
}

func withFile(t *testing.T) *fakeCluster {
	cluster := newFakeCluster(t)
	cluster.files.Store("/t/file", "four")
	return cluster
}

func spellings(folder string) []string {
	return []string{"HDFS://lake" + folder, "hdfs://lake:8020" + folder, "hdfs://lake/" + folder + "/."}
}

func TestConformance(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) storagetest.Fixture {
		cluster := newFakeCluster(t)
		nameNode := cluster.nameNode()
		network := faulttest.NewProxy(t, nameNode.address)
		return storagetest.Fixture{
			Store: open(t, service(deadAddress(t), network.Address()), "hadoop.dfs.client.failover.max.attempts", "3"),
			Root:  "hdfs://lake/root", Spellings: spellings("/root"), Network: network,
			Put:      func(name, content string) { cluster.files.Store("/root/"+name, content) },
			Throttle: func(calls int) { nameNode.refuse(calls, retriable, "Server too busy") },
		}
	})
}

func TestFollowsTheActiveNameNode(t *testing.T) {
	cluster := withFile(t)
	first, second := cluster.nameNode(), cluster.nameNode()
	first.refuse(math.MaxInt, standby, "")
	store := open(t, service(first.address, second.address))
	for _, path := range []string{"hdfs://lake/t/file", "hdfs://lake/t/file", "hdfs://" + first.address + "/t/file"} {
		expectContent(t, store, path, "four")
	}
	assert.Equal(t, 1, first.callCount(), "the standby is asked once")

	// For a while during a failover, neither is active.
	first.refuse(3, standby, "")
	second.refuse(math.MaxInt, standby, "")
	expectContent(t, store, "hdfs://lake/t/file", "four")

	first.refuse(math.MaxInt, standby, "")
	storagetest.ExpectFault(t, store, "hdfs://lake/t/file", fault.Busy, "is a standby")
}

func TestHangingNameNodeIsLeftAlone(t *testing.T) {
	cluster := withFile(t)
	first, second := cluster.nameNode(), cluster.nameNode()
	network := faulttest.NewProxy(t, first.address)
	network.Hang()
	store := open(t, service(network.Address(), second.address))
	for range 10 {
		expectContent(t, store, "hdfs://lake/t/file", "four")
	}
	assert.Equal(t, 1, first.callCount())
}

func TestDataNodeFaults(t *testing.T) {
	cluster, content := newFakeCluster(t), strings.Repeat("iceberg-", 50_000)
	cluster.files.Store("/file", content)
	address := cluster.nameNode().address
	store, path := open(t, nil, "hadoop.dfs.client.socket-timeout", "1s"), "hdfs://"+address+"/file"
	cluster.dataNodes[0].DieAfter(100_001)
	expectContent(t, store, path, content)
	assert.Less(t, cluster.dataNodes[1].Replied(), int64(len(content)), "the other replica goes on from the cut")

	for allowance := range int64(60) { // through every header
		for _, node := range cluster.dataNodes {
			node.DieAfter(allowance)
		}
		_, err := storage.ReadAll(t.Context(), store, path)
		require.Equal(t, fault.Unreachable, fault.KindOf(err), "%d: %v", allowance, err)
		require.NotErrorIs(t, err, io.EOF)
		require.NotErrorIs(t, err, io.ErrUnexpectedEOF)
	}
	for _, node := range cluster.dataNodes {
		node.Hang()
	}
	_, err := storage.ReadAll(t.Context(), store, path)
	assert.ErrorContains(t, err, "did not answer within 1s")

	ctx, cancel := context.WithCancel(t.Context())
	file, err := open(t, nil, "hadoop.dfs.client.socket-timeout", "1h").Open(ctx, path)
	require.NoError(t, err)
	defer file.Close()
	go cancel()
	_, err = io.ReadAll(file)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestLostBlockIsOneFilesTrouble(t *testing.T) {
	cluster := withFile(t)
	cluster.dataNodes = nil
	_, err := storage.ReadAll(t.Context(), open(t, nil), "hdfs://"+cluster.nameNode().address+"/t/file")
	assert.ErrorContains(t, err, "fsck")
	assert.False(t, fault.IsOutage(err))
}

func TestEncryptedFileIsNotPassedOffAsPlain(t *testing.T) {
	cluster := newFakeCluster(t)
	cluster.files.Store("/encrypted", "noise")
	_, err := storage.ReadAll(t.Context(), open(t, nil), "hdfs://"+cluster.nameNode().address+"/encrypted")
	assert.ErrorContains(t, err, "encryption zone")
}

func TestWebPortIsNoNameNode(t *testing.T) {
	web := httptest.NewServer(nil)
	defer web.Close()
	store := open(t, nil, "hadoop.ipc.client.rpc-timeout.ms", "500")
	storagetest.ExpectFault(t, store, "hdfs://"+web.Listener.Addr().String()+"/t", fault.Unreachable, "RPC port")
}

func TestDefaultClusterAndMountTables(t *testing.T) {
	lake, archive := withFile(t).nameNode(), newFakeCluster(t).nameNode()
	archive.files.Store("/2019/file", "old")
	store := open(t, service(lake.address, deadAddress(t)), "hadoop.fs.defaultFS", "hdfs://lake/",
		"hadoop.fs.viewfs.mounttable.all.link./data/new", "hdfs://lake/t",
		"hadoop.fs.viewfs.mounttable.all.link./data/old/", "hdfs://"+archive.address+"/",
		"hadoop.fs.viewfs.mounttable.all.link./cloud", "s3a://bucket/",
		"hadoop.fs.viewfs.mounttable.default.linkFallback", "hdfs://lake/")
	for path, want := range map[string]string{
		"hdfs:///t/file": "four", "hdfs:/t/file": "four", "viewfs:///t/file": "four",
		"viewfs://all/data/new/file": "four", "viewfs://all/data/old/2019/file": "old",
	} {
		expectContent(t, store, path, want)
	}
	for folder, want := range map[string][]string{
		"hdfs:///t": {"hdfs:///t/file"}, "viewfs://all/data/new": {"viewfs://all/data/new/file"},
		"viewfs://all/data": {"viewfs://all/data/new", "viewfs://all/data/old"}, "viewfs://all/": {"viewfs://all/cloud", "viewfs://all/data"},
	} {
		objects, err := store.List(t.Context(), folder)
		require.NoError(t, err)
		var got []string
		for _, object := range objects {
			got = append(got, object.Path)
		}
		assert.Equal(t, want, got)
	}
	storagetest.ExpectFault(t, store, "viewfs://all/data/newer", fault.Misconfigured, "mount table all")
	storagetest.ExpectFault(t, store, "viewfs://all/cloud/t", fault.Misconfigured, "s3a://bucket/t")
	storagetest.ExpectFault(t, open(t, nil), "hdfs:///t", fault.Misconfigured, "fs.defaultFS")
	storagetest.ExpectFault(t, open(t, nil, "hadoop.dfs.nameservices", "lake"), "hdfs://lake/t", fault.Misconfigured, "dfs.ha.namenodes.lake")
}

func TestAliasesGiveOneIdentity(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", "")
	properties := service("nn1:8020", "nn2:9000")
	properties["hadoop.fs.defaultFS"] = "hdfs://nn1"
	paths := storage.NewPathMap(hdfs.Aliases(properties))
	for _, spelling := range []string{
		"hdfs://lake/x/y", "hdfs://lake:8020/x//y", "hdfs://nn1/x/y", "hdfs://nn1:8020/x/y", "hdfs://nn2:9000/x/y", "hdfs:///x/y", "hdfs:/x/y",
	} {
		assert.Equal(t, "hdfs://lake/x/y", paths.Resolve(spelling), spelling)
	}
	for _, other := range []string{"hdfs://nn2/x/y", "hdfs://nn10/x/y", "/x/y"} {
		assert.Equal(t, other, paths.Resolve(other))
	}
}

func TestWrongSettingsAreAllNamed(t *testing.T) {
	properties := map[string]string{
		"hadoop.rpc.protection": "auth-conf", "hadoop.dfs.data.transfer.protection": "yes", "hadoop.hadoop.security.authentication": "ldap",
		"hadoop.ipc.client.rpc-timeout.ms": "1,5", "hadoop.dfs.client.failover.max.attempts": "-1",
	}
	_, err := hdfs.New(t.Context(), properties)
	assert.Equal(t, fault.Misconfigured, fault.KindOf(err))
	for key := range properties {
		assert.ErrorContains(t, err, strings.TrimPrefix(key, "hadoop."))
	}
}
