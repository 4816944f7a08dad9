package tablegen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"
)

// Main is the branch whose head is the current snapshot.
const Main = "main"

// SetTag creates a tag or moves it.
func (t *Table) SetTag(at time.Time, name string, snapshotID int64) error {
	if name == Main {
		return errors.New("main must be a branch")
	}
	return t.setRef(at, name, Ref{SnapshotID: snapshotID, Tag: true})
}

// SetBranch creates a branch or moves it. Moving main adds to the snapshot log.
func (t *Table) SetBranch(at time.Time, name string, snapshotID int64) error {
	return t.setRef(at, name, Ref{SnapshotID: snapshotID})
}

// SetRetention gives a branch or a tag its own settings.
func (t *Table) SetRetention(at time.Time, name string, retention Retention) error {
	ref, ok := t.refs[name]
	if !ok {
		return fmt.Errorf("the table has no branch or tag %q", name)
	}
	ref.Retention = retention
	t.refs[name] = ref
	return t.writeVersion(at)
}

// Rollback makes any retained snapshot the current one.
func (t *Table) Rollback(at time.Time, snapshotID int64) error {
	return t.SetBranch(at, Main, snapshotID)
}

// RemoveRef removes a tag, or a branch other than main.
func (t *Table) RemoveRef(at time.Time, name string) error {
	if name == Main {
		return errors.New("main cannot be removed")
	}
	if _, ok := t.refs[name]; !ok {
		return fmt.Errorf("the table has no branch or tag %q", name)
	}
	delete(t.refs, name)
	return t.writeVersion(at)
}

// CherryPick publishes a staged or branch snapshot on main, and returns the new
// current snapshot. If main has not moved since, that is the snapshot itself.
// Otherwise its change is committed again, with summary as the publisher's keys.
func (t *Table) CherryPick(at time.Time, snapshotID int64, summary map[string]string) (*Snapshot, error) {
	source, err := t.retained(snapshotID)
	if err != nil {
		return nil, err
	}
	head, sourceID := t.refs[Main].SnapshotID, strconv.FormatInt(snapshotID, 10)
	if slices.ContainsFunc(t.Ancestors(head), func(s *Snapshot) bool {
		return s == source || s.Summary["source-snapshot-id"] == sourceID
	}) {
		return nil, fmt.Errorf("snapshot %d is already part of main", snapshotID)
	}
	if source.ParentID == head {
		return source, t.SetBranch(at, Main, snapshotID)
	}
	keys := map[string]string{"source-snapshot-id": sourceID}
	if id, ok := source.Summary["wap.id"]; ok {
		keys["published-wap-id"] = id
	}
	maps.Copy(keys, summary)
	return t.Commit(Commit{At: at, Operation: source.Operation, Summary: keys, Add: source.Added, Remove: Paths(source.Removed)})
}

// setRef writes no version when the ref is already there, as in Java.
func (t *Table) setRef(at time.Time, name string, ref Ref) error {
	if _, err := t.retained(ref.SnapshotID); err != nil {
		return err
	}
	existing, exists := t.refs[name]
	if exists && existing.Tag != ref.Tag {
		return fmt.Errorf("%q is a %s, not a %s", name, existing.kind(), ref.kind())
	}
	if exists && existing.SnapshotID == ref.SnapshotID {
		return nil
	}
	t.moveRef(at, name, ref)
	return t.writeVersion(at)
}

func (t *Table) moveRef(at time.Time, name string, ref Ref) {
	ref.Retention = t.refs[name].Retention
	t.refs[name] = ref
	if name == Main {
		t.snapshotLog = append(t.snapshotLog, LogEntry{toMillis(at), ref.SnapshotID})
	}
}

func (t *Table) retained(snapshotID int64) (*Snapshot, error) {
	if snapshot := t.snapshotByID[snapshotID]; snapshot != nil {
		return snapshot, nil
	}
	return nil, fmt.Errorf("the table has no snapshot %d", snapshotID)
}

func (r Ref) kind() string {
	if r.Tag {
		return "tag"
	}
	return "branch"
}
