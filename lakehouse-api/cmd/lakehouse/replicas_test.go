package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/access"
	"lakehouse/api/internal/config"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
)

const sharedKey = "a key that the replicas share"

func installOnPostgres(t *testing.T) *installation {
	databasetest.NeedPostgres(t)
	return install(t)
}

// as returns the installation as another replica sees it.
func (in installation) as(replica string) *installation {
	in.environment = append([]string{"LAKEHOUSE_REPLICA=" + replica}, in.environment...)
	return &in
}

func TestReplicasThatStartTogetherMakeOneOfEverything(t *testing.T) {
	in := installOnPostgres(t)
	in.environment = nil
	in.addTable("orders")
	in.configure("catalogs:" + in.hadoopCatalog("prod", ""))
	replicas := make([]*runningServer, 3)
	var starts sync.WaitGroup
	for i := range replicas {
		starts.Go(func() { replicas[i] = in.start("--config", "config.yaml") })
	}
	starts.Wait()
	require.NotContains(t, replicas, (*runningServer)(nil))

	printed := replicas[0].printed + replicas[1].printed + replicas[2].printed
	require.Equal(t, 1, strings.Count(printed, "Password: "))
	password := strings.Fields(strings.Split(printed, "Password: ")[1])[0]
	session := servertest.Decode[access.Session](replicas[0].Do(http.MethodPost, "/auth/login", access.Credentials{Username: "admin", Password: password}))
	for _, replica := range replicas {
		replica.Client = replica.As(session.Token)
		assert.Equal(t, "admin", servertest.Get[access.User](replica.Client, "/auth/me").Username)
	}
	replicas[1].ends(1, jobs.Succeeded)
	assert.EqualValues(t, 1, servertest.Get[server.Page[jobs.Job]](replicas[2].Client, "/jobs").Total)
	assert.NoDirExists(t, in.dir+"/data")
}

func TestTheJobOfAFrozenReplicaIsTakenOverForGood(t *testing.T) {
	in := installOnPostgres(t)
	address, nextListing := stallingCatalog(t)
	in.configure("catalogs: [{name: prod, type: rest, properties: {uri: '" + address + "'}}]")
	frozen := in.as("frozen").serve("--config", "config.yaml")
	stale := nextListing()
	require.NoError(t, frozen.process.Process.Signal(syscall.SIGSTOP))

	successor := in.as("successor").serve()
	close(nextListing())
	done := successor.ends(1, jobs.Succeeded)
	assert.Equal(t, "successor", done.Replica)

	close(stale)
	require.NoError(t, frozen.process.Process.Signal(syscall.SIGCONT))
	frozen.stop()
	assert.Contains(t, frozen.log.String(), "was taken over")
	assert.Equal(t, done, successor.ends(1, jobs.Succeeded))
}

func TestAReplicaThatIsCutOffIsNotReadyLosesItsJobAndRecovers(t *testing.T) {
	databasetest.NeedPostgres(t)
	t.Parallel()
	in, url := onSQLite(t), databasetest.EmptyURL(t, "")
	in.usePostgres(url, sharedKey)
	address, nextListing := stallingCatalog(t)
	in.configure("catalogs: [{name: prod, type: rest, properties: {uri: '" + address + "'}}]")
	proxied, network := databasetest.Proxied(t, url)
	cutOff := in.as("cut off").serve("--config", "config.yaml", "--database", proxied)
	nextListing()
	ready := func() bool { return cutOff.DoRoot(http.MethodGet, "/readyz", nil).Status == http.StatusOK }
	require.True(t, ready())

	network.DieAfter(0)
	assert.False(t, ready())
	cutOff.DoRoot(http.MethodGet, "/healthz", nil).Expect(http.StatusOK)
	cutOff.Do(http.MethodGet, "/jobs", nil).Problem(server.CodeUnavailable)
	other := in.as("other").serve()
	nextListing()

	network.Heal()
	require.Eventually(t, ready, time.Minute, 50*time.Millisecond)
	cutOff.Do(http.MethodPost, "/jobs/1/cancel", nil).Expect(http.StatusOK)
	assert.Equal(t, "other", other.ends(1, jobs.Cancelled).Replica)
	cutOff.stop()
	assert.NotContains(t, cutOff.log.String(), passwordIn(t, url))
}

func passwordIn(t *testing.T, url string) string {
	password := strings.Split(strings.Split(url, "@")[0], ":")[2]
	require.NotEmpty(t, password)
	return password
}

func TestAReplicaWithoutTheSharedKeyIsRefused(t *testing.T) {
	in := installOnPostgres(t)
	in.start()
	database := in.database[0]
	in.database = []string{database}
	assert.Contains(t, in.call(1, "serve", "--listen", "127.0.0.1:0"), "set LAKEHOUSE_SECRET_KEY to the same value")
	in.database = []string{database, "LAKEHOUSE_SECRET_KEY=another replica's own key"}
	assert.Contains(t, in.call(1, "collect"), "is not the one that the database is used with")
}

func TestAnAddressInTheWrongPlaceIsNotRepeated(t *testing.T) {
	in := install(t)
	const address = "postgres://lake:hunter2@127.0.0.1/console"
	for _, arguments := range [][]string{{address}, {"migrate", address}, {"serve", address}, {"serve", "--database", "jdbc:" + address}, {"migrate"}} {
		assert.NotContains(t, in.call(2, arguments...), "hunter2")
	}
}

func TestTheDemoIgnoresTheDatabaseOfARealInstallation(t *testing.T) {
	t.Setenv("LAKEHOUSE_DATABASE", "postgres://127.0.0.1/real")
	settings, err := config.Load(config.Flags{}, demoEnvironment)
	require.NoError(t, err)
	assert.Nil(t, settings.Database)
}

func TestAServerStopsWhenANewerReleaseMigrates(t *testing.T) {
	t.Parallel()
	in := onSQLite(t)
	dataDir := filepath.Join(in.dir, "data")
	if databasetest.OnPostgres() {
		in.usePostgres(databasetest.URL(t, dataDir), sharedKey)
	}
	old := in.serve()
	require.NoError(t, databasetest.Open(t, dataDir).Write(t.Context(), func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO lakehouse_versions (version_id, is_applied) VALUES (9999, TRUE)").Error
	}))
	assert.EqualError(t, old.process.Wait(), "exit status 1")
	assert.Contains(t, old.log.String(), "lakehouse: the database's schema is version 9999")
	assert.Contains(t, in.call(1, "serve", "--listen", "127.0.0.1:0"), "run the newer release")
}
