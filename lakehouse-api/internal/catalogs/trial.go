package catalogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lakehouse/common/catalog"
	"lakehouse/common/manifest"
	"lakehouse/common/metadata"
	"lakehouse/common/storage"
)

const (
	testTimeout = 25 * time.Second
	// A few tables are tried, so that one that is broken or empty does not decide the result.
	sampleSize = 5
)

// The statuses of a step.
const (
	passed  = "passed"
	warning = "warning"
	failed  = "failed"
	skipped = "skipped"
)

// Test tries a definition without saving it. Masked secrets are taken from the
// saved catalog of the same name, as in an edit.
func (s *Service) Test(ctx context.Context, definition Definition) (ConnectionTest, error) {
	definition, err := definition.Checked()
	if err != nil {
		return ConnectionTest{}, err
	}
	saved, _, err := find(s.db.Read(ctx), definition.Name)
	if err != nil {
		return ConnectionTest{}, err
	}
	if definition, err = s.keepSecrets(definition, saved); err != nil {
		return ConnectionTest{}, err
	}
	planned, err := parseSchedule(definition.Schedule, definition.TimeZone)
	if err != nil {
		return ConnectionTest{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	result := s.drivers.try(ctx, definition)
	result.OK = !slices.ContainsFunc(result.Steps, func(step TestStep) bool { return step.Status == failed })
	for run := planned.next(time.Now()); run != nil && len(result.NextRuns) < 3; run = planned.next(*run) {
		result.NextRuns = append(result.NextRuns, *run)
	}
	return result, nil
}

func (d Drivers) try(ctx context.Context, definition Definition) ConnectionTest {
	result := ConnectionTest{Steps: []TestStep{
		{Name: "list"}, {Name: "metadata", Status: skipped}, {Name: "manifest_list", Status: skipped},
	}}
	listing := &result.Steps[0]
	connection, err := d.connect(ctx, definition)
	var found catalog.Listing
	if err == nil {
		defer func() { _ = connection.Catalog.Close() }()
		found, err = connection.Catalog.List(ctx)
	}
	if err != nil {
		listing.fail(err, listingAdvice(definition.Type))
		return result
	}
	entries := found.Tables
	listed := len(entries)
	entries = slices.DeleteFunc(entries, func(entry catalog.Entry) bool { return !connection.Filter.Includes(entry.Name) })
	result.Tables, result.Excluded = len(entries), listed-len(entries)
	listing.Status, listing.Message = passed, fmt.Sprintf("Tables found: %d. Included: %d.", listed, len(entries))
	if listed == 0 {
		listing.Status, listing.Advice = warning, "The catalog answered, but has no tables. "+listingAdvice(definition.Type)
	} else if len(entries) == 0 {
		listing.Status, listing.Advice = warning, "The include and exclude patterns leave no table. They match namespace.table, as in sales.*"
	}
	entries = entries[:min(len(entries), sampleSize)]
	for _, entry := range entries {
		result.Sample = append(result.Sample, entry.Name.String())
	}
	connection.tryTables(ctx, entries, &result.Steps[1], &result.Steps[2])
	return result
}

// tryTables stops at the first table that passes both steps.
func (c Connection) tryTables(ctx context.Context, entries []catalog.Entry, metadataStep, listStep *TestStep) {
	var metadataErr, listErr error
	for _, entry := range entries {
		table, err := c.loadMetadata(ctx, entry)
		if err != nil {
			metadataErr = cmp.Or(metadataErr, fmt.Errorf("%s: %w", entry.Name, err))
			continue
		}
		metadataStep.Status = passed
		metadataStep.Message = fmt.Sprintf("Loaded %s: format version %d, snapshots: %d.", entry.Name, table.FormatVersion, len(table.Snapshots))
		current := slices.IndexFunc(table.Snapshots, func(s metadata.Snapshot) bool { return s.ID == table.CurrentSnapshot })
		if current < 0 || table.Snapshots[current].ManifestList == "" {
			listStep.Message = "No table that was tried has a manifest list."
			continue
		}
		manifests, err := c.readManifestList(ctx, table.Snapshots[current].ManifestList)
		if err != nil {
			listErr = cmp.Or(listErr, fmt.Errorf("%s: %w", entry.Name, err))
			continue
		}
		listStep.Status, listStep.Message = passed, fmt.Sprintf("Read the current manifest list of %s. Manifests: %d.", entry.Name, len(manifests))
		break
	}
	metadataStep.conclude(metadataErr)
	listStep.conclude(listErr)
}

func (c Connection) loadMetadata(ctx context.Context, entry catalog.Entry) (*metadata.Table, error) {
	pointer := entry.Pointer
	if pointer.Location == "" {
		var err error
		if pointer, err = c.Catalog.Current(ctx, entry.Name, catalog.Pointer{}); err != nil {
			return nil, err
		}
	}
	content, err := storage.ReadAll(ctx, c.Store, c.PathMap.Resolve(pointer.Location))
	if errors.Is(err, storage.ErrNotFound) && pointer.Metadata != nil {
		content, err = pointer.Metadata, nil
	}
	if err != nil {
		return nil, err
	}
	return metadata.Parse(content)
}

func (c Connection) readManifestList(ctx context.Context, path string) ([]manifest.Listed, error) {
	content, err := storage.ReadAll(ctx, c.Store, c.PathMap.Resolve(path))
	if err != nil {
		return nil, err
	}
	return new(manifest.Reader).ReadList(content)
}

// conclude fails a step that no table passed, and only warns if another table did.
func (s *TestStep) conclude(err error) {
	switch {
	case err == nil:
	case s.Status == passed:
		s.Status, s.Advice = warning, "Other tables can be read, and will be collected. "+fileAdvice(err)
		s.Message = err.Error()
	default:
		s.fail(err, fileAdvice(err))
	}
}

func (s *TestStep) fail(err error, advice string) {
	s.Status, s.Message, s.Advice = failed, err.Error(), advice
	if errors.Is(err, context.DeadlineExceeded) {
		s.Message = fmt.Sprintf("The test did not finish within %s.", testTimeout)
		s.Advice = "Check the address, and that this server can reach it. A very large catalog can be saved without a test."
	}
}

func listingAdvice(catalogType string) string {
	switch driverName(catalogType) {
	case "sql":
		return "Check that uri is the database's path on this server, and that catalog-name is the name that the writers use."
	case "rest":
		return "Check uri, warehouse, and the token or credential."
	default:
		return "Check the path, and for S3 the properties s3.endpoint, s3.region, s3.access-key-id and s3.secret-access-key."
	}
}

func fileAdvice(err error) string {
	switch {
	case errors.Is(err, storage.ErrNotFound), errors.Is(err, storage.ErrUnsupported), errors.Is(err, catalog.ErrNoSuchTable):
		return "Check that the table's files are where it says. If it was moved or copied, map its old prefix to the new one in path_map."
	case errors.Is(err, metadata.ErrDamaged), errors.Is(err, manifest.ErrDamaged):
		return "Restore the damaged file, or exclude the table."
	default:
		return "Check that this server may read the files: for S3, the properties s3.endpoint, s3.region, s3.access-key-id and s3.secret-access-key."
	}
}
