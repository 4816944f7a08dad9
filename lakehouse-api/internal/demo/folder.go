package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"lakehouse/api/internal/database"
)

// The demo's database is in a folder of its own, so it can never be the one that
// `lakehouse serve` opens for the same data directory.
const (
	lakeDirName    = "lake"
	consoleDirName = "console"
	// lockName also marks the directory as the demo's: it is only ever created in an empty one.
	lockName = "lakehouse-demo.lock"
	// receiptName is written once the sample is complete.
	receiptName = "lakehouse-demo.json"
)

// folder is a data directory that belongs to the demo, locked against other demos.
type folder struct {
	path string
	lock *flock.Flock
}

type receipt struct {
	// Path is where the sample was written. Iceberg's metadata holds absolute paths.
	Path        string    `json:"path"`
	GeneratedAt time.Time `json:"generated_at"`
}

// claim takes a directory that is missing, empty or already the demo's.
func claim(dir string) (*folder, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	unusable := func(err error) error {
		return fmt.Errorf("cannot use %s for the demo: %w; choose a folder that this user can write to with --data-dir", path, err)
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, unusable(err)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, unusable(err)
	}
	if err := refuseForeign(path, entries); err != nil {
		return nil, err
	}
	f := &folder{path, flock.New(filepath.Join(path, lockName))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, unusable(err)
	case !locked:
		return nil, fmt.Errorf("another demo is running in %s; stop it, or choose another folder with --data-dir", path)
	}
	return f, nil
}

func refuseForeign(path string, entries []fs.DirEntry) error {
	var names []string
	for _, entry := range entries {
		// A new volume and a folder opened in Finder are as good as empty.
		if name := entry.Name(); name != "lost+found" && name != ".DS_Store" {
			names = append(names, name)
		}
	}
	const advice = "the demo has left it alone. Give it a new or empty folder with --data-dir"
	switch {
	case slices.Contains(names, database.FileName):
		return fmt.Errorf("%s holds a real installation (%s); %s", path, database.FileName, advice)
	case len(names) > 0 && !slices.Contains(names, lockName):
		return fmt.Errorf("%s holds files that are not the demo's, such as %q; %s", path, names[0], advice)
	}
	return nil
}

func (f *folder) lakeDir() string    { return filepath.Join(f.path, lakeDirName) }
func (f *folder) consoleDir() string { return filepath.Join(f.path, consoleDirName) }
func (f *folder) release() error     { return f.lock.Unlock() }

// generatedAt returns when the sample was completed, or the zero time if it never was.
// A finished sample is not made again unasked: users may have added catalogs of their own.
func (f *folder) generatedAt() (time.Time, error) {
	const advice = "delete the folder to generate the sample again"
	content, err := os.ReadFile(filepath.Join(f.path, receiptName))
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	var done receipt
	if err := json.Unmarshal(content, &done); err != nil || done.GeneratedAt.IsZero() {
		return time.Time{}, fmt.Errorf("%s in %s is damaged; %s", receiptName, f.path, advice)
	}
	if !sameFile(done.Path, f.path) {
		return time.Time{}, fmt.Errorf("the sample in %s was generated in %s, and its tables point there; move it back, or %s", f.path, done.Path, advice)
	}
	for _, needed := range []string{catalogFile(f.lakeDir()), filepath.Join(f.consoleDir(), database.FileName)} {
		if _, err := os.Stat(needed); err != nil {
			return time.Time{}, fmt.Errorf("the sample in %s is incomplete: %w; %s", f.path, err, advice)
		}
	}
	return done.GeneratedAt, nil
}

// clear removes what an interrupted run left.
func (f *folder) clear() error {
	return errors.Join(os.RemoveAll(f.lakeDir()), os.RemoveAll(f.consoleDir()))
}

func (f *folder) markGenerated(at time.Time) error {
	content, err := json.Marshal(receipt{f.path, at})
	if err != nil {
		return err
	}
	path := filepath.Join(f.path, receiptName)
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
