package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"lakehouse/common/metadata"
	"lakehouse/common/storage"
	"lakehouse/common/writer"
)

// Summary is a table's figures at one version.
type Summary struct {
	FormatVersion       int     `json:"format_version"`
	Location            string  `json:"location"`
	CurrentSnapshotID   *string `json:"current_snapshot_id"`
	CurrentEngine       string  `json:"current_engine"`
	Snapshots           int64   `json:"snapshots"`
	UnreadableSnapshots int64   `json:"unreadable_snapshots"`
	DataFiles           int64   `json:"data_files"`
	DeleteFiles         int64   `json:"delete_files"`
	Records             int64   `json:"records" doc:"The sum over live data files, before deletes."`
	Bytes               Bytes   `json:"bytes"`
	// Warnings is empty unless the table is incomplete.
	Warnings []string `json:"warnings"`
}

// Bytes is bytes by class.
type Bytes struct {
	Live     int64  `json:"live"`
	Pinned   int64  `json:"pinned"`
	History  int64  `json:"history"`
	Metadata int64  `json:"metadata"`
	Orphan   *int64 `json:"orphan" doc:"Null until storage has been scanned."`
}

const maxListedProblems = 10

func (u *update) summarize() Summary {
	totals := &u.state.Totals
	summary := Summary{
		FormatVersion: u.table.FormatVersion, Location: u.table.Location, CurrentEngine: writer.Unknown,
		Snapshots: int64(len(u.table.Snapshots)),
		DataFiles: totals[Live].DataFiles, DeleteFiles: totals[Live].DeleteFiles, Records: totals[Live].Records,
		Bytes:    Bytes{Live: totals[Live].Bytes, Pinned: totals[Pinned].Bytes, History: totals[History].Bytes, Metadata: totals[Metadata].Bytes},
		Warnings: []string{},
	}
	if u.table.CurrentSnapshot != metadata.NoSnapshot {
		summary.CurrentSnapshotID = new(strconv.FormatInt(u.table.CurrentSnapshot, 10))
	}
	warn := func(format string, args ...any) {
		summary.Warnings = append(summary.Warnings, strings.ToValidUTF8(fmt.Sprintf(format, args...), "\ufffd"))
	}
	if u.table.FormatVersion > metadata.NewestFormat {
		warn("Format version %d is newer than %d, the newest that is understood: files may be missing from the figures.", u.table.FormatVersion, metadata.NewestFormat)
	}
	for _, name := range u.danglingRefs() {
		warn("The ref %q points at snapshot %d, which the metadata file does not list.", name, u.table.Refs[name].SnapshotID)
	}
	for _, recorded := range slices.Backward(u.table.Snapshots) {
		which := "Snapshot"
		if recorded.ID == u.table.CurrentSnapshot {
			summary.CurrentEngine, which = writer.Identify(recorded.Summary).Engine, "The current snapshot"
		}
		if problem := u.state.Snapshots[recorded.ID].Problem; problem != "" {
			if summary.UnreadableSnapshots++; summary.UnreadableSnapshots <= maxListedProblems {
				warn("%s %d is unreadable: %s.", which, recorded.ID, problem)
			}
		}
	}
	if more := summary.UnreadableSnapshots - maxListedProblems; more > 0 {
		warn("%d more snapshots are unreadable.", more)
	}
	if summary.UnreadableSnapshots > 0 {
		warn("%s", u.cure())
	}
	return summary
}

// cure says what to do about unreadable snapshots.
func (u *update) cure() string {
	resolve := u.source.PathMap.Resolve
	found := resolve(u.version.Location)
	if root := strings.LastIndex(found, "/metadata/"); root > 0 && !storage.Holds(resolve(u.table.Location), found) {
		return fmt.Sprintf("The table records its location as %s, but its metadata file is under %s. "+
			"If it was moved, map the one to the other with path_map or --map.", u.table.Location, found[:root])
	}
	return "Restore the missing files, or expire these snapshots without deleting files."
}

// danglingRefs names the refs whose snapshot is not in the metadata.
func (u *update) danglingRefs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u.table.Refs)), func(name string) bool {
		return u.state.Snapshots[u.table.Refs[name].SnapshotID] != nil
	})
}
