package survey

import "lakehouse/common/storage"

// Kind is what a pile is. The names are persisted.
type Kind string

// The kinds.
const (
	DroppedTable   Kind = "dropped_table"
	UntrackedTable Kind = "untracked_table"
	OtherTable     Kind = "other_table"
	OldVersions    Kind = "old_versions"
	Uploads        Kind = "unfinished_uploads"
	Trash          Kind = "trash"
	Unclaimed      Kind = "unclaimed"
)

// Kinds lists them all.
func Kinds() []Kind {
	return []Kind{DroppedTable, UntrackedTable, OtherTable, OldVersions, Uploads, Trash, Unclaimed}
}

// Layer is one listing of a folder. Each can fail by itself.
type Layer string

// Files is the ordinary listing. The other layers are named as their one kind.
const Files Layer = "files"

// Layer returns the listing that finds this kind of pile.
func (k Kind) Layer() Layer {
	if k == OldVersions || k == Uploads || k == Trash {
		return Layer(k)
	}
	return Files
}

// Pile is bytes of one kind under one folder, less those of the piles and tracked tables below it.
type Pile struct {
	Place
	// Path is, for trash, where the files were before they were deleted.
	Path string
	// Shallow means only the files directly in the folder.
	Shallow bool
	Tally
}

// Tally adds up files.
type Tally struct {
	Files, Bytes int64
	NewestMs     int64
	Batches      map[BatchKey]Batch
}

// BatchKey groups files by storage class and the day that they arrived, which is 0 for those that are not new.
type BatchKey struct {
	StorageClass string
	Day          int64
}

// Batch is bytes that had all arrived by a time, which is 0 for those that are not new.
type Batch struct{ Bytes, ByMs int64 }

func (t *Tally) count(file storage.Object, sinceMs int64) {
	const dayMs = 24 * 60 * 60 * 1000
	key, batch, modifiedMs := BatchKey{StorageClass: file.StorageClass}, Batch{Bytes: file.Size}, file.Modified.UnixMilli()
	if modifiedMs > sinceMs {
		key.Day, batch.ByMs = modifiedMs/dayMs, modifiedMs
	}
	t.Files, t.Bytes, t.NewestMs = t.Files+1, t.Bytes+file.Size, max(t.NewestMs, modifiedMs)
	t.add(key, batch)
}

func (t *Tally) merge(other *Tally) {
	t.Files, t.Bytes, t.NewestMs = t.Files+other.Files, t.Bytes+other.Bytes, max(t.NewestMs, other.NewestMs)
	for key, batch := range other.Batches {
		t.add(key, batch)
	}
}

func (t *Tally) add(key BatchKey, batch Batch) {
	if t.Batches == nil {
		t.Batches = map[BatchKey]Batch{}
	}
	known := t.Batches[key]
	t.Batches[key] = Batch{known.Bytes + batch.Bytes, max(known.ByMs, batch.ByMs)}
}
