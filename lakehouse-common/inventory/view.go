package inventory

import "github.com/RoaringBitmap/roaring/v2"

// view is the files that a set of manifests reaches. It counts the manifests
// that reach each file, so moving to a similar set costs only the difference.
type view struct {
	all       map[uint32]*members
	manifests *roaring.Bitmap
	counts    []int32
}

func newView(all map[uint32]*members, files uint32) *view {
	return &view{all: all, manifests: roaring.New(), counts: make([]int32, files)}
}

func (v *view) reaches(id uint32) bool { return v.counts[id] > 0 }

// moveTo reports each file that target reaches and the view did not, or the
// reverse. The view keeps target, which must not change afterwards.
func (v *view) moveTo(target *roaring.Bitmap, gained, lost func(id uint32)) {
	// Adding first keeps a file that only changes manifests from being reported.
	v.count(roaring.AndNot(target, v.manifests), 1, 1, gained)
	v.count(roaring.AndNot(v.manifests, target), -1, 0, lost)
	v.manifests = target
}

func (v *view) count(manifests *roaring.Bitmap, step, edge int32, report func(id uint32)) {
	manifests.Iterate(func(manifest uint32) bool {
		v.all[manifest].files.Iterate(func(id uint32) bool {
			if v.counts[id] += step; v.counts[id] == edge {
				report(id)
			}
			return true
		})
		return true
	})
}

func ignore(uint32) {}
