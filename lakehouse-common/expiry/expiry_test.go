package expiry_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/expiry"
	"lakehouse/common/metadata"
)

type refs = map[string]metadata.Ref

func at(parent, timestampMs int64) expiry.Snapshot {
	return expiry.Snapshot{Parent: parent, TimestampMs: timestampMs}
}

func TestChoose(t *testing.T) {
	// 1 to 5 are a line, each at ten times its id. 6 and 7 fork from 2. 8 was stamped by a slow clock, and 10 and 11 are a circle.
	snapshots := map[int64]expiry.Snapshot{
		1: at(-1, 10), 2: at(1, 20), 3: at(2, 30), 4: at(3, 40), 5: at(4, 50), 6: at(2, 25), 7: at(6, 45), 8: at(5, 1), 9: at(8, 55), 10: at(11, 2), 11: at(10, 3),
	}
	main := metadata.Ref{SnapshotID: 5}
	for name, test := range map[string]struct {
		refs         refs
		byRef        map[string][]int64
		unreferenced []int64
		removed      []string
	}{
		"a snapshot exactly at the limit stays": {refs{"main": main}, map[string][]int64{"main": {5, 4}}, []int64{7, 9}, nil},
		"a tag keeps no ancestors": {
			refs{"main": main, "t": {SnapshotID: 2, Type: "tag"}}, map[string][]int64{"main": {5, 4}, "t": {2}}, []int64{7, 9}, nil,
		},
		"a branch's own settings win": {
			refs{"main": {SnapshotID: 5, MaxSnapshotAgeMs: 5}, "b": {SnapshotID: 7, MinSnapshotsToKeep: 3}},
			map[string][]int64{"main": {5}, "b": {7, 6, 2}}, []int64{9}, nil,
		},
		"an old ref goes, but never main, and its young snapshots stay": {
			refs{"main": {SnapshotID: 5, MaxRefAgeMs: 1}, "b": {SnapshotID: 7, MaxRefAgeMs: 14}, "t": {SnapshotID: 7, Type: "tag", MaxRefAgeMs: 1}, "lost": {SnapshotID: 99}},
			map[string][]int64{"main": {5, 4}}, []int64{7, 9}, []string{"b", "lost", "t"},
		},
		"a ref exactly at its age stays": {
			refs{"main": main, "b": {SnapshotID: 7, MaxRefAgeMs: 15}}, map[string][]int64{"main": {5, 4}, "b": {7}}, []int64{9}, nil,
		},
		"an old snapshot takes its young ancestors with it": {refs{"main": {SnapshotID: 9}}, map[string][]int64{"main": {9}}, []int64{7}, nil},
		"a circle ends": {refs{"main": {SnapshotID: 10, MinSnapshotsToKeep: 2}}, map[string][]int64{"main": {10, 11}}, []int64{4, 5, 7, 9}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			choice := expiry.Choose(snapshots, test.refs, expiry.Rules{NowMs: 60, OlderThanMs: 40, MinSnapshots: 1, MaxRefAgeMs: math.MaxInt64})
			require.Equal(t, test.byRef, choice.ByRef)
			require.Equal(t, test.unreferenced, choice.Unreferenced)
			require.Equal(t, test.removed, choice.RemovedRefs)
			for _, kept := range choice.ByRef {
				require.NotContains(t, choice.Expired, kept[0])
			}
		})
	}
}

func TestRulesOf(t *testing.T) {
	rules, err := expiry.RulesOf(nil, 500_000_000)
	require.NoError(t, err)
	require.Equal(t, expiry.Rules{NowMs: 500_000_000, OlderThanMs: 68_000_000, MinSnapshots: 1, MaxRefAgeMs: math.MaxInt64}, rules)
	_, err = expiry.RulesOf(map[string]string{expiry.MinSnapshots: "ten"}, 0)
	require.ErrorContains(t, err, `history.expire.min-snapshots-to-keep is "ten"`)
	for value, allowed := range map[string]bool{"TRUE": true, "false": false, "yes": false} {
		require.Equal(t, allowed, expiry.Allowed(map[string]string{"gc.enabled": value}), value)
	}
}
