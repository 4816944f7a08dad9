// Package sharedtables gives tests the public Iceberg tables that are kept
// outside the repository, with their right answers.
package sharedtables

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"lakehouse/common/inventory"
)

// Table is a row of tables.json, with its paths made absolute.
type Table struct {
	Name     string   `json:"name"`
	Metadata string   `json:"metadata"`
	TableDir string   `json:"table_dir"`
	Prefixes []string `json:"prefixes"`
	Expected Figures  `json:"expected"`
	// Folder is where each of the prefixes now is.
	Folder string `json:"-"`
}

// Figures are a table's right answers.
type Figures struct {
	Snapshots           int64  `json:"snapshots"`
	UnreadableSnapshots int64  `json:"unreadable_snapshots"`
	DataFiles           int64  `json:"data_files"`
	DeleteFiles         int64  `json:"delete_files"`
	Records             int64  `json:"records"`
	LiveBytes           int64  `json:"live_bytes"`
	PinnedBytes         int64  `json:"pinned_bytes"`
	HistoryBytes        int64  `json:"history_bytes"`
	FormatVersion       int    `json:"format_version"`
	CurrentEngine       string `json:"current_engine"`
}

// FiguresOf returns a summary's answers.
func FiguresOf(got inventory.Summary) Figures {
	return Figures{
		Snapshots: got.Snapshots, UnreadableSnapshots: got.UnreadableSnapshots, DataFiles: got.DataFiles, DeleteFiles: got.DeleteFiles,
		Records: got.Records, LiveBytes: got.Bytes.Live, PinnedBytes: got.Bytes.Pinned, HistoryBytes: got.Bytes.History,
		FormatVersion: got.FormatVersion, CurrentEngine: got.CurrentEngine,
	}
}

// PathMap maps the table's recorded prefixes to its folder.
func (t Table) PathMap() map[string]string {
	prefixes := map[string]string{}
	for _, prefix := range t.Prefixes {
		prefixes[prefix] = t.Folder
	}
	return prefixes
}

// All returns the tables in LAKEHOUSE_TEST_TABLES, or else in ../shared/tables
// beside the repository. Without them it skips the test, unless
// LAKEHOUSE_REQUIRE_TABLES is set.
func All(t testing.TB) []Table {
	t.Helper()
	root := folder(t)
	index, err := os.ReadFile(filepath.Join(root, "tables.json"))
	if err != nil && os.Getenv("LAKEHOUSE_REQUIRE_TABLES") == "" {
		t.Skipf("the public test tables are not in %s; set LAKEHOUSE_TEST_TABLES to their folder", root)
	}
	var tables []Table
	if err == nil {
		err = json.Unmarshal(index, &tables)
	}
	if err != nil || len(tables) == 0 {
		t.Fatalf("no public test tables in %s: %v", root, err)
	}
	for i := range tables {
		table := &tables[i]
		table.Folder = filepath.Join(root, table.Name)
		table.Metadata, table.TableDir = filepath.Join(table.Folder, table.Metadata), filepath.Join(table.Folder, table.TableDir)
	}
	return tables
}

func folder(t testing.TB) string {
	repository, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; repository != filepath.Dir(repository); repository = filepath.Dir(repository) {
		if _, err := os.Stat(filepath.Join(repository, "go.work")); err == nil {
			break
		}
	}
	given := os.Getenv("LAKEHOUSE_TEST_TABLES")
	switch {
	case given == "":
		return filepath.Join(repository, "..", "shared", "tables")
	case filepath.IsAbs(given):
		return given
	}
	return filepath.Join(repository, given)
}
