package catalogs_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/server/servertest"
)

func (f *fixture) expectSteps(definition catalogs.Definition, ok bool, statuses ...string) catalogs.ConnectionTest {
	f.t.Helper()
	result := servertest.Decode[catalogs.ConnectionTest](f.client.Do(http.MethodPost, "/catalogs/test", definition).Expect(http.StatusOK))
	var got []string
	for _, step := range result.Steps {
		got = append(got, step.Status)
	}
	require.Equal(f.t, statuses, got, "%+v", result)
	assert.Equal(f.t, ok, result.OK)
	return result
}

func TestAConnectionTestReadsATableAndSavesNothing(t *testing.T) {
	f, warehouse := newFixture(t), t.TempDir()
	definition := hadoopAt("prod", warehouse)
	require.NoError(t, os.Mkdir(filepath.Join(warehouse, "db"), 0o700))
	f.expectSteps(definition, true, "passed", "passed", "warning", "skipped", "skipped")

	writeTable(t, warehouse, "orders")
	writeTable(t, warehouse, "scratch")
	definition.Schedule, definition.Exclude = "@hourly", []string{"*.scratch"}
	result := f.expectSteps(definition, true, "passed", "passed", "passed", "passed", "passed")
	assert.Equal(t, "Read a manifest of db.orders. Files in it: 1. Manifests in the current snapshot: 1.", result.Steps[4].Message)
	for _, step := range result.Steps {
		assert.Equal(t, step.Name != "authenticate", step.DurationMs != nil, step.Name)
	}
	assert.Equal(t, []string{"db.orders"}, result.Sample)
	assert.Equal(t, []int{1, 1, 3}, []int{result.Tables, result.Excluded, len(result.NextRuns)})

	definition.Include = []string{"nothing"}
	assert.Contains(t, f.expectSteps(definition, true, "passed", "passed", "warning", "skipped", "skipped").Steps[2].Advice, "patterns")
	assert.Empty(t, f.names())
}

func TestAConnectionTestSaysWhichStepFailedAndWhy(t *testing.T) {
	f, old, moved := newFixture(t), filepath.Join(t.TempDir(), "old"), filepath.Join(t.TempDir(), "moved")
	definition := hadoopAt("prod", moved)
	assert.Contains(t, f.expectSteps(definition, false, "passed", "skipped", "failed", "skipped", "skipped").Steps[2].Message, moved)

	first, second := writeTable(t, old, "a"), writeTable(t, old, "b")
	require.NoError(t, os.Rename(old, moved))
	assert.Contains(t, f.expectSteps(definition, false, "passed", "passed", "passed", "passed", "failed").Steps[4].Advice, "path_map")
	definition.PathMap = properties{old: moved}
	f.expectSteps(definition, true, "passed", "passed", "passed", "passed", "passed")

	require.NoError(t, os.Rename(moved, old))
	require.NoError(t, os.WriteFile(first.Version().Path, []byte("{"), 0o600))
	assert.Contains(t, f.expectSteps(hadoopAt("prod", old), true, "passed", "passed", "passed", "warning", "passed").Steps[3].Message, "db.a")
	require.NoError(t, os.WriteFile(second.Version().Path, []byte("{"), 0o600))
	assert.Contains(t, f.expectSteps(hadoopAt("prod", old), false, "passed", "passed", "passed", "failed", "skipped").Steps[3].Advice, "damaged")
}

func TestAConnectionTestReadsAManifestAndNotOnlyItsList(t *testing.T) {
	f, warehouse := newFixture(t), t.TempDir()
	writeTable(t, warehouse, "orders")
	manifests, err := filepath.Glob(filepath.Join(warehouse, "db", "orders", "metadata", "*-m0.avro"))
	require.NoError(t, err)
	require.Len(t, manifests, 1)
	require.NoError(t, os.WriteFile(manifests[0], []byte("Obj"), 0o600))
	step := f.expectSteps(hadoopAt("prod", warehouse), false, "passed", "passed", "passed", "passed", "failed").Steps[4]
	assert.Contains(t, step.Message, manifests[0])
	assert.Contains(t, step.Advice, "damaged")
}
