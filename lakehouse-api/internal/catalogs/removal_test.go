package catalogs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/server/servertest"
)

func TestACatalogThatLeavesTheFilesOfTwoReplicasIsAuditedOnce(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.Configure(t.Context(), []catalogs.Definition{hadoopAt("prod", "/lake")}))
	first := catalogs.New(f.db, nil, catalogs.Drivers{}, f.queue, slowLedger{f, func() {
		require.NoError(t, f.RemoveUnlisted(t.Context(), nil))
	}}, servertest.Logger(t))
	require.NoError(t, first.RemoveUnlisted(t.Context(), nil))
	var actions []string
	require.NoError(t, f.db.Read(t.Context()).Table("audit_events").Pluck("action", &actions).Error)
	require.Len(t, actions, 2, "its addition and its removal")
	require.Equal(t, []string{"prod"}, f.untracked)
}
