package metastore_test

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/hive/internal/fakestore"
	"lakehouse/common/catalog/hive/metastore"
	"lakehouse/common/fault"
	"lakehouse/common/fault/faulttest"
)

func TestMain(m *testing.M) {
	_ = os.Unsetenv("HIVE_CONF_DIR")
	_ = os.Unsetenv("HADOOP_CONF_DIR")
	m.Run()
}

func deadAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func withOrders(t *testing.T, without ...string) *fakestore.Server {
	fake := fakestore.Start(t, without...)
	fake.Put(fakestore.IcebergTable("sales", "orders", "/orders", "/orders/1.json"))
	return fake
}

func currentOrders(ctx context.Context, opened catalog.Catalog) error {
	_, err := opened.Current(ctx, catalogtest.Name("sales.orders"), catalog.Pointer{})
	return err
}

func TestConformance(t *testing.T) {
	catalogtest.Run(t, func(t *testing.T) catalogtest.Fixture {
		fake := fakestore.Start(t)
		return fixture(t, map[string]string{"uri": fake.Address, "metastore.client.socket.timeout": "2s"}, "/lake", fake.Put, fake.Drop)
	})
}

func TestServersWithOtherCalls(t *testing.T) {
	for _, missing := range [][]string{
		{"get_table", "get_table_objects_by_name"}, {"get_table_req", "get_table_objects_by_name_req"}, {"set_ugi"},
	} {
		opened := open(t, map[string]string{"uri": withOrders(t, missing...).Address})
		catalogtest.ExpectTables(t, opened, "sales.orders")
		assert.NoError(t, currentOrders(t.Context(), opened), missing)
	}
}

func TestHangingAddressIsLeftAlone(t *testing.T) {
	first, second := withOrders(t), withOrders(t)
	network := faulttest.NewProxy(t, first.Address)
	opened := open(t, map[string]string{"uri": network.Address() + ", thrift://" + second.Address, "metastore.client.socket.timeout": "2s"})
	require.NoError(t, currentOrders(t.Context(), opened))
	network.Hang()
	for range 20 {
		require.NoError(t, currentOrders(t.Context(), opened))
	}
	assert.Equal(t, []int{2, 1, 20}, []int{first.Calls("single"), first.Calls("set_ugi"), second.Calls("single")})

	contact, err := opened.Probe(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "Hive Metastore at "+second.Address, contact.Server)
	require.Len(t, contact.Warnings, 1)
	assert.ErrorContains(t, contact.Warnings[0], network.Address()+" did not answer within 2s")
}

func TestMetastoreWithoutItsDatabaseIsPassedOver(t *testing.T) {
	first, second := withOrders(t), withOrders(t)
	lost := func(method, _ string, _ []string) error {
		if method == "set_ugi" {
			return nil
		}
		return &hms.MetaException{Message: "javax.jdo.JDODataStoreException: Communications link failure"}
	}
	first.Intercept(lost)
	opened := open(t, map[string]string{"uri": first.Address + "," + second.Address})
	catalogtest.ExpectTables(t, opened, "sales.orders")
	second.Intercept(lost)
	err := currentOrders(t.Context(), opened)
	assert.Equal(t, fault.Busy, fault.KindOf(err))
	assert.ErrorContains(t, err, first.Address)
	assert.ErrorContains(t, err, second.Address)
}

func TestPoolIsBoundedAndCancellable(t *testing.T) {
	fake, release, arrived := withOrders(t), make(chan struct{}), make(chan struct{}, 100)
	fake.Intercept(func(method, _ string, _ []string) error {
		if method == "single" {
			arrived <- struct{}{}
			<-release
		}
		return nil
	})
	opened := open(t, map[string]string{"uri": fake.Address, "max-concurrent-requests": "2"})
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() { assert.ErrorIs(t, currentOrders(ctx, opened), context.Canceled) })
	}
	<-arrived
	<-arrived
	cancel()
	group.Wait()
	assert.Equal(t, 2, fake.Calls("set_ugi"))
	close(release)
	assert.NoError(t, currentOrders(t.Context(), opened))
}

func TestAnotherProtocolOnThePort(t *testing.T) {
	web := httptest.NewServer(nil)
	defer web.Close()
	contact, err := open(t, map[string]string{"uri": web.Listener.Addr().String(), "metastore.client.socket.timeout": "500ms"}).Probe(t.Context())
	assert.Equal(t, fault.Unreachable, fault.KindOf(err))
	assert.ErrorContains(t, err, "Thrift port")
	assert.Empty(t, contact.Server)
}

func TestUserIsAnnounced(t *testing.T) {
	fake := withOrders(t)
	var announced atomic.Value
	fake.Intercept(func(method, user string, groups []string) error {
		if method == "set_ugi" {
			announced.Store(fmt.Sprint(user, groups))
		}
		return nil
	})
	t.Setenv("HADOOP_USER_NAME", "from-environment")
	for want, property := range map[string][2]string{
		"ann[finance]": {"ugi", "ann:finance"}, "etl[etl]": {"hdfs.user", "etl"},
		"from-environment[from-environment]": {}, "none": {"hive.metastore.execute.setugi", "false"},
	} {
		announced.Store("none")
		require.NoError(t, currentOrders(t.Context(), open(t, map[string]string{"uri": fake.Address, property[0]: property[1]})))
		assert.Equal(t, want, announced.Load())
	}
}

func TestPropertiesWinOverHiveSite(t *testing.T) {
	inFile, explicit, folder := withOrders(t), withOrders(t), t.TempDir()
	catalogtest.Write(t, filepath.Join(folder, "hive-site.xml"), `<configuration>
		<property><name>hms</name><value>`+inFile.Address+`</value></property>
		<property><name>metastore.thrift.uris</name><value>
			thrift://${hms}
		</value><final>true</final></property></configuration>`)
	for key, want := range map[string]*fakestore.Server{
		"unrelated": inFile, "uri": explicit, "hadoop.hive.metastore.uris": explicit, "hive.metastore.uris": explicit, "hadoop.hms": explicit,
	} {
		contact, err := open(t, map[string]string{"hive-conf-dir": folder, key: explicit.Address}).Probe(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "Hive Metastore at "+want.Address, contact.Server, key)
	}
	assert.NoError(t, currentOrders(t.Context(), open(t, map[string]string{"hadoop-conf-dir": folder})), "beside Hadoop's files")
}

func TestWrongSettings(t *testing.T) {
	for words, property := range map[string][2]string{
		"needs the property uri":     {"uri", " "},
		"address 2 in uri":           {"uri", "thrift://127.0.0.1,http://127.0.0.1:9083"},
		"address 1 in uri":           {"uri", "jdbc:mysql://127.0.0.1/hive?password=hunter2"},
		"use true or false":          {"hive.metastore.sasl.enabled", "ja"},
		"use a time such as":         {"hive.metastore.client.socket.timeout", "soon"},
		"only binary":                {"metastore.client.thrift.transport.mode", "http"},
		"above 0":                    {"metastore.batch.retrieve.max", "0"},
		"there is no hive-site.xml ": {"hive-conf-dir", t.TempDir()},
	} {
		properties := map[string]string{"uri": "thrift://127.0.0.1"}
		properties[property[0]] = property[1]
		_, err := metastore.New(properties)
		require.ErrorContains(t, err, words)
		assert.Equal(t, fault.Misconfigured, fault.KindOf(err))
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
