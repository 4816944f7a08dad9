package inventory

import (
	"context"
	"maps"
	"slices"

	"lakehouse/common/writer"
)

// maxRunsInBlend keeps a partition that is compacted every day from carrying,
// and booking anew, every run that ever wrote to it.
const maxRunsInBlend = 32

// poolNamedRuns moves the bytes of each named job's runs to one pool. Runs with
// no name stay apart, since later evidence may tell them to be different jobs.
func (u *update) poolNamedRuns(ctx context.Context, bytesByRun map[uint32]int64) error {
	runs := slices.Sorted(maps.Keys(bytesByRun))
	if err := u.learnJobs(ctx, runs); err != nil {
		return err
	}
	byJob := map[string][]uint32{}
	for _, run := range runs {
		if job := u.jobs[run]; job != "" {
			byJob[job] = append(byJob[job], run)
		}
	}
	for _, members := range byJob {
		if len(members) == 1 {
			continue
		}
		// Pools sort last, so this carries on one that is already there.
		into := writer.PoolOf(members[len(members)-1])
		var bytes int64
		for _, run := range members {
			bytes += bytesByRun[run]
			delete(bytesByRun, run)
		}
		bytesByRun[into] = bytes
		u.change.Pooled.AddMany(append(members, into))
	}
	return nil
}

func (u *update) learnJobs(ctx context.Context, runs []uint32) error {
	if u.jobs == nil {
		u.jobs, u.unstored = map[uint32]string{0: ""}, map[uint32]map[string]string{}
		for _, snapshot := range u.pending {
			u.unstored[snapshot.Run] = snapshot.recorded.Summary
		}
	}
	unknown := slices.DeleteFunc(slices.Clone(runs), func(run uint32) bool {
		_, known := u.jobs[run]
		return known
	})
	if len(unknown) == 0 {
		return nil
	}
	jobs, err := u.files.archive.Jobs(ctx, unknown, u.unstored)
	for _, run := range unknown {
		u.jobs[run] = jobs[run]
	}
	return err
}
