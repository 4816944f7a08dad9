// Package inventory keeps track of a table's files and their byte classes, and
// works out what changed, and when, between two versions of its metadata.
//
// Each file is stored once under a dense id. A manifest is a set of file ids
// and a snapshot a set of manifest ids, so an expiry can be followed after the
// manifests themselves are gone. docs/ledger.md defines the figures.
package inventory

import (
	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/manifest"
)

// Class says why a file is still stored. The numbers are persisted.
type Class uint8

// The classes. Nothing reaches a Released file, or nothing does yet.
const (
	Released Class = iota
	Live
	Pinned
	History
	Metadata
	Orphan
	classCount
)

// Classes lists the classes that are charged for.
func Classes() []Class { return []Class{Live, Pinned, History, Metadata, Orphan} }

// ParseClass is the inverse of String. It returns Released for any other text.
func ParseClass(name string) Class {
	for _, class := range Classes() {
		if class.String() == name {
			return class
		}
	}
	return Released
}

func (c Class) String() string {
	return [classCount]string{"released", "live", "pinned", "history", "metadata", "orphan"}[c]
}

// Kind is what a file holds. The numbers are persisted.
type Kind uint8

// The kinds.
const (
	DataFile Kind = iota
	PositionDeletes
	EqualityDeletes
	DeletionVectors
	ManifestFile
	ManifestList
	MetadataJSON
	Statistics
	VersionHint
	// UnknownFile is an orphan that no manifest ever described.
	UnknownFile
	kindCount
)

func kindOf(content manifest.Content) Kind {
	return [...]Kind{
		manifest.Data: DataFile, manifest.PositionDeletes: PositionDeletes,
		manifest.EqualityDeletes: EqualityDeletes, manifest.DeletionVector: DeletionVectors,
	}[content]
}

func (k Kind) String() string {
	return [kindCount]string{
		"data", "position_deletes", "equality_deletes", "deletion_vectors",
		"manifest", "manifest_list", "metadata_json", "statistics", "version_hint", "unknown",
	}[k]
}

func (k Kind) isDelete() bool { return k >= PositionDeletes && k <= DeletionVectors }

// File is what is known about a stored file, apart from its path. Commits and
// partitions are numbered from 1 within a table; 0 is unknown, or none.
type File struct {
	Size      int64
	Records   int64
	Partition uint32
	// Commit added the file.
	Commit uint32
	// Origin is the run that pays for the file or, negated, the blend of runs.
	// A run goes by the number of its first commit.
	Origin int32
	Spec   uint16
	Kind   Kind
}

// Amount adds up files. Records are those of data files, before deletes.
type Amount struct {
	Bytes       int64 `json:"bytes"`
	DataFiles   int64 `json:"data_files"`
	DeleteFiles int64 `json:"delete_files"`
	Records     int64 `json:"records"`
}

func (a *Amount) count(file *File) {
	a.Bytes += file.Size
	switch {
	case file.Kind == DataFile:
		a.DataFiles++
		a.Records += file.Records
	case file.Kind.isDelete():
		a.DeleteFiles++
	}
}

// Add adds another amount, times sign.
func (a *Amount) Add(other Amount, sign int64) {
	a.Bytes += sign * other.Bytes
	a.DataFiles += sign * other.DataFiles
	a.DeleteFiles += sign * other.DeleteFiles
	a.Records += sign * other.Records
}

// Measure is the amount of a set of files, and its breakdowns.
type Measure struct {
	Total       Amount
	ByPartition map[uint32]*Amount
	ByRun       map[uint32]int64
}

// Move is files changing class at an instant. A table's moves are its whole
// timeline: every figure over time is a sum of them.
type Move struct {
	AtMs     int64
	From, To Class
	Files    *roaring.Bitmap
	Measure  Measure
	// Postings are what is booked for it.
	Postings []Posting
}

// ClassAmounts is an amount for each class.
type ClassAmounts [classCount]Amount

// NetByPartition returns what measured moves add to each partition's classes.
// Metadata files, which are in no partition, are left out.
func NetByPartition(moves []Move) map[uint32]*ClassAmounts {
	net := map[uint32]*ClassAmounts{}
	for _, move := range moves {
		for partition, amount := range move.Measure.ByPartition {
			if partition == 0 {
				continue
			}
			if net[partition] == nil {
				net[partition] = &ClassAmounts{}
			}
			net[partition][move.From].Add(*amount, -1)
			net[partition][move.To].Add(*amount, 1)
		}
	}
	return net
}
