package ledger_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
)

// untrackAround removes prod on a second replica, which pauses for meanwhile after reading its first table.
func (l *lake) untrackAround(meanwhile func()) {
	slow, once := *l.ledger, sync.OnceFunc(meanwhile)
	slow.Now = func() time.Time {
		once()
		return l.now
	}
	require.NoError(l, slow.Untrack(l.Context(), "prod"))
}

func TestTwoReplicasMayFinishTheSameRemoval(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.a"), nil, file("a", 100))
	l.sweep()
	l.tick()
	l.untrackAround(func() { require.NoError(t, l.ledger.Untrack(t.Context(), "prod")) })
	require.Len(t, list[ledger.Table](l, "/tables?state=untracked"), 1)
	require.Empty(t, l.held("group_by=class"))
}

func TestALateRemovalLeavesTheTablesThatAnotherCatalogHasTakenUp(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.a"), nil, file("a", 100))
	l.append(l.create("prod.db.b"), nil, file("a", 10))
	l.sweep()
	l.untrackAround(func() {
		require.NoError(t, l.ledger.Untrack(t.Context(), "prod"))
		l.rename("prod.db.a", "other.db.a")
		l.rename("prod.db.b", "other.db.b")
		l.sweepCatalog("other")
	})
	require.Equal(t, map[string]int64{"other": 110}, l.held("group_by=catalog&class=live"))
}
