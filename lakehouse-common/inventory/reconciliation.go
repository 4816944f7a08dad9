package inventory

import (
	"cmp"
	"slices"
	"strings"
)

// Reconciliation is a table's storage compared with its ledger.
type Reconciliation struct {
	Folders     []string    `json:"folders" doc:"What was listed."`
	ListedFiles int64       `json:"listed_files"`
	ListedBytes int64       `json:"listed_bytes" doc:"The table's own files at their stored sizes: the sum of bytes."`
	Bytes       ListedBytes `json:"bytes"`
	// StorageClasses has the standard class under "".
	StorageClasses map[string]int64 `json:"storage_classes" doc:"listed_bytes by storage class. The standard one has an empty name."`

	Orphans    Finding `json:"orphans"`
	Missing    Finding `json:"missing" doc:"Files that the table reaches and storage lacks."`
	Mismatched Finding `json:"mismatched" doc:"Files stored at another size than the table records. Its bytes are the differences."`
	Outside    Finding `json:"outside" doc:"Files that the table reaches beyond the folders, which were not checked."`

	OtherTables Finding `json:"other_tables" doc:"Set aside: files in the folders that are another table's."`
	Changing    Finding `json:"changing" doc:"Set aside: files written or released during the scan."`
	Undecided   Finding `json:"undecided" doc:"Set aside: files that an unreadable snapshot or table might reach, those behind a symbolic link, and those that the table may reach by another path."`
	Checksums   Finding `json:"checksums" doc:"Set aside: Hadoop's checksum files, and folder markers."`

	NewOrphanBytes   int64 `json:"new_orphan_bytes" doc:"Orphans that were not charged before this scan."`
	EndedOrphanBytes int64 `json:"ended_orphan_bytes" doc:"Orphans that are no longer charged after it."`
	DiscrepantBytes  int64 `json:"discrepant_bytes" doc:"Orphan, missing and mismatched bytes."`
	Flagged          bool  `json:"flagged" doc:"discrepant_bytes are over 5% of listed_bytes."`
}

// ListedBytes is stored bytes by class.
type ListedBytes struct {
	Live     int64 `json:"live"`
	Pinned   int64 `json:"pinned"`
	History  int64 `json:"history"`
	Metadata int64 `json:"metadata"`
	Orphan   int64 `json:"orphan"`
}

// Finding is the files that a scan puts under one heading.
type Finding struct {
	Files     int64     `json:"files"`
	Bytes     int64     `json:"bytes"`
	LiveFiles int64     `json:"live_files" doc:"Those of the files that the current snapshot reads."`
	LiveBytes int64     `json:"live_bytes"`
	Examples  []Example `json:"examples" doc:"The largest few. Only a table's latest scans keep them."`
}

// Example is one file of a Finding.
type Example struct {
	Path          string `json:"path"`
	Class         string `json:"class,omitempty" enum:"live,pinned,history,metadata,orphan"`
	Bytes         int64  `json:"bytes" doc:"What it adds to the finding."`
	RecordedBytes *int64 `json:"recorded_bytes,omitempty" doc:"Of a mismatch."`
	StoredBytes   *int64 `json:"stored_bytes,omitempty" doc:"Of a mismatch."`
}

const (
	maxExamples = 10
	// A table is flagged when over one part in this many is discrepant.
	flagDivisor = 20
)

func (f *Finding) add(class Class, example Example) {
	f.Files, f.Bytes = f.Files+1, f.Bytes+example.Bytes
	if class == Live {
		f.LiveFiles, f.LiveBytes = f.LiveFiles+1, f.LiveBytes+example.Bytes
	}
	at, _ := slices.BinarySearchFunc(f.Examples, example, func(a, b Example) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path))
	})
	if at == maxExamples {
		return
	}
	if example.Path = strings.ToValidUTF8(example.Path, "\ufffd"); class != Released {
		example.Class = class.String()
	}
	f.Examples = slices.Insert(f.Examples[:min(len(f.Examples), maxExamples-1)], at, example)
}

func (f *Finding) addListed(file *listedFile) {
	f.add(Released, Example{Path: file.path, Bytes: file.size})
}

func (r *Reconciliation) count(class Class, file *listedFile) {
	r.ListedFiles, r.ListedBytes = r.ListedFiles+1, r.ListedBytes+file.size
	r.StorageClasses[file.storageClass] += file.size
	b := &r.Bytes
	*[classCount]*int64{Live: &b.Live, Pinned: &b.Pinned, History: &b.History, Metadata: &b.Metadata, Orphan: &b.Orphan}[class] += file.size
	if class == Orphan {
		r.Orphans.add(Orphan, Example{Path: file.path, Bytes: file.size})
	}
}

func (r *Reconciliation) conclude() {
	r.DiscrepantBytes = r.Bytes.Orphan + r.Missing.Bytes + r.Mismatched.Bytes
	r.Flagged = r.DiscrepantBytes > r.ListedBytes/flagDivisor
}

// ForgetExamples leaves only the figures.
func (r *Reconciliation) ForgetExamples() {
	for _, finding := range []*Finding{&r.Orphans, &r.Missing, &r.Mismatched, &r.Outside, &r.OtherTables, &r.Changing, &r.Undecided, &r.Checksums} {
		finding.Examples = nil
	}
}
