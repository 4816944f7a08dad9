package catalogs_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/secrets"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/catalog"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
)

// replica is another process on the fixture's database.
func (f *fixture) replica(key string) *catalogs.Service {
	db := databasetest.Open(f.t, f.dir)
	box, err := secrets.NewBox(key, f.t.TempDir())
	require.NoError(f.t, err)
	queue, err := jobs.New(db, f.dir, servertest.Logger(f.t))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { assert.NoError(f.t, queue.Close()) })
	drivers := catalogs.Drivers{
		Catalogs: map[string]catalogs.Driver{"rest": f.openIndiscreetly},
		Store:    func(context.Context, properties) (storage.Store, error) { return local.New(), nil },
	}
	return catalogs.New(db, box, drivers, queue, f, servertest.Logger(f.t))
}

func (f *fixture) execute(statement string) {
	assert.NoError(f.t, f.db.Write(f.t.Context(), func(tx *gorm.DB) error { return tx.Exec(statement).Error }))
}

func TestEachScheduledRunIsQueuedOnceByReplicasWhoseClocksDiffer(t *testing.T) {
	f := newFixture(t)
	definition := hadoopAt("prod", "/lake")
	definition.Schedule = "@daily"
	require.NoError(t, f.Configure(t.Context(), []catalogs.Definition{definition}))
	// Every job ends as it is queued, so that none can absorb a second one.
	if f.db.Shared() {
		f.execute(`CREATE FUNCTION finish() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.state = 'succeeded'; RETURN NEW; END $$;
			CREATE TRIGGER finish BEFORE INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION finish()`)
	} else {
		f.execute("CREATE TRIGGER finish AFTER INSERT ON jobs BEGIN UPDATE jobs SET state = 'succeeded'; END")
	}
	replicas := []*catalogs.Service{f.Service, f.replica(""), f.replica(""), f.replica("")}
	const days = 15
	midnight := time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	for day := range days {
		var ticks sync.WaitGroup
		for i, skew := range []time.Duration{-time.Hour, 0, time.Second, time.Hour} {
			now := midnight.AddDate(0, 0, day).Add(skew)
			if day == 0 {
				now = midnight
			}
			ticks.Go(func() { assert.NoError(t, replicas[i].QueueDue(t.Context(), now)) })
		}
		ticks.Wait()
	}
	var triggers []jobs.Trigger
	require.NoError(t, f.db.Read(t.Context()).Table("jobs").Order("id").Pluck("triggered_by", &triggers).Error)
	assert.Equal(t, append([]jobs.Trigger{jobs.First}, slices.Repeat([]jobs.Trigger{jobs.Scheduled}, days-1)...), triggers)
}

func TestOnlyOneOfTheReplicasThatAddACatalogAtOnceSucceeds(t *testing.T) {
	f := newFixture(t)
	replicas := []*catalogs.Service{f.Service, f.replica(""), f.replica("")}
	for _, name := range []string{"a", "b", "c", "d"} {
		outcomes := make(chan error, len(replicas))
		for _, replica := range replicas {
			go func() {
				_, err := replica.Create(t.Context(), hadoopAt(name, "/lake"))
				outcomes <- err
			}()
		}
		added := 0
		for range replicas {
			if err := <-outcomes; err == nil {
				added++
			} else {
				assert.ErrorContains(t, err, "already a catalog")
			}
		}
		assert.Equal(t, 1, added)
	}
}

// serveWith starts a replica with a config file, and returns a function that stops it.
func (f *fixture) serveWith(names ...string) (stop func()) {
	var file []catalogs.Definition
	for _, name := range names {
		file = append(file, hadoopAt(name, "/lake"))
	}
	keepUp, err := f.replica("").Follow(f.t.Context(), file)
	require.NoError(f.t, err)
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { keepUp(ctx) })
	stop = func() { cancel(); running.Wait() }
	f.t.Cleanup(stop)
	return stop
}

func TestARollingRestartRemovesACatalogOnlyOnceNoReplicaListsIt(t *testing.T) {
	databasetest.NeedPostgres(t)
	t.Parallel()
	f := newFixture(t)
	stopOld := f.serveWith("kept", "leaving")
	f.serveWith("added", "kept")
	stopRestarted := f.serveWith("kept", "leaving")
	stopOld()
	assert.Equal(t, []string{"added", "kept", "leaving"}, f.names())

	stopRestarted()
	becomes := func(want ...string) {
		require.Eventually(t, func() bool { return slices.Equal(f.names(), want) }, time.Minute, 50*time.Millisecond)
	}
	becomes("added", "kept")
	// As if another had removed it while this replica was frozen.
	f.execute("DELETE FROM catalogs WHERE name = 'added'")
	becomes("added", "kept")
}

func TestReplicasMustShareTheSecretKey(t *testing.T) {
	const key, other = "the key of the first replica", "the key of another replica"
	f := newFixture(t)
	check := func(key string) error { return f.replica(key).CheckSharedKey(t.Context()) }
	_, err := f.replica(key).Create(t.Context(), withSecrets())
	require.NoError(t, err)
	assert.ErrorContains(t, check(other), "opens none", "as after a move from SQLite")
	assert.ErrorContains(t, check(""), "opens none")
	require.NoError(t, check(key))
	require.NoError(t, check(key))
	assert.ErrorContains(t, check(""), "LAKEHOUSE_SECRET_KEY")

	err = check(other)
	require.ErrorContains(t, err, "LAKEHOUSE_SECRET_KEY")
	f.execute(strings.Split(err.Error(), `"`)[1])
	assert.NoError(t, check(other), "the advice works")
	assert.Error(t, check(key))
}

func TestReplicasWithNoKeyTakeSecretsFromTheirOwnFiles(t *testing.T) {
	f := newFixture(t)
	start := func(key string, file ...catalogs.Definition) *catalogs.Service {
		replica := f.replica(key)
		require.NoError(t, replica.CheckSharedKey(t.Context()))
		require.NoError(t, replica.Configure(t.Context(), file))
		return replica
	}
	listed := withSecrets()
	problem := func(replica *catalogs.Service) string {
		saved, err := replica.Get(t.Context(), listed.Name)
		require.NoError(t, err)
		return saved.Problem
	}
	first, second, fileless := start("", listed), start("", listed), start("")
	for _, replica := range []*catalogs.Service{first, second} {
		_, _ = replica.Connect(t.Context(), listed.Name)
		assert.Equal(t, listed.Properties, f.opened)
		f.opened = nil
	}
	assert.Contains(t, problem(fileless), "the same file")

	added := withSecrets()
	added.Name = "added"
	_, err := first.Create(t.Context(), added)
	assert.ErrorContains(t, err, "set LAKEHOUSE_SECRET_KEY")

	moved := withSecrets()
	moved.Properties["uri"] = "https://elsewhere.example.com"
	assert.Empty(t, problem(start("", moved)))
	assert.Contains(t, problem(first), "the same file", "its secrets are not for the new address")

	const key = "a key that came later"
	start(key, moved)
	assert.Empty(t, problem(start(key)))
}

// slowLedger lets something happen before it writes, as a replica that was frozen would.
type slowLedger struct {
	*fixture
	meanwhile func()
}

func (l slowLedger) Untrack(ctx context.Context, name string) error {
	l.meanwhile()
	return l.db.Write(ctx, func(*gorm.DB) error { return l.fixture.Untrack(ctx, name) })
}

func TestALateRemovalLeavesTheNextCatalogOfThatNameAlone(t *testing.T) {
	f := newFixture(t)
	f.create(hadoopAt("prod", "/lake"))
	late := catalogs.New(f.db, nil, catalogs.Drivers{}, f.queue, slowLedger{f, func() {
		require.NoError(t, f.Configure(t.Context(), []catalogs.Definition{hadoopAt("prod", "/again")}))
	}}, servertest.Logger(t))
	require.NoError(t, late.Remove(t.Context(), "prod"))
	assert.Equal(t, []string{"prod"}, f.names())
	assert.Equal(t, []string{"prod"}, f.untracked, "only the replica that finished the removal untracked it")
}

func TestAConnectionEndsWithARemovalHereAndWithAnEditAnywhere(t *testing.T) {
	f := newFixture(t)
	opened := 0
	drivers := catalogs.Drivers{
		Catalogs: map[string]catalogs.Driver{"hadoop": func(ctx context.Context, name string, given properties, store storage.Store) (catalog.Catalog, error) {
			opened++
			return hadoop.Open(ctx, name, given, store)
		}},
		Store: func(context.Context, properties) (storage.Store, error) { return local.New(), nil },
	}
	replica := catalogs.New(f.db, nil, drivers, f.queue, f, servertest.Logger(t))
	defer replica.Disconnect()
	opensSoFar := func() int {
		connection, err := replica.Connect(t.Context(), "prod")
		require.NoError(t, err)
		require.NoError(t, connection.Catalog.Close())
		return opened
	}
	f.create(hadoopAt("prod", "/lake"))
	assert.Equal(t, []int{1, 1}, []int{opensSoFar(), opensSoFar()})
	_, err := f.Update(t.Context(), "prod", hadoopAt("prod", "/moved"))
	require.NoError(t, err)
	assert.Equal(t, 2, opensSoFar())
	require.NoError(t, replica.Remove(t.Context(), "prod"))
	f.create(hadoopAt("prod", "/moved"))
	assert.Equal(t, 3, opensSoFar())
}
