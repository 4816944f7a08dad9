package ledger

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/api/internal/server"
	"lakehouse/common/metadata"
)

type refsInput struct {
	PageByID
	Days       int64 `query:"days" minimum:"-1" maximum:"36500" default:"-1" doc:"Days of snapshots to keep. The table's own settings unless given."`
	RetainLast int64 `query:"retain_last" minimum:"1"`
}

func listRefs(r reading, in *refsInput) (page server.Page[RefHolding], err error) {
	table, err := r.table(in.ID)
	if err != nil {
		return page, err
	}
	w, err := r.openWhatIf(table, in.RetainLast)
	if err != nil || table.State != stateActive {
		return page, err
	}
	days := &in.Days
	if in.Days < 0 {
		days = nil
	}
	holdings, err := w.refHoldings(days)
	if err != nil {
		return page, err
	}
	slices.SortStableFunc(holdings, func(a, b RefHolding) int { return cmp.Compare(b.AloneBytes, a.AloneBytes) })
	return server.PageOf(holdings, in.PageParams)
}

func (w *whatIf) refHoldings(days *int64) (holdings []RefHolding, err error) {
	details, err := w.details(w.Table.ID)
	if err != nil {
		return nil, err
	}
	rates, err := w.runRates()
	if err != nil {
		return nil, err
	}
	if err := w.loadFiles(); err != nil {
		return nil, err
	}
	_, choice := w.choose(days)
	once, twice := roaring.Or(w.reach.Of(choice.Unreferenced), w.shared), roaring.New()
	keptBy := map[string]*roaring.Bitmap{}
	for _, ref := range details.Refs {
		keptBy[ref.Name] = w.reach.Of(choice.ByRef[ref.Name])
		twice.Or(roaring.And(once, keptBy[ref.Name]))
		once.Or(keptBy[ref.Name])
	}
	for _, ref := range details.Refs {
		own, kept := w.holder.State.Refs[ref.Name], keptBy[ref.Name]
		holding := RefHolding{
			Ref: ref, MinSnapshotsToKeep: own.MinSnapshotsToKeep, MaxSnapshotAgeMs: own.MaxSnapshotAgeMs, MaxRefAgeMs: own.MaxRefAgeMs,
			Removed: slices.Contains(choice.RemovedRefs, ref.Name), Snapshots: int64(len(choice.ByRef[ref.Name])),
		}
		alone, withMain, withOthers := roaring.AndNot(kept, twice), roaring.New(), roaring.And(kept, twice)
		if main := keptBy[metadata.MainBranch]; main != nil && ref.Name != metadata.MainBranch {
			withMain = roaring.And(kept, main)
			withOthers.AndNot(main)
		}
		for sum, files := range map[*int64]*roaring.Bitmap{&holding.AloneBytes: alone, &holding.WithMainBytes: withMain, &holding.WithOthersBytes: withOthers} {
			if *sum, _, err = w.reach.Bytes(w.context(), files); err != nil {
				return nil, err
			}
		}
		stock, err := w.stockOf(alone)
		if err != nil {
			return nil, err
		}
		holding.AloneRunRate = rates.Of(stock).String()
		holdings = append(holdings, holding)
	}
	return holdings, nil
}
